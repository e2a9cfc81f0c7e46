package io.eventd.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PollingTest {
    private static final Duration LONG_TIMEOUT = Duration.ofMillis(Long.MAX_VALUE);

    private final AtomicInteger attempts = new AtomicInteger();

    @Test
    void returnsFirstPresentResult() {
        assertThat(Polling.waitFor(
                        LONG_TIMEOUT,
                        Duration.ZERO,
                        () -> Optional.of(attempts.incrementAndGet()).filter(attempt -> attempt >= 3)))
                .contains(3);
    }

    @Test
    void evaluatesConditionOnceWithZeroTimeout() {
        assertThat(Polling.waitUntil(Duration.ZERO, () -> attempts.incrementAndGet() > 1))
                .isFalse();
        assertThat(attempts).hasValue(1);
        assertThat(Polling.waitUntil(Duration.ZERO, () -> true)).isTrue();
    }

    @Test
    void returnsFalseOnlyAfterTimeout() {
        Duration timeout = Duration.ofMillis(20);
        long startNanos = System.nanoTime();
        assertThat(Polling.waitUntil(timeout, Duration.ofMillis(1), () -> false))
                .isFalse();
        assertThat(System.nanoTime() - startNanos).isGreaterThanOrEqualTo(timeout.toNanos());
    }

    @Test
    void throwsCancellationAndKeepsInterruptFlagWhenInterrupted() {
        Thread.currentThread().interrupt();
        try {
            assertThatThrownBy(() -> Polling.waitUntil(LONG_TIMEOUT, () -> false))
                    .isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
