package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.emit.WindowDelta;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Merges partial aggregates into the entries of a {@link Pane}, and moves their distinct values to state. */
final class PaneCompactor {
    /** How many bytes of partial aggregates are merged before their distinct values move to state. */
    private static final long MAX_BUFFERED_BYTES = 8 << 20;

    private final PaneTables panes;
    private final AggregateHashTable reusableTable;
    private final EmptyGroupRemover emptyGroups;
    private final @Nullable DistinctValueStore distinctValueStore;
    private final @Nullable DistinctSpillTracker spillTracker;
    private long bufferedBytes;

    private interface OldValueMerger {
        /** @param oldValue null for a new group */
        void mergeOldValue(int groupIndex, @Nullable ByteReader oldValue);
    }

    /** @param reusableTable a table that this compactor may overwrite during each call */
    PaneCompactor(
            PaneTables panes,
            AggregateHashTable reusableTable,
            EmptyGroupRemover emptyGroups,
            @Nullable DistinctValueStore distinctValueStore,
            @Nullable DistinctSpillTracker spillTracker) {
        this.panes = panes;
        this.reusableTable = reusableTable;
        this.emptyGroups = emptyGroups;
        this.distinctValueStore = distinctValueStore;
        this.spillTracker = spillTracker;
    }

    /** Returns null if the metric has no distinct values, or the key group keeps them inside the accumulators. */
    @Nullable
    DistinctValueStore getDistinctValueStore(int keyGroup) {
        return spillTracker == null || spillTracker.isSpilled(keyGroup) ? distinctValueStore : null;
    }

    /** @param bytes the size of the entries that {@code entrySource} visits */
    void compactEntries(int keyGroup, Slice slice, Consumer<EntryCodec.Visitor> entrySource, long bytes) {
        SlicePartials subslicePartials = new SlicePartials();
        mergeEntries(keyGroup, slice, entrySource, reusableTable, subslicePartials);
        storeReusableTable(keyGroup, slice, bytes);
        subslicePartials.toMap().forEach((subslice, entries) -> storeEntries(keyGroup, subslice, entries));
    }

    /** Compacts the log of a window that overlaps no other, and loads its changed groups into {@code delta}. */
    void applyLog(int keyGroup, Slice window, WindowDelta delta) {
        PagedHashTable logTable = panes.openPane(keyGroup, window).logTable();
        long bytes = logTable.logBytes();
        mergeEntries(keyGroup, window, logTable::drainLog, delta.table(), new SlicePartials());
        storeGroups(keyGroup, window, delta.table(), bytes, delta::mergeOldValue);
    }

    /** Moves the log of {@code slice} to {@code partials}, with counts in place of its distinct values. */
    void drainLog(int keyGroup, Slice slice, SlicePartials partials) {
        mergeEntries(keyGroup, slice, panes.openPane(keyGroup, slice).logTable()::drainLog, reusableTable, partials);
        ByteWriter entries = partials.getBuffer(slice);
        for (int groupIndex = 0; groupIndex < reusableTable.size(); groupIndex++) {
            reusableTable.writeEntry(groupIndex, entries);
        }
    }

    /** Merges {@code entries}, whose distinct values have been moved, into the pane. */
    void storeEntries(int keyGroup, Slice slice, byte[] entries) {
        EntryCodec.forEachEntry(entries, reusableTable.clear()::merge);
        storeReusableTable(keyGroup, slice, entries.length);
    }

    /** Replaces the contents of {@code groups} with the merged entries, and replaces their distinct values with counts. */
    private void mergeEntries(
            int keyGroup,
            Slice slice,
            Consumer<EntryCodec.Visitor> entrySource,
            AggregateHashTable groups,
            SlicePartials subslicePartials) {
        groups.clear();
        DistinctValueStore store = getDistinctValueStore(keyGroup);
        if (store == null) {
            entrySource.accept(groups::merge);
            return;
        }
        bufferedBytes = 0;
        entrySource.accept((groupKey, partial) -> {
            bufferedBytes += partial.remaining();
            groups.merge(groupKey, partial);
            if (bufferedBytes > MAX_BUFFERED_BYTES) {
                store.moveValuesToState(keyGroup, slice, groups, subslicePartials);
                bufferedBytes = 0;
            }
        });
        store.moveValuesToState(keyGroup, slice, groups, subslicePartials);
    }

    private void storeReusableTable(int keyGroup, Slice slice, long bytes) {
        storeGroups(keyGroup, slice, reusableTable, bytes, (groupIndex, oldValue) -> {
            if (oldValue != null) {
                reusableTable.merge(groupIndex, oldValue);
            }
        });
    }

    private void storeGroups(int keyGroup, Slice slice, AggregateHashTable groups, long bytes, OldValueMerger merger) {
        long expectedBytes = Math.min(bytes, groups.estimateHeapBytes());
        panes.openPane(keyGroup, slice)
                .updateEntries(groups.keys(), expectedBytes, (groupIndex, oldValue, newValue) -> {
                    merger.mergeOldValue(groupIndex, oldValue);
                    groups.writeAccumulators(groupIndex, newValue);
                    emptyGroups.recordIfEmpty(keyGroup, slice, groups, groupIndex);
                    if (spillTracker != null) {
                        spillTracker.recordEntrySize(keyGroup, newValue.size());
                    }
                    return true;
                });
    }
}
