package io.eventd.engine.watermark;

import io.eventd.core.journal.CheckpointProgress;

/**
 * How far a live stream has come since it resumed after a pause, over a set of partitions. The {@link OutlierFilter}
 * holds the first events after a long pause, so this time closes windows until the stream time follows. It makes no
 * event late and deletes no state.
 *
 * @param time the greatest time of those events, or the minimum time if there are none
 * @param limit the least time that a partition which is not idle has reached
 */
public record ResumedTime(long time, long limit) {
    public static final ResumedTime NONE = new ResumedTime(CheckpointProgress.MIN_TIME, CheckpointProgress.MAX_TIME);

    public ResumedTime merge(ResumedTime other) {
        return new ResumedTime(Math.max(time, other.time), Math.min(limit, other.limit));
    }

    long getClosingTime() {
        return Math.min(time, limit);
    }
}
