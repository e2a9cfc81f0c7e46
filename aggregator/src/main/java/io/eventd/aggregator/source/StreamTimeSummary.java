package io.eventd.aggregator.source;

import io.eventd.core.journal.CheckpointProgress;
import java.io.Serializable;

/**
 * The minimum and maximum stream time of a set of partitions. The minimum of an empty set is the maximum time.
 *
 * @param max only as far as the partitions' own events reach, so that a source does not pass on the time that it has
 *     taken from another
 * @param idleLimit no idle partition advances beyond this time; see {@link IdleAdvanceLimiter}
 */
record StreamTimeSummary(long min, long minNonIdle, long max, long idleLimit) implements Serializable {
    static final StreamTimeSummary EMPTY = new StreamTimeSummary(
            CheckpointProgress.MAX_TIME,
            CheckpointProgress.MAX_TIME,
            CheckpointProgress.MIN_TIME,
            CheckpointProgress.MAX_TIME);

    static StreamTimeSummary of(long streamTime, long maxEventTime, boolean idle, long idleLimit) {
        return new StreamTimeSummary(
                streamTime,
                idle ? CheckpointProgress.MAX_TIME : streamTime,
                Math.min(streamTime, maxEventTime),
                idleLimit);
    }

    StreamTimeSummary merge(StreamTimeSummary other) {
        return new StreamTimeSummary(
                Math.min(min, other.min),
                Math.min(minNonIdle, other.minNonIdle),
                Math.max(max, other.max),
                Math.min(idleLimit, other.idleLimit));
    }

    /**
     * An idle partition follows the slowest non-idle one. If all are idle they advance to the maximum, so that the
     * result does not depend on which became idle first.
     */
    long getTimeForIdlePartition() {
        return Math.min(Math.min(minNonIdle, max), idleLimit);
    }

    long getTimeForNewPartition() {
        return min == CheckpointProgress.MAX_TIME ? CheckpointProgress.MIN_TIME : min;
    }
}
