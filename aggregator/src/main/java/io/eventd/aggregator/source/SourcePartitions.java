package io.eventd.aggregator.source;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.InputMode;
import io.eventd.engine.watermark.ResumedTime;
import io.eventd.engine.watermark.SourceProgress;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The partitions of one source in one reader, and the stream time rules for partitions that are new, idle or at the end
 * of bounded input.
 */
final class SourcePartitions {
    private static final long MIN_JITTER_TOLERANCE_MILLIS = 1000;

    /** A partition that has had no lag for this long confirms its provisional stream time. */
    private static final long CONFIRMATION_DELAY_MILLIS = 1000;

    /** A partition that takes longer than this to reach an end offset has a backlog. */
    private static final long MAX_LIVE_DELAY_MILLIS = 5000;

    private final Map<String, PartitionSplitState> partitions = new LinkedHashMap<>();
    private final int sourceIndex;
    private final SourceNode source;
    private final TimeSettings timeSettings;
    private final InputMode mode;
    private final LongSupplier wallClock;

    SourcePartitions(int sourceIndex, SourceNode source, InputMode mode, LongSupplier wallClock) {
        this.sourceIndex = sourceIndex;
        this.source = source;
        timeSettings = source.time();
        this.mode = mode;
        this.wallClock = wallClock;
    }

    int sourceIndex() {
        return sourceIndex;
    }

    List<String> topics() {
        return source.topics();
    }

    PartitionSplitState addSplit(PartitionSplit split) {
        PartitionSplitState partition =
                new PartitionSplitState(split, sourceIndex, timeSettings.idleMillis(), wallClock);
        partitions.put(split.splitId(), partition);
        return partition;
    }

    PartitionSplitState getPartition(String splitId) {
        return Objects.requireNonNull(partitions.get(splitId), splitId);
    }

    Collection<PartitionSplitState> listPartitions() {
        return partitions.values();
    }

    /**
     * Applies the result of an end offset check, and advances the stream time of each idle partition.
     *
     * @param idleStreamTime the time for idle partitions, as of before the check started. A later stream time could make late a record
     *     that was written after the check
     */
    void applyEndOffsetCheck(
            List<EndOffsetCheck.PartitionStatus> statuses, long checkStartMillis, long idleStreamTime) {
        for (EndOffsetCheck.PartitionStatus status : statuses) {
            PartitionSplitState partition = getPartition(status.splitId());
            if (!partition.applyEndOffsetCheck(status, checkStartMillis) || mode != InputMode.STREAM) {
                continue;
            }
            if (partition.isCaughtUpFor(CONFIRMATION_DELAY_MILLIS)) {
                partition.streamTime().confirm();
            }
            if (isIdle(partition)) {
                partition.streamTime().advanceTo(idleStreamTime);
            }
        }
    }

    StreamTimeSummary summarizeStreamTimes() {
        StreamTimeSummary summary = StreamTimeSummary.EMPTY;
        long nowMillis = wallClock.getAsLong();
        for (PartitionSplitState partition : listPartitions()) {
            if (!partition.isAwaitingInitialStreamTime()) {
                long idleLimit = partition.idleAdvanceLimiter().computeLimit(nowMillis) + getJitterToleranceMillis();
                summary = summary.merge(StreamTimeSummary.of(
                        partition.streamTime().getConfirmed(),
                        partition.streamTime().maxEventTime(),
                        isIdle(partition),
                        idleLimit));
            }
        }
        return summary;
    }

    /** Always false for bounded input, so that end offsets are checked often and its end is detected promptly. */
    boolean allHaveLag() {
        return mode == InputMode.STREAM && listPartitions().stream().allMatch(PartitionSplitState::hasLag);
    }

    Stream<CheckpointProgress.PartitionPosition> listPositions() {
        return listPartitions().stream().map(partition -> partition.toPosition(isIdle(partition)));
    }

    SourceProgress createProgress() {
        return listPartitions().stream()
                .map(partition -> mode != InputMode.STREAM && partition.isCaughtUpFor(0)
                        ? SourceProgress.atEndOfInput(source, partition.streamTime())
                        : new SourceProgress(
                                true,
                                getEffectiveStreamTime(partition),
                                getLiveTime(partition),
                                allowsIdleAdvance(partition)
                                        ? partition.caughtUpUntilMillis()
                                        : CheckpointProgress.MIN_TIME,
                                getMaxEventTimeToClose(partition),
                                getResumedTime(partition),
                                getFullyReadTime(partition),
                                getCurrentTime(partition)))
                .reduce(SourceProgress.NO_PARTITIONS, SourceProgress::merge);
    }

