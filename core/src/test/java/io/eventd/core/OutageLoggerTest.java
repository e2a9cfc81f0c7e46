package io.eventd.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class OutageLoggerTest {
    private final List<String> messages = new ArrayList<>();
    private final AtomicLong nowNanos = new AtomicLong();
    private final OutageLogger logger =
            new OutageLogger(messages::add, "recovered", Duration.ofSeconds(2), nowNanos::get);

    @Test
    void logsNothingWithoutFailure() {
        logger.recordSuccess();
        assertThat(messages).isEmpty();
    }

    @Test
    void repeatsWarningEvery30Seconds() {
        logger.recordFailure("first");
        advanceSeconds(29);
        logger.recordFailure("second");
        advanceSeconds(1);
        logger.recordFailure("third");
        assertThat(messages).containsExactly("first", "third");
    }

    @Test
    void logsRecoveryOnceAfterRecoveryDelayAndThenNextOutageImmediately() {
        logger.recordFailure("first");
        advanceSeconds(1);
        logger.recordSuccess();
        assertThat(messages).containsExactly("first");
        advanceSeconds(1);
        logger.recordSuccess();
        logger.recordSuccess();
        logger.recordFailure("second");
        assertThat(messages).containsExactly("first", "recovered", "second");
    }

    @Test
    void ignoresSuccessOfAnotherThread() throws InterruptedException {
        logger.recordFailure("failed");
        advanceSeconds(5);
        Thread.ofPlatform().start(logger::recordSuccess).join();
        assertThat(messages).containsExactly("failed");
    }

    @Test
    void logsRecoveryIfFailedThreadHasTerminated() throws InterruptedException {
        Thread.ofPlatform().start(() -> logger.recordFailure("failed")).join();
        logger.recordSuccess();
        assertThat(messages).containsExactly("failed", "recovered");
    }

    @Test
    void retriesOperationAfterRetriableFailure() {
        String result = new OutageLogger(messages::add, "recovered").retryOperation(() -> {
            if (messages.isEmpty()) {
                throw new RetriableException("Unreachable.");
            }
            return "result";
        });

        assertThat(result).isEqualTo("result");
        assertThat(messages).containsExactly("Unreachable. Retrying.", "recovered");
    }

    private void advanceSeconds(long seconds) {
        nowNanos.addAndGet(Duration.ofSeconds(seconds).toNanos());
    }
}
