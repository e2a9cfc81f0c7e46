package io.eventd.aggregator.launch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;

/** A uniquely named pipeline that counts events per minute, on a broker that all these tests share. */
final class PipelineFixture implements AutoCloseable {
    static final long BASE_TIME = 1_700_004_600_000L;
    private static final AtomicInteger NAME_COUNTER = new AtomicInteger();
    static final Path BROKER_DIRECTORY = createTempDirectory();
    static final KafkaBroker BROKER = KafkaBroker.start(BROKER_DIRECTORY, ServiceProfile.TEMPORARY);

    final Path dataDirectory = createTempDirectory();
    final String name = "p" + NAME_COUNTER.incrementAndGet();
    final String topic = name + "-in";
    final Admin admin;
    Pipeline pipeline;
    LocalAggregator aggregator;
    private final KafkaProducer<byte[], byte[]> producer;

    PipelineFixture(int partitionCount, String timeSettings) {
        configure(timeSettings, 2);
        TopicAdmin.createInputTopics(pipeline, partitionCount);
        producer = clients().createProducer();
        admin = clients().createAdmin();
    }

    void configure(String timeSettings, int parallelism) {
        configure(List.of(topic), timeSettings, parallelism);
    }

    void configure(List<String> topics, String timeSettings, int parallelism) {
        String yaml =
                """
                name: %s
                kafka: {bootstrap: "%s"}
                flink: {execution.checkpointing.interval: 100ms, parallelism.default: %d}
                source:
                  topics: [%s]
                  time: {field: t, %s}
                metrics:
                  m: {window: {size: 1m}, values: {n: count(*)}}
                """.formatted(name, BROKER.getBootstrapServers(), parallelism, String.join(", ", topics), timeSettings);
        pipeline = PipelineFile.parse(yaml, "test.yaml", Map.of());
    }

    static Path createTempDirectory() {
        try {
            return Files.createTempDirectory(Path.of("target"), "fixture");
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static String createEvent(int offsetSeconds) {
        return "{\"t\":" + (BASE_TIME + offsetSeconds * 1000L) + "}";
    }

    KafkaClientFactory clients() {
        return KafkaClientFactory.of(pipeline);
    }

    void start() {
        aggregator = LocalAggregator.start(pipeline, dataDirectory, InputMode.STREAM);
    }

    void stop() {
        if (aggregator != null) {
            aggregator.close();
            aggregator = null;
        }
    }

    void configureSource(String sourceSettings, String metric) {
        String yaml = """
                name: %s
                kafka: {bootstrap: "%s"}
                flink: {execution.checkpointing.interval: 100ms, parallelism.default: 1}
                source: {topics: [%s], %s}
                metrics: {m: %s}
                """.formatted(name, BROKER.getBootstrapServers(), topic, sourceSettings, metric);
        pipeline = PipelineFile.parse(yaml, "test.yaml", Map.of());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A record that is lost shows in the results.
    void sendBytes(int partition, byte[] value, Header... headers) {
        producer.send(new ProducerRecord<>(topic, partition, (byte[]) null, value, List.of(headers)));
    }

    void send(int partition, String... events) {
        for (String event : events) {
            sendBytes(partition, event.getBytes(UTF_8));
        }
        producer.flush();
    }

    CheckpointProgress awaitProgress(Predicate<CheckpointProgress> condition) {
        try (JournalReader journal = JournalReader.open(clients(), pipeline)) {
            return Waits.createWait()
                    .until(
                            () -> journal.poll().getCommittedProgress(),
                            progress -> progress != null && condition.test(progress));
        }
    }

    CheckpointProgress awaitRecordsRead(long recordCount) {
        return awaitProgress(progress -> progress.counters().recordsRead() >= recordCount);
    }

    /** Waits for the latest counts, keyed by window start in minutes after {@link #BASE_TIME}. */
    void awaitCounts(Map<Long, Long> expected) {
        Waits.waitUntilAsserted(() -> {
            Map<Long, Long> counts = new TreeMap<>();
            readResults().forEach(result -> counts.put((result.windowStart() - BASE_TIME) / 60_000, result.events()));
            assertThat(counts).isEqualTo(expected);
        });
    }

    /** Waits for the job to fail without restart, and returns the cause. */
    Throwable awaitFailure() {
        Waits.waitUntil(aggregator.termination()::isDone);
        return aggregator
                .termination()
                .handle((done, failure) -> ExceptionUtils.stripCompletionException(failure))
                .join();
    }

    List<MetricRecord> readResults() {
        return readResults(pipeline.metricsTopic());
    }

    List<MetricRecord> readResults(String topicName) {
        return readCommittedValues(topicName).stream().map(MetricRecord::parse).toList();
    }

    List<DeadLetter> readDeadLetters() {
        return readCommittedValues(pipeline.deadLettersTopic()).stream()
                .map(DeadLetter::parse)
                .toList();
    }

    private List<byte[]> readCommittedValues(String topicName) {
        List<byte[]> values = new ArrayList<>();
        try (TopicReader reader = TopicReader.open(clients())) {
            reader.read(
                    reader.listPartitions(topicName),
                    TopicReader.EndOffsetMode.LAST_STABLE_OFFSET,
                    record -> values.add(record.value()));
        }
        return values;
    }

    @Override
    public void close() {
        stop();
        producer.close();
        admin.close();
    }
}
