package io.eventd.engine.watermark;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.plan.SourceNode;

/**
 * The times of a set of partitions at a checkpoint barrier: those of one source in one reader, or several such sets
 * merged.
 *
 * @param streamTime the minimum stream time of the partitions
 * @param idleAdvanceTime the wall clock time at which all of them had been caught up for long enough to advance the
 *     watermark, or the minimum time if they had not
 * @param maxEventTime the greatest time of their events whose windows an idle advance may close
 * @param liveTime like {@code streamTime}, but without the partitions that are empty and not yet idle. It selects the
 *     live sliding window while they hold back the watermark
 * @param fullyReadTime see {@link io.eventd.core.journal.InputProgress#getFullyReadTime}
 * @param currentTime the minimum over the partitions of the wall clock, or of the stream time where there is a backlog.
 *     Bounded input has the minimum time until its end, and then the maximum time. See {@link TrailingTime}
 */
public record SourceProgress(
        boolean hasPartitions,
        long streamTime,
        long liveTime,
        long idleAdvanceTime,
        long maxEventTime,
        ResumedTime resumedTime,
        long fullyReadTime,
        long currentTime) {
    /** The identity of {@link #merge}. */
    public static final SourceProgress NO_PARTITIONS =
            new SourceProgress(false, MAX_TIME, MAX_TIME, MAX_TIME, MIN_TIME, ResumedTime.NONE, MAX_TIME, MAX_TIME);

    /** A source whose partitions have not been discovered may have any backlog, so it holds back every watermark. */
    static final SourceProgress UNDISCOVERED = new SourceProgress(
            false, MIN_TIME, MIN_TIME, MIN_TIME, MIN_TIME, new ResumedTime(MIN_TIME, MIN_TIME), MIN_TIME, MIN_TIME);

    /** Returns the progress of a partition of bounded input that has been read to its end, which closes all windows. */
    public static SourceProgress atEndOfInput(SourceNode source, PartitionStreamTime streamTime) {
        return new SourceProgress(
                true,
                MAX_TIME,
                streamTime.get() == MIN_TIME
                        ? MAX_TIME
                        : streamTime.computeLiveTime(source.time().idleMillis()),
                MIN_TIME,
                streamTime.maxEventTime(),
                ResumedTime.NONE,
                source.isTable() ? MAX_TIME : MIN_TIME,
                MAX_TIME);
    }

    public SourceProgress merge(SourceProgress other) {
        return new SourceProgress(
                hasPartitions || other.hasPartitions,
                Math.min(streamTime, other.streamTime),
                Math.min(liveTime, other.liveTime),
                Math.min(idleAdvanceTime, other.idleAdvanceTime),
                Math.max(maxEventTime, other.maxEventTime),
                resumedTime.merge(other.resumedTime),
                Math.min(fullyReadTime, other.fullyReadTime),
                Math.min(currentTime, other.currentTime));
    }
}
