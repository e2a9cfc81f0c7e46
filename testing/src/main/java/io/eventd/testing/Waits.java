package io.eventd.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Awaitility with the timeout and poll interval that suit real servers on a busy machine. */
public final class Waits {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

    private Waits() {}

    public static void waitUntil(Callable<Boolean> condition) {
        createWait().until(condition);
    }

    public static void waitUntilAsserted(ThrowingRunnable assertion) {
        createWait().untilAsserted(assertion);
    }

    /**
     * Returns the default settings, for a wait that needs more of them, such as {@code during} or
     * {@code ignoreExceptions}. Conditions run on the calling thread, because Kafka consumers are not thread-safe.
     */
    public static ConditionFactory createWait() {
        return Awaitility.await()
                .atMost(DEFAULT_TIMEOUT)
                .pollInterval(POLL_INTERVAL)
                .pollInSameThread();
    }
}
