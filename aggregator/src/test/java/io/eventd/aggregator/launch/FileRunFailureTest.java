package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.EventdException;
import io.eventd.core.config.KafkaSettings;
import io.eventd.engine.InputMode;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FileRunFailureTest {
    @Test
    void failsWithMessageIfEveryRestartFails() {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s")) {
            fixture.send(0, createEvent(10));
            // The broker rejects this timeout, which is above its transaction.max.timeout.ms.
            KafkaSettings settings = new KafkaSettings(
                    fixture.pipeline.kafka().bootstrap(), Map.of("transaction.timeout.ms", "2000000000"));
            fixture.aggregator =
                    LocalAggregator.start(fixture.pipeline.withKafka(settings), fixture.dataDirectory, InputMode.FILES);
            assertThat(fixture.awaitFailure())
                    .isInstanceOf(EventdException.class)
                    .hasMessageContaining("transaction.max.timeout.ms");
        }
    }
}
