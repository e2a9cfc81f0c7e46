package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable position in a {@link SortedList}. A method that finds no entry returns false and leaves the cursor where it
 * was. After the list is edited, the cursor still shows its entry as it was, and continues from that entry's sort key.
 * The bytes behind a view stay valid until the visit of the key ends.
 */
public final class ListCursor {
    private final ByteReader entry = new ByteReader();
    private final ByteReader blocks = new ByteReader();
    private final ByteReader tieBreakView = new ByteReader();
    private final ByteReader valueView = new ByteReader();
    private final ByteReader resumeTieBreak = new ByteReader();
    private @Nullable SortedList currentList;
    private @Nullable ListNode currentLeaf;
    private int entryIndex;
    private long entryTime;
    private long modificationCount;

    public boolean seekFirst(SortedList list) {
        return seekCeiling(list, Long.MIN_VALUE);
    }

    /** Moves to the last entry whose time is at most {@code time}. */
    public boolean seekFloor(SortedList list, long time) {
        return seek(list, list.prepareRoot(), time, null, true, -1);
    }

    /** Moves to the last entry at or before the sort key. */
    public boolean seekFloor(SortedList list, long time, ByteReader tieBreak) {
        return seek(list, list.prepareRoot(), time, tieBreak, true, -1);
    }

    /** Moves to the first entry whose time is at least {@code time}. */
    public boolean seekCeiling(SortedList list, long time) {
        return seekCeiling(list, time, SortedList.NO_BYTES);
    }

    /** Moves to the first entry at or after the sort key. */
    public boolean seekCeiling(SortedList list, long time, ByteReader tieBreak) {
        return seek(list, list.prepareRoot(), time, tieBreak, true, 1);
    }

    /** Moves to the entry with the sort key. If there is none, the position is unspecified. */
    public boolean seekExact(SortedList list, long time, ByteReader tieBreak) {
        return seekFloor(list, time, tieBreak)
                && Objects.requireNonNull(currentLeaf).hasSortKey(entryIndex, time, tieBreak);
    }

    public boolean next() {
        return move(1);
    }

    public boolean previous() {
        return move(-1);
    }

    public long time() {
        return entryTime;
    }

    /** Returns a view that the next call resets. */
    public ByteReader tieBreak() {
        return viewBlocks().readBlock(tieBreakView);
    }

    /** Returns a view that the next call resets. */
    public ByteReader value() {
        blocks.skip(viewBlocks().readSize());
        return blocks.readBlock(valueView);
    }

    private ByteReader viewBlocks() {
        return blocks.wrap(entry.array(), entry.position(), entry.remaining());
    }

    private boolean move(int direction) {
        SortedList list = Objects.requireNonNull(currentList, "The cursor has no position.");
        if (modificationCount == list.modificationCount()) {
            ListNode leaf = Objects.requireNonNull(currentLeaf);
            if (moveTo(list, leaf, entryIndex + direction)) {
                return true;
            }
        }
        return seek(list, list.prepareRoot(), entryTime, viewBlocks().readBlock(resumeTieBreak), false, direction);
    }

    /**
     * Moves to the nearest entry from the sort key in {@code direction}, which is 1 or -1.
     *
     * @param inclusive whether an entry with this sort key qualifies
     */
    private boolean seek(
            SortedList list,
            ListNode node,
            long time,
            @Nullable ByteReader tieBreak,
            boolean inclusive,
            int direction) {
        if (node.isLeaf()) {
            return direction > 0
                    ? moveTo(list, node, node.countEntriesBefore(time, tieBreak, !inclusive))
                    : moveTo(list, node, node.countEntriesBefore(time, tieBreak, inclusive) - 1);
        }
        for (int index = node.countEntriesBefore(time, tieBreak, true) - 1;
                index >= 0 && index < node.entryCount();
                index += direction) {
            if (seek(list, list.loadChild(node, index), time, tieBreak, inclusive, direction)) {
                return true;
            }
        }
        return false;
    }

    private boolean moveTo(SortedList list, ListNode leaf, int index) {
        if (index < 0 || index >= leaf.entryCount()) {
            return false;
        }
        currentList = list;
        currentLeaf = leaf;
        entryIndex = index;
        entryTime = leaf.getTime(index);
        modificationCount = list.modificationCount();
        leaf.viewEntry(index, entry);
        return true;
    }
}
