package io.eventd.aggregator.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.status.KafkaStatusReader;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CheckpointIntervalStatusTest {
    @Test
    void reportsIntervalOfRunningJobInsteadOfOutdatedFile() {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 0s")) {
            Pipeline outdated = fixture.pipeline.withFlink(Map.of("execution.checkpointing.interval", "5min"));
            try (KafkaStatusReader reader = KafkaStatusReader.open(outdated)) {
                assertThat(reader.readStatus().checkpointInterval().millis()).isEqualTo(300_000);
                fixture.start();
                fixture.awaitProgress(progress -> true);
                assertThat(reader.readStatus().checkpointInterval().millis()).isEqualTo(100);
            }
        }
    }
}
