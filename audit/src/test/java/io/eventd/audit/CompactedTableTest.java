package io.eventd.audit;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summarizingInt;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import io.eventd.redis.client.ResultReader;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.TopicConfig;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A table whose topic the broker's log cleaner has compacted, so that it has gaps in its offsets, and tombstones. */
@Tag("slow")
class CompactedTableTest {
    private static final String TOPIC = "stock.items";
    private static final int KEY_COUNT = 60;
    private static final int GROUP_COUNT = 4;
    private static final int BATCH_COUNT = 10;
    private static final int BATCH_SIZE = 100;

    private final Pipeline pipeline =
            SharedServices.withSharedAddresses(PipelineFile.parse("""
            name: stock
            source: {topics: [stock.items], key: [id]}
            metrics:
              items: {by: [category], values: {n: count(*), total: sum(quantity), largest: max(quantity)}}
            """, "stock.yaml", Map.of()));

    private final KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
    private final Random random = new Random(1);
    private final Map<String, Item> expectedItems = new HashMap<>();
    private long timestamp = System.currentTimeMillis() - Duration.ofHours(1).toMillis();

    private record Item(String category, int quantity) {}

    @Test
    void aggregatesCurrentRowsWhenStartAndRestoredOffsetsAreInGaps() {
        createTopic();
        sendChanges();
        waitForCompaction();
        try (InProcessPipeline _ = new InProcessPipeline(pipeline, 2, RestoreOptions.NONE)) {
            assertResultsEqualTable();
            sendChanges();
            assertResultsEqualTable();
        }

        sendChanges();
        waitForCompaction();

        try (InProcessPipeline _ = new InProcessPipeline(pipeline, 1, RestoreOptions.NONE)) {
            assertResultsEqualTable();
            AuditReport report = Auditor.audit(pipeline, AuditOptions.defaults());
            assertThat(report.discrepancies()).isEmpty();
            assertThat(report.getVerifiedCount(CheckedOutput.RESULTS)).isEqualTo(GROUP_COUNT);
        }
    }

    private void createTopic() {
        NewTopic topic = new NewTopic(TOPIC, 2, (short) 1)
                .configs(Map.of(
                        TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT,
                        TopicConfig.SEGMENT_MS_CONFIG, "100",
                        TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0"));
        try (Admin admin = clients.createAdmin()) {
            assertThat(admin.createTopics(List.of(topic)).all()).succeedsWithin(Waits.DEFAULT_TIMEOUT);
        }
    }

    /** The timestamps of two batches differ by more than {@code segment.ms}, so each batch starts a segment. */
    @SuppressWarnings("FutureReturnValueIgnored") // A record that is lost shows in the results.
    private void sendChanges() {
        try (KafkaProducer<byte[], byte[]> producer = clients.createProducer()) {
            for (int batch = 0; batch < BATCH_COUNT; batch++) {
                timestamp += 1000;
                for (int count = 0; count < BATCH_SIZE; count++) {
                    producer.send(createRandomChange());
                }
                producer.flush();
            }
        }
    }

    private ProducerRecord<byte[], byte[]> createRandomChange() {
        String key = "item" + random.nextInt(KEY_COUNT);
        byte[] value = null;
        if (random.nextInt(4) == 0) {
            expectedItems.remove(key);
        } else {
            Item item = new Item("c" + random.nextInt(GROUP_COUNT), random.nextInt(1000));
            expectedItems.put(key, item);
            value = "{\"id\":\"%s\",\"category\":\"%s\",\"quantity\":%d}"
                    .formatted(key, item.category(), item.quantity())
                    .getBytes(UTF_8);
        }
        return new ProducerRecord<>(TOPIC, null, timestamp, key.getBytes(UTF_8), value);
    }

    /** The cleaner keeps one record for each key, and the active segments. */
    private void waitForCompaction() {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(clients)) {
            waitUntil(() -> {
                records.clear();
                reader.read(reader.listPartitions(TOPIC), TopicReader.EndOffsetMode.LAST_STABLE_OFFSET, records::add);
                return records.size() <= KEY_COUNT + BATCH_SIZE;
            });
        }
        assertThat(records).anyMatch(record -> record.value() == null);
    }

    private void assertResultsEqualTable() {
        Map<String, String> expectedPayloads = expectedItems.values().stream()
                .collect(groupingBy(
                        Item::category,
                        collectingAndThen(
                                summarizingInt(Item::quantity),
                                group -> "{\"n\":%d,\"total\":%d,\"largest\":%d}"
                                        .formatted(group.getCount(), group.getSum(), group.getMax()))));
        try (ResultReader reader = ResultReader.open(pipeline)) {
            waitUntilAsserted(() -> {
                Map<String, String> payloads = new HashMap<>();
                reader.forEachResult("items", result -> payloads.put(result.dimensionValue(), result.payload()));
                assertThat(payloads).isEqualTo(expectedPayloads);
            });
        }
    }
}
