package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A decoded node of a {@link SortedList}. An entry of an inner node has a child, and its sort key is a lower bound for
 * that child. The sort key of its first entry is ignored.
 */
final class ListNode {
    private static final int INITIAL_CAPACITY = 8;

    /** An estimate of the encoded size of an entry's time. */
    private static final int TIME_BYTES = 4;

    /** Each entry's tie-break block and value block. Only {@link #read} overwrites it, so views survive edits. */
    private final ByteWriter data = new ByteWriter();

    private final ByteReader reader = new ByteReader();
    private long[] times = new long[INITIAL_CAPACITY];
    private int[] offsets = new int[INITIAL_CAPACITY];
    private int[] lengths = new int[INITIAL_CAPACITY];
    private Child[] children = new Child[INITIAL_CAPACITY];
    private int height;
    private int entryCount;
    private int byteCount;
    private boolean changed;

    /** A reference to a node that is stored, loaded, or both. */
    static final class Child {
        int chunkId = ChunkStore.NO_CHUNK;

        @Nullable
        ListNode node;
    }

    /** A leaf has height 0. */
    int height() {
        return height;
    }

    boolean isLeaf() {
        return height == 0;
    }

    int entryCount() {
        return entryCount;
    }

    int byteCount() {
        return byteCount;
    }

    /** Returns true if the node was edited since it was read. */
    boolean isChanged() {
        return changed;
    }

    long getTime(int index) {
        return times[index];
    }

    Child getChild(int index) {
        return children[index];
    }

    /** Points {@code view} at the entry's tie-break block, which its value block follows. */
    ByteReader viewEntry(int index, ByteReader view) {
        return view.wrap(data.array(), offsets[index], lengths[index]);
    }

    /**
     * Returns the number of entries before the sort key, or with {@code inclusive} at or before it. The first entry of an
     * inner node always counts.
     *
     * @param tieBreak null sorts after every tie-break
     */
    int countEntriesBefore(long time, @Nullable ByteReader tieBreak, boolean inclusive) {
        int low = isLeaf() ? 0 : 1;
        int high = entryCount;
        while (low < high) {
            int middle = (low + high) >>> 1;
            int order = compareEntry(middle, time, tieBreak);
            if (order < 0 || (order == 0 && inclusive)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    boolean hasSortKey(int index, long time, ByteReader tieBreak) {
        return index < entryCount && compareEntry(index, time, tieBreak) == 0;
    }

    void insertEntry(int index, long time, ByteReader tieBreak, ByteReader value) {
        int offset = data.size();
        data.writeBlock(tieBreak);
        data.writeBlock(value);
        insertSlot(index, time, offset, data.size() - offset);
    }

    /** Inserts a new child, with the sort key of its first entry. */
    void insertChild(int index, ListNode node) {
        ByteReader tieBreak = node.viewEntry(0, reader).readBlock(new ByteReader());
        insertEntry(index, node.getTime(0), tieBreak, new ByteReader());
        children[index] = new Child();
        children[index].node = node;
    }

    /** Removes the entries from {@code fromIndex} inclusive to {@code toIndex} exclusive. */
    void removeEntries(int fromIndex, int toIndex) {
        if (fromIndex < toIndex) {
            for (int index = fromIndex; index < toIndex; index++) {
                byteCount -= TIME_BYTES + lengths[index];
            }
            shiftEntries(toIndex, fromIndex);
        }
    }

    /** Moves the entries from {@code fromIndex} on to {@code target}, which must be empty and gets this height. */
    ListNode moveEntriesTo(int fromIndex, ListNode target) {
        target.height = height;
        for (int index = fromIndex; index < entryCount; index++) {
            int offset = target.data.size();
            target.data.write(data.array(), offsets[index], lengths[index]);
            target.insertSlot(index - fromIndex, times[index], offset, lengths[index]);
            target.children[index - fromIndex] = children[index];
        }
        removeEntries(fromIndex, entryCount);
        return target;
    }

    /** Removes all entries. */
    void reset(int newHeight) {
        if (!isLeaf()) {
            Arrays.fill(children, null);
        }
        height = newHeight;
        entryCount = 0;
        byteCount = 0;
    }

    /** Replaces the node with the next one in {@code in}. */
    ListNode read(ByteReader in) {
        reset(in.readByte());
        data.clear();
        long time = 0;
        for (int index = 0, count = in.readSize(); index < count; index++) {
            time += in.readSigned();
            int start = in.position();
            in.skip(in.readSize());
            in.skip(in.readSize());
            insertSlot(index, time, data.size(), in.position() - start);
            data.write(in.array(), start, lengths[index]);
            if (!isLeaf()) {
                children[index] = new Child();
                children[index].chunkId = in.readSize();
            }
        }
        changed = false;
        return this;
    }

    /** All children must have a chunk id. */
    void write(ByteWriter out) {
        out.write(height);
        out.writeUnsigned(entryCount);
        long previousTime = 0;
        for (int index = 0; index < entryCount; index++) {
            out.writeSigned(times[index] - previousTime);
            previousTime = times[index];
            out.write(data.array(), offsets[index], lengths[index]);
            if (!isLeaf()) {
                out.writeUnsigned(children[index].chunkId);
            }
        }
    }

    private int compareEntry(int index, long time, @Nullable ByteReader tieBreak) {
        if (times[index] != time) {
            return Long.compare(times[index], time);
        }
        if (tieBreak == null) {
            return -1;
        }
        int length = viewEntry(index, reader).readSize();
        return Arrays.compareUnsigned(
                reader.array(),
                reader.position(),
                reader.position() + length,
                tieBreak.array(),
                tieBreak.position(),
                tieBreak.position() + tieBreak.remaining());
    }

    private void insertSlot(int index, long time, int offset, int length) {
        if (entryCount == times.length) {
            times = Arrays.copyOf(times, entryCount * 2);
            offsets = Arrays.copyOf(offsets, entryCount * 2);
            lengths = Arrays.copyOf(lengths, entryCount * 2);
            children = Arrays.copyOf(children, entryCount * 2);
        }
        shiftEntries(index, index + 1);
        times[index] = time;
        offsets[index] = offset;
        lengths[index] = length;
        byteCount += TIME_BYTES + length;
    }

    private void shiftEntries(int oldIndex, int newIndex) {
        int count = entryCount - oldIndex;
        if (count > 0) {
            System.arraycopy(times, oldIndex, times, newIndex, count);
            System.arraycopy(offsets, oldIndex, offsets, newIndex, count);
            System.arraycopy(lengths, oldIndex, lengths, newIndex, count);
            System.arraycopy(children, oldIndex, children, newIndex, count);
        }
        entryCount = newIndex + count;
        changed = true;
    }
}
