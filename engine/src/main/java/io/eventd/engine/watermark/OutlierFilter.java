package io.eventd.engine.watermark;

import static io.eventd.core.Limits.MAX_OUTLIER_RUN_LENGTH;
import static io.eventd.core.Limits.MAX_TIME_STEP_MILLIS;

import io.eventd.core.journal.CheckpointProgress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Keeps outliers from advancing a partition's stream time.
 *
 * <p>An event that is more than {@code MAX_TIME_STEP_MILLIS} ahead is held. Any other event discards the held ones,
 * unless it is late and thus has nothing to lose. A run of more than {@code MAX_OUTLIER_RUN_LENGTH} held events advances
 * the stream time to the least of them.
 *
 * <p>A partition's first events have no stream time to be compared with, so the stream time that they set is
 * provisional: an event that is far behind all of them shows that they were outliers, and resets it.
 */
public final class OutlierFilter {
    private final List<Long> heldTimes;
    private long ingestionDelayMillis;
    private int remainingProvisionalEvents;
    private long minProvisionalTime;

    /** Not checkpointed, because it only closes windows sooner, and the next event sets it again. */
    private long resumedTime = CheckpointProgress.MIN_TIME;

    /**
     * The checkpointed state.
     *
     * @param ingestionDelayMillis the Kafka timestamp minus the time of the event that last moved the stream time
     * @param remainingProvisionalEvents how many more events may reset the stream time
     * @param minProvisionalTime the least time of the events read while the stream time was provisional
     */
    public record State(
            List<Long> heldTimes, long ingestionDelayMillis, int remainingProvisionalEvents, long minProvisionalTime) {
        /** Returns the state of a filter that has seen no event, for a partition at {@code streamTime}. */
        public static State createInitial(long streamTime) {
            int provisionalEvents = streamTime == CheckpointProgress.MIN_TIME ? MAX_OUTLIER_RUN_LENGTH + 1 : 0;
            return new State(List.of(), 0, provisionalEvents, CheckpointProgress.MAX_TIME);
        }
    }

    OutlierFilter(State state) {
        heldTimes = new ArrayList<>(state.heldTimes());
        ingestionDelayMillis = state.ingestionDelayMillis();
        remainingProvisionalEvents = state.remainingProvisionalEvents();
        minProvisionalTime = state.minProvisionalTime();
    }

    State snapshotState() {
        return new State(List.copyOf(heldTimes), ingestionDelayMillis, remainingProvisionalEvents, minProvisionalTime);
    }

    /** Takes over the run of held events of a filter that has seen the partition's earlier events. */
    void continueFrom(OutlierFilter earlier) {
        heldTimes.addAll(earlier.heldTimes);
        ingestionDelayMillis = earlier.ingestionDelayMillis;
    }

    boolean isProvisional() {
        return remainingProvisionalEvents > 0;
    }

    /** Returns the least time of the partition's first events, or the maximum time if it has had none. */
    long getMinProvisionalTime() {
        return minProvisionalTime;
    }

    void endProvisionalPhase() {
        remainingProvisionalEvents = 0;
    }

    /** Returns the greatest time of the held events, or the minimum time if there are none. */
    long findMaxHeldTime() {
        return heldTimes.stream().reduce(CheckpointProgress.MIN_TIME, Math::max);
    }

    /**
     * Returns the greatest time of the held events if they look like a live stream that has resumed: their Kafka
     * timestamps took the same step, and are recent at {@code nowMillis}. Otherwise returns the minimum time.
     */
    long findResumedTime(long nowMillis) {
        return heldTimes.isEmpty() || nowMillis - resumedTime - ingestionDelayMillis > MAX_TIME_STEP_MILLIS
                ? CheckpointProgress.MIN_TIME
                : resumedTime;
    }

    /**
     * Returns the stream time after an event at {@code time}.
     *
     * @param recordTimestamp the event's Kafka timestamp; negative if it has none
     * @param late true if the event is beyond the {@link LatenessHorizon}
     */
    long computeStreamTime(long streamTime, long time, long recordTimestamp, boolean late) {
        long nextStreamTime = time > streamTime + MAX_TIME_STEP_MILLIS || isProvisional() || !heldTimes.isEmpty()
                ? applyOutlierRules(streamTime, time, recordTimestamp, late)
                : Math.max(streamTime, time);
        if (nextStreamTime != streamTime) {
            ingestionDelayMillis = recordTimestamp - time;
        }
        return nextStreamTime;
    }

    private long applyOutlierRules(long streamTime, long time, long recordTimestamp, boolean late) {
        if (isProvisional()) {
            remainingProvisionalEvents--;
            boolean resetsStreamTime = time < minProvisionalTime - MAX_TIME_STEP_MILLIS;
            minProvisionalTime = Math.min(minProvisionalTime, time);
            if (resetsStreamTime) {
                heldTimes.clear();
                return time;
            }
        }
        if (late) {
            return streamTime;
        }
        if (heldTimes.isEmpty()) {
            resumedTime = CheckpointProgress.MIN_TIME;
        }
        if (recordTimestamp >= 0 && Math.abs(recordTimestamp - time - ingestionDelayMillis) <= MAX_TIME_STEP_MILLIS) {
            resumedTime = Math.max(resumedTime, time);
        }
        long nextStreamTime = advanceOrHold(streamTime, time);
        return heldTimes.size() > MAX_OUTLIER_RUN_LENGTH ? releaseHeldTimes(streamTime) : nextStreamTime;
    }

    private long advanceOrHold(long streamTime, long time) {
        if (time > streamTime + MAX_TIME_STEP_MILLIS) {
            heldTimes.add(time);
            return streamTime;
        }
        heldTimes.clear();
        return Math.max(streamTime, time);
    }

    /** Advances to the least held time, and from there applies the run again, so that its small steps take effect. */
    private long releaseHeldTimes(long streamTime) {
        List<Long> run = List.copyOf(heldTimes);
        heldTimes.clear();
        long nextStreamTime = Math.max(streamTime, Collections.min(run));
        for (long time : run) {
            nextStreamTime = advanceOrHold(nextStreamTime, time);
        }
        return nextStreamTime;
    }
}
