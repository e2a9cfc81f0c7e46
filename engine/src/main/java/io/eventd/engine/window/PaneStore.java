package io.eventd.engine.window;

import static io.eventd.engine.state.Slice.ALL_WINDOWS;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.engine.emit.WindowDelta;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.EventCountOffsets;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.state.CachedTableRegistry;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The partial aggregates of one metric in keyed state. They are appended to a slice's log, which is compacted into its
 * pages when it grows large.
 */
final class PaneStore {
    private static final long MIN_LOG_BYTES = 64 << 10;
    private static final long MAX_LOG_BYTES = 16 << 20;

    private final int[] keyGroups;
    private final boolean overlaps;
    private final boolean live;
    private final PaneTables panes;
    private final @Nullable DistinctValueStore distinctValueStore;

    /** Null unless the windows slide and count distinct values. */
    private final @Nullable DistinctSpillTracker spillTracker;

    /** Null unless the input retracts and an aggregate counts values. */
    private final @Nullable CountedValueStore countedValueStore;

    private final EmptyGroupRemover emptyGroups;
    private final PaneCompactor compactor;

    PaneStore(MetricContext context, StageState stageState, TableCachePool cachePool, EventCountOffsets offsets) {
        keyGroups = context.keyGroups().listKeyGroups();
        overlaps = context.metric().window().overlaps();
        live = context.metric().live();
        AggregateHashTable reusableTable = new AggregateHashTable(context.compiled());
        boolean hasDistinct = !reusableTable.getDistinctAccumulators().isEmpty();
        if (hasDistinct && overlaps) {
            CachedTableRegistry values =
                    new CachedTableRegistry(context.getTableRegistry(stageState, TableKind.DISTINCT_VALUES), cachePool);
            SlidingDistinctStore slidingStore = new SlidingDistinctStore(context.compiled(), values);
            distinctValueStore = slidingStore;
            spillTracker = new DistinctSpillTracker(slidingStore.getWindowsPerBlock());
        } else {
            distinctValueStore = hasDistinct ? new DistinctSetStore(context, stageState, cachePool) : null;
            spillTracker = null;
        }
        panes = new PaneTables(context, stageState, cachePool, spillTracker);
        emptyGroups = new EmptyGroupRemover(context, panes, offsets);
        compactor = new PaneCompactor(panes, reusableTable, emptyGroups, distinctValueStore, spillTracker);
        countedValueStore = reusableTable.hasCountedValues()
                ? new CountedValueStore(
                        context.getTableRegistry(stageState, TableKind.COUNTED_VALUES), reusableTable, emptyGroups)
                : null;
        if (spillTracker != null) {
            restoreSpillTracker(spillTracker, stageState);
        }
    }

    /** State format 2 has sets of any size inside the accumulators, and logs of windows that were already emitted. */
    private void restoreSpillTracker(DistinctSpillTracker tracker, StageState stageState) {
        for (int keyGroup : keyGroups) {
            if (panes.hasSpilledPanes(keyGroup)) {
                tracker.markSpilled(keyGroup);
            } else if (stageState.wasRestoredFromOlderFormat(keyGroup)) {
                for (Slice slice : panes.findSlices(keyGroup, ALL_WINDOWS)) {
                    panes.openPane(keyGroup, slice)
                            .scanEntries((groupKey, partial) -> tracker.recordEntrySize(keyGroup, partial.remaining()));
                }
                spillIfNeeded(keyGroup);
                compactLogs(keyGroup, ALL_WINDOWS);
            }
        }
    }

    /** Returns true if each slice must be a single window, because its multisets cannot be merged. */
    boolean hasCountedValues() {
        return countedValueStore != null;
    }

    /** Returns true if a window's changes are read with {@link #applyLog}, and false for {@link #drainLogs}. */
    boolean hasOneSlicePerWindow() {
        return !overlaps || hasCountedValues();
    }

    boolean hasSlices(int keyGroup, Slice windows) {
        return !panes.findSlices(keyGroup, windows).isEmpty();
    }

    /** Appends without compacting, so that the log holds exactly the changes for {@link #drainLogs}. */
    void appendToLog(int keyGroup, Slice slice, ByteReader partials) {
        openPaneForAppend(keyGroup, slice, partials).logTable().appendToLog(partials);
    }

    /** Only for the slices of {@link #drainLogs}, which have no cache. */
    void lookUpGroups(int keyGroup, Slice slice, BytesDictionary groupKeys, EntryCodec.Visitor visitor) {
        panes.openPane(keyGroup, slice).logTable().lookUpEntries(groupKeys, visitor);
    }

    /** Returns the slices that must be merged to compute {@code windows}. */
    List<Slice> findSlices(int keyGroup, Slice windows) {
        if (spillTracker != null) {
            // A log's values are not counted yet, and counting them can create slices.
            compactLogs(keyGroup, windows);
        }
        return panes.findSlices(keyGroup, windows);
    }