    private long getFullyReadTime(PartitionSplitState partition) {
        return source.isTable() && mode == InputMode.STREAM
                ? partition.getFullyReadTime()
                : CheckpointProgress.MIN_TIME;
    }

    /** The wall clock counts only as far as the partition has been read, so a live stream need not be without lag. */
    private long getCurrentTime(PartitionSplitState partition) {
        if (mode != InputMode.STREAM) {
            return CheckpointProgress.MIN_TIME;
        }
        long streamTime = partition.streamTime().getConfirmed();
        long fullyReadTime = partition.getFullyReadTime();
        return wallClock.getAsLong() - fullyReadTime > MAX_LIVE_DELAY_MILLIS
                ? streamTime
                : Math.max(streamTime, fullyReadTime);
    }

    private long getLiveTime(PartitionSplitState partition) {
        long streamTime = getEffectiveStreamTime(partition);
        if (partition.streamTime().get() == CheckpointProgress.MIN_TIME && partition.isCaughtUpFor(0)) {
            return CheckpointProgress.MAX_TIME;
        }
        return Math.min(streamTime, partition.streamTime().computeLiveTime(timeSettings.idleMillis()));
    }

    /**
     * Closing an outlier's window closes all earlier ones, so a brief pause in a backfill must not do it. An idle
     * partition includes its outliers, because their windows would otherwise never be published. So does bounded
     * input, whose greatest event time is that of its trailing windows.
     */
    private long getMaxEventTimeToClose(PartitionSplitState partition) {
        return isIdle(partition) || mode != InputMode.STREAM
                ? partition.streamTime().maxEventTime()
                : partition.streamTime().findMaxPlausibleTime();
    }

    private ResumedTime getResumedTime(PartitionSplitState partition) {
        if (mode != InputMode.STREAM || isIdle(partition)) {
            return ResumedTime.NONE;
        }
        long time = partition.hasLag()
                ? CheckpointProgress.MIN_TIME
                : partition.streamTime().findResumedTime();
        return new ResumedTime(time, Math.max(time, partition.streamTime().getConfirmed()));
    }

    /**
     * Returns the stream time that the partition contributes to the watermark. In {@link InputMode#FILES} no window
     * closes before the end of the input.
     */
    private long getEffectiveStreamTime(PartitionSplitState partition) {
        return mode == InputMode.FILES
                ? CheckpointProgress.MIN_TIME
                : partition.streamTime().getConfirmed();
    }

    /** An idle partition no longer holds the watermark back: its stream time follows the other partitions. */
    private boolean isIdle(PartitionSplitState partition) {
        // A backfill that waits for the stream time must not wait for the whole of idle in an empty partition.
        long timeoutMillis = partition.streamBackfillCursors().anyMatch(BackfillCursor::awaitsFirstRecord)
                ? Math.min(timeSettings.idleMillis(), MIN_JITTER_TOLERANCE_MILLIS)
                : timeSettings.idleMillis();
        return mode == InputMode.STREAM
                && !partition.isAwaitingInitialStreamTime()
                && partition.isCaughtUpFor(timeoutMillis);
    }

    /** If this is true for every partition of a metric's sources, its watermark follows the wall clock. */
    private boolean allowsIdleAdvance(PartitionSplitState partition) {
        // A backfill that waits for the watermark must not wait for the whole of a long out-of-order.
        boolean delaysBackfill = partition.streamBackfillCursors().anyMatch(BackfillCursor::awaitsLiveInput);
        return mode == InputMode.STREAM
                && partition.isCaughtUpFor(delaysBackfill ? MIN_JITTER_TOLERANCE_MILLIS : getJitterToleranceMillis());
    }

    /** Returns how much the delay of a live stream's events may vary. */
    private long getJitterToleranceMillis() {
        return Math.max(timeSettings.outOfOrderMillis(), MIN_JITTER_TOLERANCE_MILLIS);
    }
}
