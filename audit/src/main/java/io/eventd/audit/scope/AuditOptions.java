package io.eventd.audit.scope;

import java.time.Duration;
import java.time.Instant;
import java.util.function.LongConsumer;

/**
 * The range and the resource limits of an audit.
 *
 * @param fromMillis the inclusive lower bound of the window starts and event times to check
 * @param toMillis the exclusive upper bound
 * @param timeout how long to wait for a first checkpoint, and for a lagging projector
 * @param sortBufferBytes the heap that each sort uses before it spills to disk
 * @param progressListener periodically receives the number of input records read
 */
public record AuditOptions(
        long fromMillis, long toMillis, Duration timeout, long sortBufferBytes, LongConsumer progressListener) {
    public static AuditOptions defaults() {
        long sortBufferBytes = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);
        return new AuditOptions(Long.MIN_VALUE, Long.MAX_VALUE, Duration.ofSeconds(30), sortBufferBytes, _ -> {});
    }

    public AuditOptions withFrom(Instant from) {
        return new AuditOptions(from.toEpochMilli(), toMillis, timeout, sortBufferBytes, progressListener);
    }

    public AuditOptions withTo(Instant to) {
        return new AuditOptions(fromMillis, to.toEpochMilli(), timeout, sortBufferBytes, progressListener);
    }

    public AuditOptions withTimeout(Duration newTimeout) {
        return new AuditOptions(fromMillis, toMillis, newTimeout, sortBufferBytes, progressListener);
    }

    public AuditOptions withSortBufferBytes(long bytes) {
        return new AuditOptions(fromMillis, toMillis, timeout, bytes, progressListener);
    }

    public AuditOptions withProgressListener(LongConsumer listener) {
        return new AuditOptions(fromMillis, toMillis, timeout, sortBufferBytes, listener);
    }

    public boolean isFullRange() {
        return fromMillis == Long.MIN_VALUE && toMillis == Long.MAX_VALUE;
    }

    public boolean containsTime(long time) {
        return time >= fromMillis && time < toMillis;
    }

    /** Running totals and trailing windows are only in the full range. */
    public boolean containsWindowStart(long start) {
        return ResultKey.isTime(start) ? containsTime(start) : isFullRange();
    }
}
