package io.eventd.dashboard.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.FatalException;
import io.eventd.core.result.DeadLetter;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ResolutionCheckTest {
    @Test
    void reportsUnknownWithCauseAndDoesNotRetryAfterFailure() {
        DeadLetter deadLetter = DeadLetter.parse("""
                {"reason":"late","detail":"","metrics":["m"],"topic":"in","partition":0,"offset":3,"timestamp":-1}""".getBytes(UTF_8));
        AtomicInteger readCount = new AtomicInteger();
        ResolutionCheck check = new ResolutionCheck(() -> {
            readCount.incrementAndGet();
            throw new FatalException("The plugin is missing.");
        });

        assertThat(check.checkResolved(deadLetter)).isNull();
        assertThat(check.checkResolved(deadLetter)).isNull();
        assertThat(check.getWarning()).endsWith("The plugin is missing.");
        assertThat(readCount).hasValue(1);
    }
}
