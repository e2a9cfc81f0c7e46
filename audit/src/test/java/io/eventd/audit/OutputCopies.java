package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.audit.report.AuditReport;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import io.eventd.redis.RedisProjector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Copies a pipeline's output topics with deliberate errors, and audits such a copy. */
final class OutputCopies {
    private OutputCopies() {}

    /** A mutable copy of an output record. */
    static final class OutputRecord {
        final String topic;
        int partition;
        final Map<String, String> headers;
        String json;
        private final byte[] key;
        private final long timestamp;

        OutputRecord(
                String topic, int partition, Map<String, String> headers, String json, byte[] key, long timestamp) {
            this.topic = topic;
            this.partition = partition;
            this.headers = new HashMap<>(headers);
            this.json = json;
            this.key = key;
            this.timestamp = timestamp;
        }

        OutputRecord copy() {
            return new OutputRecord(topic, partition, headers, json, key, timestamp);
        }

        OutputRecord replace(String text, String replacement) {
            if (!json.contains(text)) {
                throw new AssertionError(json + " lacks " + text);
            }
            json = json.replace(text, replacement);
            return this;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The audit that follows detects a failed send.
    static void copyWithCorruption(Pipeline original, Pipeline copy, Consumer<List<OutputRecord>> corruption) {
        TopicAdmin.createOrUpdateTopics(copy);
        List<OutputRecord> output = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(original))) {
            for (String topic : List.of("-metrics", "-totals", "-dead-letters", "-journal")) {
                reader.read(
                        reader.listPartitions(original.name() + topic), EndOffsetMode.LAST_STABLE_OFFSET, record -> {
                            Map<String, String> headers = new HashMap<>();
                            record.headers()
                                    .forEach(header -> headers.put(header.key(), new String(header.value(), UTF_8)));
                            output.add(new OutputRecord(
                                    topic,
                                    record.partition(),
                                    headers,
                                    new String(record.value(), UTF_8),
                                    record.key(),
                                    record.timestamp()));
                        });
            }
        }
        corruption.accept(output);
        try (var producer = KafkaClientFactory.of(copy).createProducer()) {
            for (OutputRecord next : output) {
                var record = new ProducerRecord<>(
                        copy.name() + next.topic, next.partition, next.timestamp, next.key, next.json.getBytes(UTF_8));
                next.headers.forEach((header, value) -> record.headers().add(header, value.getBytes(UTF_8)));
                producer.send(record);
            }
        }
    }

    static OutputRecord findLastRecord(List<OutputRecord> output, String... texts) {
        return output.stream()
                .filter(record -> List.of(texts).stream().allMatch(record.json::contains))
                .reduce((earlier, later) -> later)
                .orElseThrow();
    }

    static AuditReport auditWithProjector(Pipeline pipeline) {
        RedisProjector projector = RedisProjector.start(pipeline);
        try {
            return Auditor.audit(pipeline, AuditOptions.defaults().withTimeout(Duration.ofMinutes(2)));
        } finally {
            projector.close();
        }
    }

    static List<String> summarizeDiscrepancies(AuditReport report) {
        return report.discrepancies().stream()
                .map(discrepancy -> discrepancy.output() + " " + discrepancy.kind() + " " + discrepancy.subject())
                .toList();
    }
}
