package io.eventd.chaos.upgrade;

import static io.eventd.testing.Waits.createWait;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/** Writes a fixture's Kafka records at their original offsets and timestamps, and reads what a job adds. */
final class FixtureTopics {
    /** The records are years old, and the broker would otherwise delete or compact them during a test. */
    private static final Map<String, String> UNLIMITED_RETENTION =
            Map.of("retention.ms", "-1", "min.compaction.lag.ms", Long.toString(Long.MAX_VALUE / 2));

    private final Pipeline pipeline;
    private final KafkaClientFactory clients;

    record Topic(String name, String id, int partitions) {}

    /** Each character of {@code key}, {@code value} and a header's value is one byte. */
    record KafkaRecord(
            String topic,
            int partition,
            long offset,
            long timestamp,
            Map<String, String> headers,
            String key,
            String value) {

        static KafkaRecord of(ConsumerRecord<byte[], byte[]> record) {
            Map<String, String> headers = new LinkedHashMap<>();
            record.headers().forEach(header -> headers.put(header.key(), toText(header.value())));
            return new KafkaRecord(
                    record.topic(),
                    record.partition(),
                    record.offset(),
                    record.timestamp(),
                    headers,
                    toText(record.key()),
                    toText(record.value()));
        }

        ProducerRecord<byte[], byte[]> toProducerRecord() {
            var record = new ProducerRecord<>(topic, partition, timestamp, toBytes(key), toBytes(value));
            headers.forEach((name, text) -> record.headers().add(name, toBytes(text)));
            return record;
        }

        TopicPartition topicPartition() {
            return new TopicPartition(topic, partition);
        }
    }

    FixtureTopics(Pipeline pipeline) {
        this.pipeline = pipeline;
        clients = KafkaClientFactory.of(pipeline);
    }

    /** Replaces {@code topics} with empty ones, and returns the new id for each id in the fixture. */
    Map<String, String> recreate(List<Topic> topics) {
        Map<String, String> ids = new HashMap<>();
        try (Admin admin = clients.createAdmin()) {
            List<String> existing = topics.stream()
                    .map(Topic::name)
                    .filter(KafkaFutures.await(admin.listTopics().names())::contains)
                    .toList();
            KafkaFutures.await(admin.deleteTopics(existing).all());
            for (Topic topic : topics) {
                NewTopic newTopic =
                        new NewTopic(topic.name(), topic.partitions(), (short) 1).configs(UNLIMITED_RETENTION);
                Uuid id =
                        KafkaFutures.await(admin.createTopics(List.of(newTopic)).topicId(topic.name()));
                ids.put(topic.id(), id.toString());
            }
            // The broker applies the controller's changes asynchronously.
            List<String> names = topics.stream().map(Topic::name).toList();
            createWait()
                    .ignoreExceptions()
                    .untilAsserted(() -> assertThat(
                                    TopicAdmin.describeTopics(admin, names).values())
                            .map(description -> description.topicId().toString())
                            .containsExactlyInAnyOrderElementsOf(ids.values()));
        }
        TopicAdmin.createOrUpdateTopics(pipeline);
        return ids;
    }

    /** Appends {@code records}, and asserts that each gets its original offset, which the state and Redis refer to. */
    void append(List<KafkaRecord> records) {
        List<KafkaRecord> input = records.stream().filter(this::isInput).toList();
        try (KafkaProducer<byte[], byte[]> producer = clients.createProducer()) {
            sendAll(producer, input);
        }
        if (input.size() == records.size()) {
            return;
        }
        Properties properties = clients.createProducerProperties();
        properties.put("transactional.id", "fixture-loader");
        try (KafkaProducer<byte[], byte[]> producer = clients.createProducer(properties)) {
            producer.initTransactions();
            for (List<KafkaRecord> transaction : splitIntoTransactions(records)) {
                producer.beginTransaction();
                sendAll(producer, transaction);
                producer.commitTransaction();
            }
        }
    }

    /** Returns the committed results and dead letters, in offset order for each partition. */
    List<KafkaRecord> readOutput() {
        List<KafkaRecord> records = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(clients)) {
            List<TopicPartition> partitions = Stream.of(
                            pipeline.metricsTopic(), pipeline.totalsTopic(), pipeline.deadLettersTopic())
                    .flatMap(topic -> reader.listPartitions(topic).stream())
                    .toList();
            reader.read(
                    partitions,
                    TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> records.add(KafkaRecord.of(record)));
        }
        return records;
    }

    /**
     * Each gap in a partition's offsets was a commit marker, so a new transaction starts there. Nothing refers to the
     * journal's offsets, so it is written in the last transaction, after the output that it confirms.
     */
    private List<List<KafkaRecord>> splitIntoTransactions(List<KafkaRecord> records) {
        TreeMap<Integer, List<KafkaRecord>> transactions = new TreeMap<>();
        Map<TopicPartition, Integer> transactionIndexes = new HashMap<>();
        Map<TopicPartition, Long> nextOffsets = new HashMap<>();
        for (KafkaRecord record : records) {
            if (!isInput(record) && !isJournal(record)) {
                Long nextOffset = nextOffsets.put(record.topicPartition(), record.offset() + 1);
                int gapCount = nextOffset != null && nextOffset < record.offset() ? 1 : 0;
                int index = transactionIndexes.merge(record.topicPartition(), gapCount, Integer::sum);
                transactions.computeIfAbsent(index, _ -> new ArrayList<>()).add(record);
            }
        }
        records.stream()
                .filter(this::isJournal)
                .forEach(transactions.lastEntry().getValue()::add);
        return List.copyOf(transactions.values());
    }

    private void sendAll(KafkaProducer<byte[], byte[]> producer, List<KafkaRecord> records) {
        Map<KafkaRecord, Future<RecordMetadata>> acknowledgements = new HashMap<>();
        records.forEach(record -> acknowledgements.put(record, producer.send(record.toProducerRecord())));
        producer.flush();
        acknowledgements.forEach((record, metadata) -> {
            if (!isJournal(record)) {
                assertThat(metadata.resultNow().offset()).as("%s", record).isEqualTo(record.offset());
            }
        });
    }

    private boolean isInput(KafkaRecord record) {
        return !pipeline.outputTopics().contains(record.topic());
    }

    private boolean isJournal(KafkaRecord record) {
        return record.topic().equals(pipeline.journalTopic());
    }

    private static String toText(byte[] bytes) {
        return bytes == null ? null : new String(bytes, ISO_8859_1);
    }

    private static byte[] toBytes(String text) {
        return text == null ? null : text.getBytes(ISO_8859_1);
    }
}
