package io.eventd.kafka;

import static io.eventd.kafka.JournalStateTest.createProgress;
import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.KafkaSettings;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plugin.Model;
import io.eventd.core.repair.Repair;
import io.eventd.core.stored.JournalCodec;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BrokerTest {
    private static KafkaBroker broker;

    @BeforeAll
    static void startBroker(@TempDir Path directory) {
        broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @Test
    void samplesNewestRecordsAtTheByteLimit() {
        Pipeline pipeline = createPipeline("sample", "5m");
        TopicAdmin.createInputTopics(pipeline, List.of("large-records"), 1);
        try (KafkaProducer<byte[], byte[]> producer =
                KafkaClientFactory.of(pipeline).createProducer()) {
            for (int count = 0; count < 40; count++) {
                KafkaFutures.await(producer.send(new ProducerRecord<>("large-records", new byte[512 << 10])));
            }
        }
        try (TopicSampler sampler = new TopicSampler(pipeline, Duration.ofSeconds(30))) {
            assertThat(sampler.readRecentRecords("large-records").orElseThrow())
                    .map(ConsumerRecord::offset)
                    .isEqualTo(LongStream.range(8, 40).boxed().toList());
        }
    }

    @Test
    void findsCompactedTopics() {
        KafkaClientFactory clients = KafkaClientFactory.of(createPipeline("policies", "5m"));
        Map<String, String> policies = Map.of("deleting", "delete", "compacting", "compact", "both", "delete,compact");
        try (Admin admin = clients.createAdmin()) {
            policies.forEach((topic, policy) -> KafkaFutures.await(admin.createTopics(
                            List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("cleanup.policy", policy))))
                    .all()));
        }
        waitUntilAsserted(() -> assertThat(CleanupPolicy.findCompactedTopics(
                        clients, List.of("deleting", "compacting", "both", "missing")))
                .containsExactlyInAnyOrder("compacting", "both"));
    }

    @Test
    void appliesRequiredTopicConfigAndNeverLowersRetention() {
        Pipeline pipeline = createPipeline("needs", "5m");
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            KafkaFutures.await(admin.createTopics(List.of(new NewTopic("needs-journal", 1, (short) 1)))
                    .all());
            TopicAdmin.createOrUpdateTopics(pipeline);
            awaitTopicConfig(
                    admin, "needs-metrics", "retention.ms", Duration.ofDays(7).toMillis());
            awaitTopicConfig(admin, "needs-totals", "cleanup.policy", "compact");
            awaitTopicConfig(admin, "needs-journal", "cleanup.policy", "compact");
            assertThat(TopicAdmin.listPartitions(TopicAdmin.describeTopics(admin, List.of("needs-journal"))
                            .values()))
                    .hasSize(2);

            TopicAdmin.createOrUpdateTopics(createPipeline("needs", "30d"));
            awaitTopicConfig(
                    admin, "needs-metrics", "retention.ms", Duration.ofDays(30).toMillis());
            TopicAdmin.createOrUpdateTopics(createPipeline("needs", "never"));
            awaitTopicConfig(admin, "needs-metrics", "retention.ms", -1);
            TopicAdmin.createOrUpdateTopics(pipeline);
            awaitTopicConfig(admin, "needs-metrics", "retention.ms", -1);
        }
    }

    @Test
    void storesModelsInChunksByDigest() {
        Pipeline pipeline = createPipeline("chunks", "5m");
        List<byte[]> files = List.of(new byte[1], new byte[1 << 20], new byte[(1 << 20) + 1]);
        assertThatThrownBy(() -> ModelTopic.readFile(pipeline, "absent")).hasMessageContaining("lacks the model");

        Random random = new Random(1);
        files.forEach(random::nextBytes);
        files.forEach(file -> ModelTopic.writeFile(pipeline, Model.computeDigest(file), file));
        assertThat(files)
                .allMatch(file -> Arrays.equals(ModelTopic.readFile(pipeline, Model.computeDigest(file)), file));
    }

    @Test
    void readsTheRepairsBeforeAnOffset() {
        Pipeline pipeline = createPipeline("revisions", "5m");
        assertThat(RepairTopic.fetchEndOffset(pipeline)).isZero();
        Repair first = new Repair("in", 0, 7, 0, 1, new Repair.Correction("YQ==", false, null, null, Map.of()));
        Repair second = new Repair("in", 0, 7, 0, 2, new Repair.Correction("Yg==", false, null, null, Map.of()));
        RepairTopic.writeRepairs(pipeline, List.of(first, second));

        assertThat(RepairTopic.readRepairs(pipeline, 1).find("in", 0, 7, 0)).contains(first);
        assertThat(RepairTopic.readRepairs(pipeline, 2).find("in", 0, 7, 0)).contains(second);
        assertThatThrownBy(() -> RepairTopic.readRepairs(pipeline, 3)).hasMessageContaining("ends before offset 3");
    }

    @Test
    void journalReadsOnlyCommittedEntriesAndWaitsAtHighWatermark() {
        Pipeline pipeline = createPipeline("committed", "5m");
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        var properties = clients.createProducerProperties();
        properties.put("transactional.id", "committed");
        try (JournalReader journal = JournalReader.open(clients, pipeline);
                var producer = clients.createProducer(properties)) {
            assertThat(journal.poll().isEmpty()).as("a missing topic").isTrue();
            TopicAdmin.createOrUpdateTopics(pipeline);
            producer.initTransactions();

            writeInTransaction(producer, pipeline, createProgress(1), new CommitMarker(1, 1, 0, 119));
            producer.commitTransaction();
            writeInTransaction(producer, pipeline, createProgress(2), new CommitMarker(2, 2, 0, 119));
            producer.abortTransaction();
            writeInTransaction(producer, pipeline, createProgress(3), new CommitMarker(3, 3, 0, 119));
            assertThat(journal.poll().getCommittedProgress()).isEqualTo(createProgress(1));

            var highWatermarkRead =
                    CompletableFuture.supplyAsync(() -> JournalReader.readToHighWatermark(clients, pipeline));
            createWait().during(Duration.ofSeconds(1)).until(() -> !highWatermarkRead.isDone());
            producer.commitTransaction();
            assertThat(highWatermarkRead.join().getCommittedProgress()).isEqualTo(createProgress(3));
            assertThat(journal.poll().getCommittedProgress()).isEqualTo(createProgress(3));
        }
    }

    @Test
    void compactedJournalReadFindsLastMarkersAfterRescaling() {
        Pipeline pipeline = createPipeline("compacted", "5m");
        TopicAdmin.createOrUpdateTopics(pipeline);
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        var properties = clients.createProducerProperties();
        properties.put("transactional.id", "compacted");
        CommitMarker wholeRangeMarker = new CommitMarker(2, 2, 0, 119);
        CommitMarker firstHalfMarker = new CommitMarker(3, 3, 0, 59);
        try (var producer = clients.createProducer(properties)) {
            producer.initTransactions();
            for (CommitMarker marker : List.of(new CommitMarker(1, 1, 0, 59), wholeRangeMarker, firstHalfMarker)) {
                writeInTransaction(producer, pipeline, createProgress(marker.checkpointId()), marker);
                producer.commitTransaction();
            }
            writeInTransaction(producer, pipeline, createProgress(4), new CommitMarker(4, 4, 0, 119));
            producer.flush();
            producer.abortTransaction();
        }

        JournalState state = JournalReader.readCompactedToHighWatermark(clients, pipeline);

        assertThat(state.getCommitMarker(59)).isEqualTo(firstHalfMarker);
        assertThat(state.getCommitMarker(60)).isEqualTo(wholeRangeMarker);
        assertThat(state.getLatestProgress()).isEqualTo(createProgress(3));
    }

    @Test
    void topicReaderReadsRequestedOffsetRangesRepeatedly() {
        Pipeline pipeline = createPipeline("range", "5m");
        TopicAdmin.createInputTopics(pipeline, 2);
        try (var producer = KafkaClientFactory.of(pipeline).createProducer()) {
            for (int i = 0; i < 10; i++) {
                send(producer, new ProducerRecord<>("range-events", i % 2, null, new byte[] {(byte) i}));
            }
        }
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            List<TopicPartition> partitions = reader.listPartitions("range-events");
            List<Integer> read = new ArrayList<>();
            reader.read(
                    Map.of(partitions.get(1), 1L),
                    Map.of(partitions.get(1), 3L),
                    record -> read.add((int) record.value()[0]));
            assertThat(read).containsExactly(3, 5);

            read.clear();
            reader.read(partitions, EndOffsetMode.HIGH_WATERMARK, record -> read.add((int) record.value()[0]));
            assertThat(read).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
        }
    }

    @Test
    void reportsInvalidJaasConfigWithoutPassword() {
        Map<String, String> login = Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required password=my hunter2;");
        KafkaClientFactory clients = KafkaClientFactory.of(
                createPipeline("login", "5m").withKafka(new KafkaSettings(broker.getBootstrapServers(), login)));
        assertThatThrownBy(clients::requireBroker)
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("sasl.jaas.config")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    private static void writeInTransaction(
            KafkaProducer<byte[], byte[]> producer, Pipeline pipeline, JournalEntry... entries) {
        producer.beginTransaction();
        for (JournalEntry entry : entries) {
            send(
                    producer,
                    new ProducerRecord<>(
                            pipeline.journalTopic(),
                            entry.journalPartition(),
                            entry.key().getBytes(UTF_8),
                            JournalCodec.encode(entry)));
        }
    }

    private static void send(KafkaProducer<byte[], byte[]> producer, ProducerRecord<byte[], byte[]> record) {
        assertThat(producer.send(record)).succeedsWithin(Duration.ofMinutes(1));
    }

    private static void awaitTopicConfig(Admin admin, String topic, String name, Object value) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        waitUntilAsserted(() -> assertThat(KafkaFutures.await(
                                admin.describeConfigs(List.of(resource)).all())
                        .get(resource)
                        .get(name)
                        .value())
                .isEqualTo(value.toString()));
    }

    private static Pipeline createPipeline(String name, String ttl) {
        String yaml = """
                name: %1$s
                kafka: {bootstrap: "%2$s"}
                source: {topics: [%1$s-events]}
                metrics:
                  m: {window: {size: 1m}, ttl: %3$s, values: {n: count(*)}}
                """.formatted(name, broker.getBootstrapServers(), ttl);
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }
}