    /**
     * Compacts only when the log is large relative to the pages, which keeps the amortized cost proportional to the
     * input.
     */
    void appendPartials(int keyGroup, Slice slice, ByteReader partials) {
        Pane pane = openPaneForAppend(keyGroup, slice, partials);
        PagedHashTable table = pane.logTable();
        table.appendToLog(partials);
        if (table.logBytes() > MIN_LOG_BYTES) {
            long compactedBytes = pane.getEntryBytes() + getStoredValueBytes(keyGroup, slice);
            if (table.logBytes() > Math.min(2 * compactedBytes, MAX_LOG_BYTES)) {
                compactLog(keyGroup, slice);
                removeEmptyGroups(keyGroup);
            }
        }
    }

    /** Call it once the changes in the key group's pages have been emitted. */
    void removeEmptyGroups(int keyGroup) {
        emptyGroups.removeGroups(keyGroup);
    }

    /** Merges the log into the pages. */
    void compactLog(int keyGroup, Slice slice) {
        Pane pane = panes.openPane(keyGroup, slice);
        PagedHashTable table = pane.logTable();
        if (table.logBytes() == 0) {
            return;
        }
        if (countedValueStore == null) {
            compactor.compactEntries(keyGroup, slice, table::drainLog, table.logBytes());
        } else {
            countedValueStore.applyLog(keyGroup, slice, pane, null);
        }
    }

    /** Compacts the log of a window that has one slice, and loads its changed groups into the empty {@code delta}. */
    void applyLog(int keyGroup, Slice window, WindowDelta delta) {
        if (live) {
            // Each barrier updates random groups, which would rewrite every page.
            panes.enableCache(keyGroup, window);
        }
        if (countedValueStore == null) {
            compactor.applyLog(keyGroup, window, delta);
        } else {
            countedValueStore.applyLog(keyGroup, window, panes.openPane(keyGroup, window), delta);
        }
    }

    /**
     * Clears the logs of {@code slices} and returns their partial aggregates, to be passed to {@link #mergeIntoPages}
     * before the next append or {@link #dropWindowsBefore}.
     * Distinct counts can add further slices, each of which lies within one of {@code slices}.
     */
    Map<Slice, byte[]> drainLogs(int keyGroup, List<Slice> slices) {
        SlicePartials partials = new SlicePartials();
        slices.forEach(slice -> compactor.drainLog(keyGroup, slice, partials));
        return partials.toMap();
    }

    void mergeIntoPages(int keyGroup, Slice slice, byte[] entries) {
        compactor.storeEntries(keyGroup, slice, entries);
    }

    void scanSlice(int keyGroup, Slice slice, EntryCodec.Visitor visitor) {
        // Compacts first if several windows will read the slice, if the log's values depend on the stored ones, or to
        // find the empty groups.
        if (slice.firstWindow() != slice.lastWindow()
                || hasCountedValues()
                || emptyGroups.isEnabled()
                || getStoredValueBytes(keyGroup, slice) > 0) {
            compactLog(keyGroup, slice);
        }
        panes.openPane(keyGroup, slice).scanEntries(visitor);
    }

    /** Also spills the key groups whose sets became large during the barrier. */
    void dropWindowsBefore(long windowIndex) {
        panes.dropPanesBefore(windowIndex);
        if (distinctValueStore != null) {
            distinctValueStore.dropWindowsBefore(windowIndex);
        }
        if (countedValueStore != null) {
            countedValueStore.dropWindowsBefore(windowIndex);
        }
        for (int keyGroup : keyGroups) {
            spillIfNeeded(keyGroup);
        }
    }

    private Pane openPaneForAppend(int keyGroup, Slice slice, ByteReader partials) {
        if (spillTracker != null) {
            spillTracker.recordEntrySizes(keyGroup, partials);
            spillIfNeeded(keyGroup);
        }
        return panes.openPane(keyGroup, slice);
    }

    private long getStoredValueBytes(int keyGroup, Slice slice) {
        if (countedValueStore != null) {
            return countedValueStore.estimateStoredBytes(keyGroup, slice);
        }
        DistinctValueStore store = compactor.getDistinctValueStore(keyGroup);
        return store == null ? 0 : store.getStoredBytes(keyGroup, slice);
    }

    /**
     * Replaces the sets in the key group's pages with counts, one slice at a time. A log is copied unchanged, because
     * it may hold changes that are not emitted yet.
     */
    private void spillIfNeeded(int keyGroup) {
        if (spillTracker == null || !spillTracker.needsSpill(keyGroup)) {
            return;
        }
        spillTracker.markSpilled(keyGroup);
        panes.drainInlineTables(keyGroup, (slice, inlineTable) -> {
            inlineTable.moveLogTo(panes.openPane(keyGroup, slice).logTable());
            compactor.compactEntries(keyGroup, slice, inlineTable::scanEntries, inlineTable.pageBytes());
        });
    }

    private void compactLogs(int keyGroup, Slice windows) {
        panes.findSlices(keyGroup, windows).forEach(slice -> compactLog(keyGroup, slice));
    }
}
