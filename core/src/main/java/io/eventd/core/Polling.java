package io.eventd.core;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Polls for a condition, with a timeout. Every method evaluates the condition at least once, propagates its exceptions,
 * and throws a {@link CancellationException} if the thread is interrupted.
 */
public final class Polling {
    public static final Duration DEFAULT_INTERVAL = Duration.ofMillis(50);

    private Polling() {}

    /** Returns false if the timeout elapsed before the condition was true. */
    public static boolean waitUntil(Duration timeout, BooleanSupplier condition) {
        return waitUntil(timeout, DEFAULT_INTERVAL, condition);
    }

    /** Returns false if the timeout elapsed before the condition was true. */
    public static boolean waitUntil(Duration timeout, Duration interval, BooleanSupplier condition) {
        return waitFor(timeout, interval, () -> condition.getAsBoolean() ? Optional.of(true) : Optional.empty())
                .isPresent();
    }

    /** Returns the query's first present result, or empty if the timeout elapsed. */
    public static <T> Optional<T> waitFor(Duration timeout, Supplier<Optional<T>> query) {
        return waitFor(timeout, DEFAULT_INTERVAL, query);
    }

    /** Returns the query's first present result, or empty if the timeout elapsed. */
    public static <T> Optional<T> waitFor(Duration timeout, Duration interval, Supplier<Optional<T>> query) {
        long startNanos = System.nanoTime();
        while (true) {
            Optional<T> result = query.get();
            // Compared as durations, since a very long timeout would overflow in nanoseconds.
            if (result.isPresent()
                    || Duration.ofNanos(System.nanoTime() - startNanos).compareTo(timeout) >= 0) {
                return result;
            }
            Sleeps.sleep(interval);
        }
    }
}
