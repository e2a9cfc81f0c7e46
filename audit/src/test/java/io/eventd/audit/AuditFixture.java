package io.eventd.audit;

import static io.eventd.audit.OutputCopies.findLastRecord;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.audit.OutputCopies.OutputRecord;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.testing.SharedServices;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A small pipeline that has run and stopped, and copies of its output that a test can corrupt. Users {@code a} to
 * {@code j} each have one event per hour for ten hours, six minutes apart; the last four events are malformed.
 */
final class AuditFixture {
    static final long T0 = 1_699_999_200_000L;
    static final long HOUR = Duration.ofHours(1).toMillis();
    static final int EVENT_COUNT = 104;
    static final String INPUT_TOPIC = "shop-in";
    static final Pipeline HEALTHY = runOnce();

    private AuditFixture() {}

    static Pipeline createPipeline(String name, String input) {
        return SharedServices.withSharedAddresses(
                PipelineFile.parse("""
                name: %s
                source:
                  topics: [%s]
                  time: {field: t, out-of-order: 5m}
                metrics:
                  hourly: {by: [u], window: {size: 1h}, values: {s: sum(x)}, keep: [windows, latest]}
                  rare: {by: [u], window: {size: 1h}, values: {n: count(*)}, having: n > 1}
                  all: {by: [u], values: {n: count(*)}}
                """.formatted(name, input), "shop.yaml", Map.of()));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The test waits until every event has been read.
    static void sendEvents(Pipeline pipeline) {
        String topic = PipelinePlan.of(pipeline).inputTopics().getFirst();
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            // The records' timestamps are older than the default retention.
            NewTopic unlimited = new NewTopic(topic, 1, (short) 1).configs(Map.of("retention.ms", "-1"));
            KafkaFutures.await(admin.createTopics(List.of(unlimited)).all());
        }
        try (var producer = KafkaClientFactory.of(pipeline).createProducer()) {
            for (int i = 0; i < EVENT_COUNT; i++) {
                long time = T0 + Math.min(i, 99) * (HOUR / 10);
                String json = i < 100
                        ? "{\"t\":" + time + ",\"u\":\"" + (char) ('a' + i % 10) + "\",\"x\":" + i + "}"
                        : "{oops";
                producer.send(new ProducerRecord<>(topic, 0, time, null, json.getBytes(UTF_8)));
            }
        }
    }

    private static Pipeline runOnce() {
        Pipeline pipeline = createPipeline("shop", INPUT_TOPIC);
        sendEvents(pipeline);
        try (InProcessPipeline running = new InProcessPipeline(pipeline, 1, RestoreOptions.NONE)) {
            running.awaitRecordsRead(EVENT_COUNT);
            // An audit waits for the projector.
            Auditor.audit(pipeline, AuditOptions.defaults());
        }
        return pipeline;
    }

    /**
     * Copies the healthy pipeline's topics to the pipeline {@code name}, after applying {@code corruption}. It has no
     * Redis keys yet.
     */
    static Pipeline copyWithCorruption(String name, Consumer<List<OutputRecord>> corruption) {
        Pipeline copy = createPipeline(name, INPUT_TOPIC);
        OutputCopies.copyWithCorruption(HEALTHY, copy, corruption);
        return copy;
    }

    static OutputRecord findHourlyResult(List<OutputRecord> output, int hour, String user) {
        return findLastRecord(
                output, "\"hourly\"", "\"windowStart\":" + (T0 + hour * HOUR), "\"dimensionValue\":\"" + user + '"');
    }
}
