package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;

import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Limits how far idle partitions may follow one partition's stream time. They follow at once while it advances no
 * faster than the wall clock. They follow a faster advance, which is a burst of old events, only after {@code idle}, so
 * that their own share of the burst is not late.
 *
 * <p>It tracks the partition's delay, which is the wall clock minus the stream time. A live stream has a constant
 * delay, even across a pause, and a burst reduces it.
 */
final class IdleAdvanceLimiter {
    private static final long UNKNOWN_DELAY = -MAX_TIME;

    private final long idleMillis;

    /** The delays of the last {@code idleMillis} in decreasing order: a monotonic queue for their maximum. */
    private final Deque<DelaySample> samples = new ArrayDeque<>();

    private final PartitionStreamTime streamTime;
    private long lastStreamTime;
    private long lastDelayMillis = UNKNOWN_DELAY;

    private record DelaySample(long sampledAtMillis, long delayMillis) {}

    IdleAdvanceLimiter(PartitionStreamTime streamTime, long idleMillis) {
        this.streamTime = streamTime;
        this.idleMillis = idleMillis;
        lastStreamTime = streamTime.getConfirmed();
    }

    /** Samples the stream time, and returns the limit, or the maximum time if there is none. */
    long computeLimit(long nowMillis) {
        long previousStreamTime = lastStreamTime;
        // The held events of a resumed stream count now, or the wait for their release would look like a delay.
        lastStreamTime = Math.max(streamTime.getConfirmed(), streamTime.findResumedTime());
        if (lastStreamTime > previousStreamTime) {
            recordAdvance(nowMillis);
        }
        while (!samples.isEmpty() && nowMillis - samples.getFirst().sampledAtMillis() >= idleMillis) {
            samples.removeFirst();
        }
        return samples.isEmpty() ? MAX_TIME : nowMillis - samples.getFirst().delayMillis();
    }

    private void recordAdvance(long nowMillis) {
        long minAdvancingTime = streamTime.drainMinAdvancingTime();
        if (minAdvancingTime == MAX_TIME) {
            // The partition has only followed others, and the time that it waited for that is no delay of its events.
            lastDelayMillis = Math.min(lastDelayMillis, nowMillis - lastStreamTime);
            return;
        }
        long delayMillis = Math.max(lastDelayMillis, nowMillis - Math.min(minAdvancingTime, lastStreamTime));
        while (!samples.isEmpty() && samples.getLast().delayMillis() <= delayMillis) {
            samples.removeLast();
        }
        samples.addLast(new DelaySample(nowMillis, delayMillis));
        lastDelayMillis = nowMillis - lastStreamTime;
    }
}
