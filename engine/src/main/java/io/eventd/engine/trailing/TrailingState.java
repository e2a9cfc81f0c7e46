package io.eventd.engine.trailing;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.metric.GroupAccumulators;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The keyed state of one trailing window, which advances one key group at a time. A group's totals always equal the sum
 * of its entries in the {@link StepLog}s, so an update costs the same however many steps the group has.
 */
public final class TrailingState {
    /** How many bytes of partial aggregates are read before the step logs are flushed and the heap use is checked. */
    private static final int BYTES_PER_FLUSH = 1 << 20;

    /** Beyond this the changes so far are stored, so that large sets of distinct values do not fill the heap. */
    private static final long MAX_EXTRA_HEAP_BYTES = 16 << 20;

    private static final Slice MARKER_SLICE = Slice.of(0);

    private final PendingPartials pendingPartials;
    private final StepLog[] stepLogs;
    private final TotalsStore totals;

    /** A key group has an empty table here if any of its groups may differ from its published result. */
    private final SliceTableRegistry unpublishedMarkers;

    private final TrailingGroupTable groups;
    private final @Nullable ByteWriter[] stepBatches;
    private long bytesSinceFlush;

    // The metric's time at the last two barriers.
    private long previousTime;
    private long time;

    public TrailingState(MetricContext context, StageState stageState, long maxCacheBytes, long restoredTime) {
        pendingPartials =
                new PendingPartials(context.getTableRegistry(stageState, TableKind.TRAILING_PENDING), maxCacheBytes);
        stepLogs = context.compiled().listHorizons().stream()
                .map(horizon -> new StepLog(context, stageState, horizon))
                .toArray(StepLog[]::new);
        totals = new TotalsStore(context, stageState, maxCacheBytes);
        unpublishedMarkers = context.getTableRegistry(stageState, TableKind.TRAILING_UNPUBLISHED);
        groups = new TrailingGroupTable(context.compiled());
        stepBatches = new ByteWriter[stepLogs.length];
        time = restoredTime;
        beginBarrier(restoredTime);
    }

    /** Sets the time to which key groups advance. Each must then be advanced or deferred. */
    public void beginBarrier(long newTime) {
        previousTime = time;
        time = newTime;
        for (StepLog log : stepLogs) {
            log.setTime(previousTime, time);
        }
    }

    public void addPartials(int keyGroup, long paneStart, ByteReader partials) {
        if (countHorizonsToRead(paneStart) > 0) {
            pendingPartials.addBatch(keyGroup, paneStart, partials, time);
        }
    }

    /** Stores the partial aggregates of a key group that does not advance at this barrier. */
    public void deferKeyGroup(int keyGroup) {
        pendingPartials.flush(keyGroup, previousTime);
    }

    /** Advances the key group, publishes what has changed, and returns the number of groups it read. */
    public int advanceAndPublish(int keyGroup, TrailingEmitter emitter) {
        collectChanges(keyGroup);
        if (unpublishedMarkers.containsTable(keyGroup, MARKER_SLICE)) {
            unpublishedMarkers.dropTable(keyGroup, MARKER_SLICE);
            totals.addAllKeys(keyGroup, groups);
        } else if (groups.size() == 0) {
            return 0;
        }
        int groupCount = groups.size();
        emitter.applyAndEmit(keyGroup, time, groups, totals);
        if (Arrays.stream(stepLogs).allMatch(log -> log.isEmpty(keyGroup))) {
            totals.dropKeyGroup(keyGroup);
        }
        return groupCount;
    }

    /** Advances the key group, and leaves its changes to a later {@link #advanceAndPublish}. */
    public void advanceWithoutPublishing(int keyGroup) {
        collectChanges(keyGroup);
        if (groups.size() > 0) {
            totals.applyChanges(keyGroup, groups, TotalsStore.UpdateListener.NONE);
            markUnpublished(keyGroup);
        }
    }

    /** Makes the next {@link #advanceAndPublish} compare every group with its published result. */
    public void markUnpublished(int keyGroup) {
        if (!unpublishedMarkers.containsTable(keyGroup, MARKER_SLICE)) {
            unpublishedMarkers.openTable(keyGroup, MARKER_SLICE).appendToLog(new ByteReader());
        }
    }

