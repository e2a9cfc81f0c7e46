package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.engine.emit.WindowDelta;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.state.ChunkPageStore;
import io.eventd.engine.state.ChunkStore;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import org.jspecify.annotations.Nullable;

/**
 * The multisets of a metric whose input retracts and whose aggregates count values. Each group's entry in the window's
 * table holds the roots, and only a window with a large multiset has a table of pages here. Two multisets cannot be
 * merged cheaply, so each slice is a single window.
 */
final class CountedValueStore {
    /** How many bytes of the log are merged on the heap before they are applied. */
    private static final long MAX_BUFFERED_BYTES = 4 << 20;

    private final SliceTableRegistry pageTables;
    private final AggregateHashTable groups;
    private final EmptyGroupRemover emptyGroups;
    private final ByteReader oldValueView = new ByteReader();
    private long bufferedBytes;

    /** @param groups a table that this store may overwrite during each call */
    CountedValueStore(SliceTableRegistry pageTables, AggregateHashTable groups, EmptyGroupRemover emptyGroups) {
        this.emptyGroups = emptyGroups;
        this.pageTables = pageTables;
        this.groups = groups;
    }

    /**
     * Applies the log of a window's {@code pane} to its entries and their multisets.
     *
     * @param delta receives each entry that is replaced
     */
    void applyLog(int keyGroup, Slice window, Pane pane, @Nullable WindowDelta delta) {
        groups.clear();
        ChunkStore chunks = new ChunkStore(pageTables, window);
        chunks.openKeyGroup(keyGroup);
        PagedMultiset multiset = new PagedMultiset(new ChunkPageStore(chunks));
        pane.logTable().drainLog((groupKey, partial) -> {
            if (bufferedBytes > MAX_BUFFERED_BYTES) {
                applyBufferedChanges(keyGroup, window, pane, multiset, delta);
            }
            bufferedBytes += groupKey.remaining() + partial.remaining();
            groups.merge(groupKey, partial);
        });
        applyBufferedChanges(keyGroup, window, pane, multiset, delta);
        chunks.closeKeyGroup();
        if (delta != null) {
            delta.loadReplacements();
        }
    }

    /** Estimates the size of the window's pages by the size that each had when it was first written. */
    long estimateStoredBytes(int keyGroup, Slice window) {
        return pageTables.openTable(keyGroup, window).logBytes();
    }

    void dropWindowsBefore(long windowIndex) {
        pageTables.dropTablesBefore(windowIndex);
    }

    private void applyBufferedChanges(
            int keyGroup, Slice window, Pane pane, PagedMultiset multiset, @Nullable WindowDelta delta) {
        pane.updateEntries(groups.keys(), bufferedBytes, (groupIndex, oldValue, newValue) -> {
            if (oldValue != null) {
                groups.merge(
                        groupIndex, oldValueView.wrap(oldValue.array(), oldValue.position(), oldValue.remaining()));
            }
            groups.applyCountedChanges(groupIndex, multiset);
            groups.writeAccumulators(groupIndex, newValue);
            emptyGroups.recordIfEmpty(keyGroup, window, groups, groupIndex);
            if (delta != null) {
                delta.replaceGroup(groups.getGroupKey(groupIndex), oldValue, newValue.toByteArray());
            }
            return true;
        });
        groups.clear();
        bufferedBytes = 0;
    }
}
