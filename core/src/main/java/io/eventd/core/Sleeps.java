package io.eventd.core;

import java.time.Duration;
import java.util.concurrent.CancellationException;

/** Sleeps without a checked exception. */
public final class Sleeps {
    private Sleeps() {}

    /** Throws a {@link CancellationException} if the thread is interrupted. */
    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException e) {
            throw createCancellation(e);
        }
    }

    /**
     * Restores the thread's interrupt flag, and returns the exception to throw. It is not an {@link EventdException},
     * so that no error handler retries or rolls back after an interrupt.
     */
    public static CancellationException createCancellation(InterruptedException cause) {
        Thread.currentThread().interrupt();
        CancellationException cancellation = new CancellationException("Interrupted before the operation completed.");
        cancellation.initCause(cause);
        return cancellation;
    }
}
