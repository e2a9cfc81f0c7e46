package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.testing.SharedServices;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A backlog closes more windows of one metric than a checkpoint may publish, under the default bounds. */
@Tag("slow")
class HeavyMetricTest {
    private static final int GROUP_COUNT = 750;
    private static final int EVENT_COUNT = GROUP_COUNT + 20;

    @Test
    void lagsAloneAndCatchesUpAfterRescaling() {
        Pipeline pipeline = SharedServices.withSharedAddresses(PipelineFile.parse("""
                name: heavy
                source:
                  topics: [heavy-in]
                  time: {field: t, out-of-order: 1h}
                metrics:
                  daily: {by: [u], window: {size: 24h, slide: 1m}, emit: live, keep: [latest], values: {n: count(*)}}
                  light: {window: {size: 1m}, values: {n: count(*)}}
                """, "heavy.yaml", Map.of()));
        sendEvents(pipeline);

        try (InProcessPipeline running = new InProcessPipeline(pipeline, 1, RestoreOptions.NONE)) {
            running.awaitCheckpoint(
                    progress -> progress.laggingMetrics().keySet().equals(Set.of("daily")));
        }
        try (InProcessPipeline running = new InProcessPipeline(pipeline, 2, RestoreOptions.NONE)) {
            running.awaitCheckpoint(progress -> progress.counters().recordsRead() == EVENT_COUNT
                    && progress.laggingMetrics().isEmpty());
            AuditReport report = Auditor.audit(pipeline, AuditOptions.defaults().withTimeout(Duration.ofMinutes(2)));

            assertThat(report.discrepancies()).isEmpty();
            assertThat(report.unverifiableCounts()).isEmpty();
        }
    }

    /** One event for each group, and then enough events two days later to move the stream time. */
    @SuppressWarnings("FutureReturnValueIgnored") // The test waits until every event has been read.
    private static void sendEvents(Pipeline pipeline) {
        TopicAdmin.createInputTopics(pipeline, 1);
        try (var producer = KafkaClientFactory.of(pipeline).createProducer()) {
            for (int index = 0; index < EVENT_COUNT; index++) {
                long time = AuditFixture.T0 + (index < GROUP_COUNT ? 0 : 48 * AuditFixture.HOUR);
                String json = "{\"t\":" + time + ",\"u\":" + index + "}";
                producer.send(new ProducerRecord<>("heavy-in", json.getBytes(UTF_8)));
            }
        }
    }
}