    /** Returns the time as of which a deferred key group is published, or empty if it has no change. */
    public OptionalLong findLaggingTime(int keyGroup) {
        if (unpublishedMarkers.containsTable(keyGroup, MARKER_SLICE)) {
            return OptionalLong.of(CheckpointProgress.MIN_TIME);
        }
        LongStream timesBeforeExpiry = Stream.of(stepLogs)
                .flatMapToLong(log -> log.findFirstExpiryTime(keyGroup).stream())
                .map(expiryTime -> expiryTime - 1);
        return LongStream.concat(timesBeforeExpiry, pendingPartials.findFirstArrivalTime(keyGroup).stream())
                .min();
    }

    private void collectChanges(int keyGroup) {
        groups.clear();
        for (int horizonIndex = 0; horizonIndex < stepLogs.length; horizonIndex++) {
            GroupAccumulators accumulators = groups.getAccumulators(horizonIndex);
            stepLogs[horizonIndex].drainExpiredSteps(keyGroup, (groupKey, partial) -> {
                int byteCount = partial.remaining();
                accumulators.subtract(
                        groups.findOrAddGroup(groupKey),
                        partial.readUnsigned(),
                        accumulators.readRetractionCount(partial),
                        partial);
                limitHeapUse(keyGroup, byteCount);
            });
        }
        pendingPartials.drainBatches(keyGroup, (paneStart, partials) -> {
            int byteCount = partials.remaining();
            addPane(paneStart, partials);
            limitHeapUse(keyGroup, byteCount);
        });
        flushStepLogs(keyGroup);
    }

    private void addPane(long paneStart, ByteReader partials) {
        int horizonCount = countHorizonsToRead(paneStart);
        if (horizonCount == 0) {
            return;
        }
        for (int index = 0; index < horizonCount; index++) {
            stepBatches[index] = stepLogs[index].isExpired(paneStart) ? null : stepLogs[index].getBatch(paneStart);
        }
        EntryCodec.forEachEntry(partials, (groupKey, partial) -> addPartial(groupKey, partial, horizonCount));
    }

    /** Returns the index of the last horizon that contains the pane, plus 1. */
    private int countHorizonsToRead(long paneStart) {
        int count = stepLogs.length;
        while (count > 0 && stepLogs[count - 1].isExpired(paneStart)) {
            count--;
        }
        return count;
    }

    /** Adds each horizon's part of {@code partial} to the group, and copies it with the counts to that horizon's log. */
    private void addPartial(ByteReader groupKey, ByteReader partial, int horizonCount) {
        int groupIndex = groups.findOrAddGroup(groupKey);
        byte[] bytes = partial.array();
        int countsOffset = partial.position();
        long eventCount = partial.readUnsigned();
        long retractionCount = groups.getAccumulators(0).readRetractionCount(partial);
        int countsLength = partial.position() - countsOffset;
        for (int index = 0; index < horizonCount; index++) {
            GroupAccumulators accumulators = groups.getAccumulators(index);
            int offset = partial.position();
            accumulators.merge(groupIndex, eventCount, retractionCount, partial);
            int length = partial.position() - offset;
            ByteWriter batch = stepBatches[index];
            if (batch == null) {
                // A shorter horizon can start before this one, and only merging finds where its part begins.
                accumulators.subtract(
                        groupIndex, eventCount, retractionCount, new ByteReader().wrap(bytes, offset, length));
            } else {
                batch.writeBlock(groupKey);
                batch.writeUnsigned(countsLength + length);
                batch.write(bytes, countsOffset, countsLength);
                batch.write(bytes, offset, length);
            }
        }
    }

    private void limitHeapUse(int keyGroup, int addedBytes) {
        bytesSinceFlush += addedBytes;
        if (bytesSinceFlush > BYTES_PER_FLUSH) {
            flushStepLogs(keyGroup);
            if (groups.estimateExtraBytes() > MAX_EXTRA_HEAP_BYTES) {
                totals.applyChanges(keyGroup, groups, TotalsStore.UpdateListener.NONE);
                groups.clearAccumulators();
            }
        }
    }

    private void flushStepLogs(int keyGroup) {
        bytesSinceFlush = 0;
        for (StepLog log : stepLogs) {
            log.flush(keyGroup);
        }
    }
}
