package io.eventd.engine.window;

import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.state.CachedTableRegistry;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens and drops the {@link Pane}s of one metric. A pane becomes {@link Pane.Cached} when its partial aggregates move
 * to a separate table. That leaves its own log to the cache, and its pages in place.
 */
final class PaneTables {
    private final SliceTableRegistry tables;
    private final SliceTableRegistry logTables;
    private final CachedTableRegistry cachedTables;
    private final SliceTableRegistry spilledTables;
    private final @Nullable DistinctSpillTracker spillTracker;

    PaneTables(
            MetricContext context,
            StageState stageState,
            TableCachePool cachePool,
            @Nullable DistinctSpillTracker spillTracker) {
        this.spillTracker = spillTracker;
        spilledTables = context.getTableRegistry(stageState, TableKind.SPILLED_PANES);
        tables = context.getTableRegistry(stageState, TableKind.PANES);
        logTables = context.getTableRegistry(stageState, TableKind.CACHED_PANE_LOGS);
        cachedTables = new CachedTableRegistry(tables, cachePool);
    }

    /** Returns the key group's slices that belong to any of {@code windows}. */
    List<Slice> findSlices(int keyGroup, Slice windows) {
        return getTables(keyGroup).findOverlappingSlices(keyGroup, windows);
    }

    boolean hasSpilledPanes(int keyGroup) {
        return !spilledTables.findOverlappingSlices(keyGroup, Slice.ALL_WINDOWS).isEmpty();
    }

    /** Visits and drops the tables that a key group had before it was marked as spilled. */
    void drainInlineTables(int keyGroup, BiConsumer<Slice, PagedHashTable> visitor) {
        for (Slice slice : tables.findOverlappingSlices(keyGroup, Slice.ALL_WINDOWS)) {
            visitor.accept(slice, tables.openTable(keyGroup, slice));
            tables.dropTable(keyGroup, slice);
        }
    }

    /** At most one handle of a pane may be in use. */
    Pane openPane(int keyGroup, Slice slice) {
        return logTables.containsTable(keyGroup, slice)
                ? new Pane.Cached(logTables.openTable(keyGroup, slice), cachedTables, keyGroup, slice)
                : new Pane.Paged(getTables(keyGroup).openTable(keyGroup, slice));
    }

    /** Has no effect if the pane's log is empty. */
    void enableCache(int keyGroup, Slice slice) {
        if (!logTables.containsTable(keyGroup, slice)) {
            tables.openTable(keyGroup, slice).moveLogTo(logTables.openTable(keyGroup, slice));
        }
    }

    void dropPane(int keyGroup, Slice slice) {
        cachedTables.dropTable(keyGroup, slice);
        logTables.dropTable(keyGroup, slice);
    }

    void dropPanesBefore(long windowIndex) {
        cachedTables.dropTablesBefore(windowIndex);
        logTables.dropTablesBefore(windowIndex);
        spilledTables.dropTablesBefore(windowIndex);
    }

    private SliceTableRegistry getTables(int keyGroup) {
        return spillTracker != null && spillTracker.isSpilled(keyGroup) ? spilledTables : tables;
    }
}
