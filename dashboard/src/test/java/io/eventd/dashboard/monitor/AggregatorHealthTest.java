package io.eventd.dashboard.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AggregatorHealthTest {
    private static final Pipeline PIPELINE = PipelineFile.parse(
            "{name: shop, source: {topics: [events]}, metrics: {all: {values: {n: count(*)}}}}", "shop.yaml", Map.of());

    private final AggregatorHealth health = new AggregatorHealth(1000);

    @Test
    void failsFromJobFailureUntilLaterCheckpoint() {
        assertThat(health.findHealthFailure(createStatus(2000, 1000), 2500)).isEmpty();
        health.recordJobFailure(3000, "Cannot connect to broker-1.internal:9092");
        assertThat(health.findHealthFailure(createStatus(2000, 1000), 3000))
                .get()
                .asString()
                .contains("since the job or a checkpoint failed")
                .doesNotContain("broker-1");
        assertThat(health.findHealthFailure(createStatus(4000, 1000), 4500)).isEmpty();
    }

    @Test
    void followsCheckpointIntervalInAgeLimit() {
        assertThat(health.findHealthFailure(createStatus(2000, 1000), 63_000))
                .hasValue("No checkpoint has been committed for 61 s.");
        assertThat(health.findHealthFailure(createStatus(2000, 120_000), 300_000))
                .isEmpty();
        assertThat(health.findHealthFailure(createStatus(2000, 120_000), 363_000))
                .isPresent();
    }

    @Test
    void failsWhileInputTopicIsMissing() {
        assertThat(health.findHealthFailure(createStatus(2000, 1000, "refunds"), 2500))
                .hasValue("The input topic refunds does not exist.");
    }

    private static KafkaStatus createStatus(long committedAtMillis, long intervalMillis, String... missingTopics) {
        return new KafkaStatus(
                committedAtMillis,
                DefinitionHistory.createInitial(PIPELINE).currentEpoch(),
                new CheckpointProgress(
                        1,
                        committedAtMillis,
                        List.of(),
                        0,
                        Map.of(),
                        List.of(),
                        EventCounters.ZERO,
                        Map.of(),
                        List.of()),
                new CheckpointInterval(intervalMillis),
                0,
                List.of(),
                List.of(missingTopics),
                new ResultTopicOffsets(Map.of(), Map.of()),
                List.of());
    }
}
