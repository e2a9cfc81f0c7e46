package io.eventd.engine.window;

import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.state.CachedTableRegistry;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;

/**
 * The distinct values of windows that do not overlap. Each window, or each large session, has its own table. A value's
 * entry has the mask of the calls that have counted it.
 */
final class DistinctSetStore implements DistinctValueStore {
    private final CachedTableRegistry tables;

    DistinctSetStore(MetricContext context, StageState stageState, TableCachePool cachePool) {
        tables = new CachedTableRegistry(context.getTableRegistry(stageState, TableKind.DISTINCT_SETS), cachePool);
        migrateTables(context, context.getTableRegistry(stageState, TableKind.DISTINCT_VALUES));
    }

    /** State format 2 has an entry without a mask for each call and value. */
    private void migrateTables(MetricContext context, SliceTableRegistry oldTables) {
        AggregateHashTable groups = new AggregateHashTable(context.compiled());
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            for (Slice slice : oldTables.findOverlappingSlices(keyGroup, Slice.ALL_WINDOWS)) {
                DistinctValueBatch batch = new DistinctValueBatch(groups, full -> {
                    insertValues(keyGroup, slice, full, 0, 0);
                    groups.clear();
                });
                oldTables.openTable(keyGroup, slice).scanEntries((key, emptyValue) -> batch.addStoredKey(key, 1));
                batch.flush();
                oldTables.dropTable(keyGroup, slice);
            }
        }
    }

    @Override
    public void moveValuesToState(
            int keyGroup, Slice slice, AggregateHashTable groups, SlicePartials subslicePartials) {
        moveValuesToState(keyGroup, slice, groups);
    }

    /** Moves the distinct values from {@code groups} to state, and adds each new value to its group's totals. */
    void moveValuesToState(int keyGroup, Slice slice, AggregateHashTable groups) {
        new DistinctValueBatch(groups, batch -> insertValues(keyGroup, slice, batch, 1, 0)).drainValues();
    }

    /**
     * Moves all values of {@code source} to {@code target}, and subtracts each value that both
     * tables had from its group's totals.
     *
     * @param groups holds the sum of the totals of both tables
     */
    void mergeTables(int keyGroup, Slice source, Slice target, AggregateHashTable groups) {
        DistinctValueBatch batch = new DistinctValueBatch(groups, full -> insertValues(keyGroup, target, full, 0, -1));
        tables.drainTable(keyGroup, source, (key, mask) -> batch.addStoredKey(key, mask.readSize()));
        batch.flush();
    }

    boolean containsTable(int keyGroup, Slice slice) {
        return tables.containsTable(keyGroup, slice);
    }

    void dropTable(int keyGroup, Slice slice) {
        tables.dropTable(keyGroup, slice);
    }

    @Override
    public long getStoredBytes(int keyGroup, Slice slice) {
        return tables.getStoredBytes(keyGroup, slice);
    }

    @Override
    public void dropWindowsBefore(long windowIndex) {
        tables.dropTablesBefore(windowIndex);
    }

    private void insertValues(
            int keyGroup, Slice slice, DistinctValueBatch batch, int signIfAbsent, int signIfPresent) {
        tables.updateEntries(keyGroup, slice, batch.keys(), (keyIndex, oldValue, newValue) -> {
            int oldMask = oldValue == null ? 0 : oldValue.readSize();
            int mask = batch.getMask(keyIndex);
            batch.addValue(keyIndex, mask & ~oldMask, signIfAbsent);
            batch.addValue(keyIndex, mask & oldMask, signIfPresent);
            newValue.writeUnsigned(oldMask | mask);
            return true;
        });
    }
}
