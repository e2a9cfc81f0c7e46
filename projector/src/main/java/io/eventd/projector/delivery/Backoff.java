package io.eventd.projector.delivery;

import java.time.Duration;
import java.util.function.LongSupplier;

/** An exponential delay between attempts. It does not block, because the consumer must keep polling to stay in its group. */
final class Backoff {
    private static final long MIN_DELAY_NANOS = Duration.ofMillis(250).toNanos();
    private static final long MAX_DELAY_NANOS = Duration.ofSeconds(15).toNanos();

    private final LongSupplier nanoClock;
    private long delayNanos = MIN_DELAY_NANOS;
    private long nextAttemptNanos;

    Backoff(LongSupplier nanoClock) {
        this.nanoClock = nanoClock;
        nextAttemptNanos = nanoClock.getAsLong();
    }

    void recordFailure(Duration minDelay) {
        scheduleAttempt(nanoClock.getAsLong() + Math.max(delayNanos, minDelay.toNanos()));
    }

    /** Records a failure whose delay starts when that of {@code preceding} ends. */
    void recordFailureAfter(Backoff preceding) {
        scheduleAttempt(preceding.nextAttemptNanos + delayNanos);
    }

    private void scheduleAttempt(long attemptNanos) {
        nextAttemptNanos = attemptNanos;
        delayNanos = Math.min(2 * delayNanos, MAX_DELAY_NANOS);
    }

    /** Shortens the delay after the next failure. */
    void recordProgress() {
        delayNanos = MIN_DELAY_NANOS;
    }

    long getNextAttemptNanos() {
        return nextAttemptNanos;
    }

    boolean isWaiting() {
        return nanoClock.getAsLong() - nextAttemptNanos < 0;
    }
}
