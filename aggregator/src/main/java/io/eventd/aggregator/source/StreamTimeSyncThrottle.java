package io.eventd.aggregator.source;

/**
 * Limits how often the enumerator sends a {@link StreamTimeSyncRequest}. Only new and caught-up partitions need the
 * sync, so it runs less often while all partitions have lag.
 */
final class StreamTimeSyncThrottle {
    static final long TICK_MILLIS = 100;
    private static final int TICKS_PER_THROTTLED_SYNC = 5;

    private int remainingTicks;

    /** Counts one tick, and returns true if a sync is due. */
    boolean tryAcquire() {
        if (--remainingTicks > 0) {
            return false;
        }
        remainingTicks = TICKS_PER_THROTTLED_SYNC;
        return true;
    }

    /** Makes a sync due at the next tick. */
    void requestImmediateSync() {
        remainingTicks = 0;
    }
}
