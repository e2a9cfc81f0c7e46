package io.eventd.core;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Logs an outage of a service when it starts, at most every 30 seconds while it lasts, and when it ends. Thread-safe.
 */
public final class OutageLogger {
    private static final long REPEAT_INTERVAL_NANOS = Duration.ofSeconds(30).toNanos();
    private static final Duration RETRY_BACKOFF = Duration.ofMillis(500);

    private final Consumer<String> logger;
    private final String recoveryMessage;
    private final long recoveryDelayNanos;
    private final LongSupplier nanoClock;

    /** By thread, since a success on one thread does not show that another thread's requests succeed again. */
    private final Map<Thread, Long> lastFailureNanos = new HashMap<>();

    private long lastWarningNanos;

    public OutageLogger(Consumer<String> logger, String recoveryMessage) {
        this(logger, recoveryMessage, Duration.ZERO);
    }

    /**
     * Creates a logger for a service that may fail only some requests, such as a Redis that is out of memory.
     *
     * @param recoveryDelay a success is ignored for this long after the same thread's last failure
     */
    public OutageLogger(Consumer<String> logger, String recoveryMessage, Duration recoveryDelay) {
        this(logger, recoveryMessage, recoveryDelay, System::nanoTime);
    }

    OutageLogger(Consumer<String> logger, String recoveryMessage, Duration recoveryDelay, LongSupplier nanoClock) {
        this.logger = logger;
        this.recoveryMessage = recoveryMessage;
        this.recoveryDelayNanos = recoveryDelay.toNanos();
        this.nanoClock = nanoClock;
    }

    /** Calls {@code operation} again after each {@link RetriableException}. Throws if the thread is interrupted. */
    public <T> T retryOperation(Supplier<T> operation) {
        while (true) {
            try {
                T result = operation.get();
                recordSuccess();
                return result;
            } catch (RetriableException failure) {
                recordFailure(failure.getMessage() + " Retrying.");
                Sleeps.sleep(RETRY_BACKOFF);
            }
        }
    }

    public synchronized void recordFailure(String message) {
        long nowNanos = nanoClock.getAsLong();
        if (lastFailureNanos.isEmpty() || nowNanos - lastWarningNanos >= REPEAT_INTERVAL_NANOS) {
            lastWarningNanos = nowNanos;
            logger.accept(message);
        }
        lastFailureNanos.put(Thread.currentThread(), nowNanos);
    }

    /** Logs the recovery message once every thread that failed has succeeded or terminated. */
    public synchronized void recordSuccess() {
        if (lastFailureNanos.isEmpty()) {
            return;
        }
        lastFailureNanos.entrySet().removeIf(failure -> isResolved(failure.getKey(), failure.getValue()));
        if (lastFailureNanos.isEmpty()) {
            logger.accept(recoveryMessage);
        }
    }

    private boolean isResolved(Thread thread, long failureNanos) {
        return !thread.isAlive()
                || (thread.equals(Thread.currentThread())
                        && nanoClock.getAsLong() - failureNanos >= recoveryDelayNanos);
    }
}
