package io.eventd.projector.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackoffTest {
    private long nowMillis;
    private final Backoff backoff = new Backoff(() -> nowMillis * 1_000_000);

    @Test
    void doublesUpToALimitUntilThereIsProgress() {
        assertThat(Stream.generate(() -> measureDelayMillis(Duration.ZERO)).limit(8))
                .containsExactly(250L, 500L, 1000L, 2000L, 4000L, 8000L, 15_000L, 15_000L);
        assertThat(measureDelayMillis(Duration.ofMinutes(1))).isEqualTo(60_000);

        backoff.recordProgress();
        assertThat(measureDelayMillis(Duration.ZERO)).isEqualTo(250);
    }

    @Test
    void addsItsDelayToThatOfThePrecedingBackoff() {
        Backoff following = new Backoff(() -> nowMillis * 1_000_000);
        backoff.recordFailure(Duration.ofMinutes(1));

        following.recordFailureAfter(backoff);
        assertThat(Duration.ofNanos(following.getNextAttemptNanos())).hasMillis(60_250);
        following.recordFailureAfter(backoff);
        assertThat(Duration.ofNanos(following.getNextAttemptNanos())).hasMillis(60_500);
    }

    private long measureDelayMillis(Duration retryAfter) {
        long startMillis = nowMillis;
        backoff.recordFailure(retryAfter);
        while (backoff.isWaiting()) {
            nowMillis++;
        }
        return nowMillis - startMillis;
    }
}
