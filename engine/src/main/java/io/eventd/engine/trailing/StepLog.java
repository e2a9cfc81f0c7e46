package io.eventd.engine.trailing;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.config.Horizon;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.metric.GroupAccumulators;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * The partial aggregates that are in the totals of one horizon, with one table for each key group and step. They are
 * appended without a read, and read when their step expires, so they also serve as the groups' timers.
 *
 * <p>During a backlog many steps expire at each barrier. A table then holds a range of about that many steps, with each
 * step's batch as one entry, so that the number of state accesses does not grow with the speed of event time.
 */
final class StepLog {
    /** A log that has outgrown its pages is compacted once it reaches one to two times either of these. */
    private static final int MIN_BATCHES_TO_COMPACT = 16;

    private static final long MIN_BYTES_TO_COMPACT = 2 << 20;

    /** Compaction holds the table on the heap, so a larger one only grows. */
    private static final long MAX_BYTES_TO_COMPACT = 8 << 20;

    private static final long MIN_STEPS_PER_RANGE = 4;
    private static final long MAX_STEPS_PER_RANGE = 4096;

    private final Horizon horizon;
    private final SliceTableRegistry stepTables;
    private final SliceTableRegistry rangeTables;
    private final Map<Long, ByteWriter> batchByStep = new HashMap<>();

    // Set for each barrier.
    private long firstStep;
    private long stepsPerTable;

    // Used only for compaction.
    private final BytesDictionary keys = new BytesDictionary();
    private final GroupAccumulators accumulators;
    private int capacity;

    StepLog(MetricContext context, StageState stageState, Horizon horizon) {
        this.horizon = horizon;
        stepTables = context.getTableRegistry(stageState, TableKind.TRAILING_STEPS, horizon.lengthMillis());
        rangeTables = context.getTableRegistry(stageState, TableKind.TRAILING_STEP_RANGES, horizon.lengthMillis());
        accumulators = context.compiled().createAccumulators(horizon);
    }

    boolean isExpired(long eventTime) {
        return eventTime < firstStep * horizon.stepMillis();
    }

    /** Sets the time by which steps count as expired. */
    void setTime(long previousTime, long time) {
        firstStep = horizon.findFirstStep(time);
        long expiredStepCount = Math.min(firstStep - horizon.findFirstStep(previousTime), MAX_STEPS_PER_RANGE);
        boolean hasBacklog = previousTime > CheckpointProgress.MIN_TIME && expiredStepCount >= MIN_STEPS_PER_RANGE;
        stepsPerTable = hasBacklog ? Long.highestOneBit(expiredStepCount) : 1;
    }

    /** Returns the buffer for entries of the step that contains {@code eventTime}. It is valid until {@link #flush}. */
    ByteWriter getBatch(long eventTime) {
        return getBatchOfStep(horizon.findStep(eventTime));
    }

    private ByteWriter getBatchOfStep(long step) {
        return batchByStep.computeIfAbsent(step, newStep -> new ByteWriter());
    }

    void flush(int keyGroup) {
        if (stepsPerTable == 1) {
            batchByStep.forEach((step, batch) -> appendToStep(keyGroup, step, batch));
        } else {
            appendToRanges(keyGroup);
        }
        batchByStep.clear();
    }

    private void appendToStep(int keyGroup, long step, ByteWriter batch) {
        PagedHashTable table = stepTables.openTable(keyGroup, Slice.of(step));
        table.appendToLog(new ByteReader().wrap(batch));
        if (needsCompaction(keyGroup, table)) {
            compactLog(table);
        }
    }

    /** A range starts with no expired step, so it is never one that is being drained. */
    private void appendToRanges(int keyGroup) {
        Map<Slice, ByteWriter> entriesByRange = new HashMap<>();
        ByteWriter stepKey = new ByteWriter();
        batchByStep.forEach((step, batch) -> {
            long alignedStep = step - Math.floorMod(step, stepsPerTable);
            Slice range = new Slice(Math.max(alignedStep, firstStep), alignedStep + stepsPerTable - 1);
            ByteWriter entries = entriesByRange.computeIfAbsent(range, newRange -> new ByteWriter());
            stepKey.clear().writeSigned(step);
            entries.writeBlock(stepKey);
            entries.writeBlock(batch);
        });
        entriesByRange.forEach(
                (range, entries) -> rangeTables.openTable(keyGroup, range).appendToLog(new ByteReader().wrap(entries)));
    }

    /** Visits and deletes the entries of the expired steps. The other steps of their ranges are buffered again. */
    void drainExpiredSteps(int keyGroup, EntryCodec.Visitor visitor) {
        drainExpiredTables(stepTables, keyGroup, visitor);
        drainExpiredTables(rangeTables, keyGroup, (stepKey, batch) -> {
            long step = stepKey.readSigned();
            if (step < firstStep) {
                EntryCodec.forEachEntry(batch, visitor);
            } else {
                getBatchOfStep(step).write(batch);
            }
        });
    }

    private void drainExpiredTables(SliceTableRegistry tables, int keyGroup, EntryCodec.Visitor visitor) {
        for (Slice steps : findExpiredSlices(tables, keyGroup)) {
            tables.openTable(keyGroup, steps).scanEntries(visitor);
            tables.dropTable(keyGroup, steps);
        }
    }

    /** Returns the time at which the key group's oldest step expired, or empty if none has. */
    OptionalLong findFirstExpiryTime(int keyGroup) {
        return Stream.of(stepTables, rangeTables)
                .flatMap(tables -> findExpiredSlices(tables, keyGroup).stream())
                .mapToLong(steps -> horizon.getExpiryTime(steps.firstWindow()))
                .min();
    }

    boolean isEmpty(int keyGroup) {
        return !rangeTables.containsKeyGroup(keyGroup) && !stepTables.containsKeyGroup(keyGroup);
    }

    private List<Slice> findExpiredSlices(SliceTableRegistry tables, int keyGroup) {
        return tables.findOverlappingSlices(keyGroup, new Slice(Long.MIN_VALUE, firstStep - 1));
    }

    /** The thresholds differ between key groups, which would otherwise all compact at the same barrier and delay it. */
    private static boolean needsCompaction(int keyGroup, PagedHashTable table) {
        int minBatchCount = MIN_BATCHES_TO_COMPACT + keyGroup % MIN_BATCHES_TO_COMPACT;
        long scaledLogBytes = table.logBytes() * MIN_BATCHES_TO_COMPACT / minBatchCount;
        return (table.logBatchCount() >= minBatchCount || scaledLogBytes >= MIN_BYTES_TO_COMPACT)
                && scaledLogBytes >= table.pageBytes()
                && table.logBytes() + table.pageBytes() <= MAX_BYTES_TO_COMPACT;
    }

    /** Leaves one entry for each group, so that the state grows with the steps and not with the checkpoints. */
    private void compactLog(PagedHashTable table) {
        long logBytes = table.logBytes();
        table.drainLog((groupKey, partial) -> {
            int groupIndex = keys.add(groupKey);
            if (groupIndex == capacity) {
                capacity = Math.max(16, capacity * 2);
                accumulators.ensureCapacity(capacity);
            }
            accumulators.merge(groupIndex, partial.readUnsigned(), partial);
        });
        table.updateEntries(keys, logBytes, (groupIndex, oldValue, newValue) -> {
            if (oldValue != null) {
                accumulators.merge(groupIndex, oldValue.readUnsigned(), oldValue);
            }
            newValue.writeUnsigned(accumulators.getEventCount(groupIndex));
            accumulators.write(groupIndex, newValue);
            return true;
        });
        accumulators.clear(keys.size());
        keys.clear();
    }
}
