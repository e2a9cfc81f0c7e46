package io.eventd.projector;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The consumer loop with a target that stores no offsets and relies on the consumer group's. */
class ProjectorTest {
    private static final String UNPARSABLE = "unparsable";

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
    void retriesFailedWritesInOrderAndResumesFromGroupOffsets() {
        Pipeline pipeline = createPipeline("retry");
        sendValues(pipeline, "a", "b", "c", "d", "e");
        ListTarget first = new ListTarget(pipeline.name(), 2);
        try (Projector _ = Projector.start(pipeline, first)) {
            waitUntilAsserted(() -> assertThat(first.values).containsExactly("a", "b", "c", "d", "e"));
        }
        assertThat(first.closed).isTrue();

        sendValues(pipeline, "f");
        ListTarget second = new ListTarget(pipeline.name(), 0);
        try (Projector _ = Projector.start(pipeline, second)) {
            waitUntilAsserted(() -> assertThat(second.values).containsExactly("f"));
        }
    }

    @Test
    void appliesPrecedingRecordsAndStopsOnUnparsableRecord() {
        Pipeline pipeline = createPipeline("fatal");
        sendValues(pipeline, "a", UNPARSABLE, "b");
        ListTarget target = new ListTarget(pipeline.name(), 0);
        try (Projector projector = Projector.start(pipeline, target)) {
            waitUntil(projector.termination()::isDone);
            assertThatThrownBy(projector.termination()::join)
                    .cause()
                    .isInstanceOf(FatalException.class)
                    .hasMessageContainingAll("offset 1 of fatal-metrics", "seek fatal-metrics-0 to 2");
        }
        assertThat(target.values).containsExactly("a");
    }

    private static Pipeline createPipeline(String name) {
        String yaml = """
                name: %s
                kafka: {bootstrap: "%s"}
                source: {topics: [events]}
                metrics: {m: {values: {n: count(*)}}}
                """.formatted(name, broker.getBootstrapServers());
        Pipeline pipeline = PipelineFile.parse(yaml, "test.yaml", Map.of());
        TopicAdmin.createOrUpdateTopics(pipeline);
        return pipeline;
    }

    private static void sendValues(Pipeline pipeline, String... values) {
        try (var producer = KafkaClientFactory.of(pipeline).createProducer()) {
            for (String value : values) {
                assertThat(producer.send(new ProducerRecord<>(pipeline.metricsTopic(), 0, null, value.getBytes(UTF_8))))
                        .succeedsWithin(Duration.ofMinutes(1));
            }
        }
    }

    /** Appends record values to a list, two per batch. The first {@code failureCount} writes fail. */
    private static final class ListTarget implements ProjectionTarget {
        final List<String> values = new CopyOnWriteArrayList<>();
        volatile boolean closed;
        private final String groupId;
        private final AtomicInteger remainingFailures;

        ListTarget(String groupId, int failureCount) {
            this.groupId = groupId;
            remainingFailures = new AtomicInteger(failureCount);
        }

        @Override
        public String description() {
            return "the test list";
        }

        @Override
        public String consumerGroupId() {
            return groupId;
        }

        @Override
        public void checkConnection() {}

        @Override
        public Optional<Map<TopicPartition, OffsetAndMetadata>> resolveStartOffsets(
                Map<TopicPartition, Long> deliveredOffsets, Consumer<?, ?> consumer) {
            return Optional.of(deliveredOffsets.entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, offset -> new OffsetAndMetadata(offset.getValue()))));
        }

        @Override
        public ProjectionBatch createBatch(boolean replay) {
            List<String> batchValues = new ArrayList<>();
            return new ProjectionBatch() {
                @Override
                public boolean add(ConsumerRecord<byte[], byte[]> record) {
                    String value = new String(record.value(), UTF_8);
                    return !value.equals(UNPARSABLE) && batchValues.add(value);
                }

                @Override
                public boolean isFull() {
                    return batchValues.size() == 2;
                }

                @Override
                public PendingWrite send(
                        Map<TopicPartition, OffsetAndMetadata> fromOffsets,
                        Map<TopicPartition, OffsetAndMetadata> toOffsets) {
                    return () -> write(batchValues);
                }
            };
        }

        private boolean write(List<String> batchValues) {
            if (!batchValues.isEmpty() && remainingFailures.getAndDecrement() > 0) {
                throw new TargetUnavailableException("injected failure", new IOException("injected failure"));
            }
            values.addAll(batchValues);
            return true;
        }

        @Override
        public String describeSeekRemedy(TopicPartition partition, long offset) {
            return "seek " + partition + " to " + offset;
        }

        @Override
        public String describeRebuildRemedy() {
            return "Delete the consumer group.";
        }

        @Override
        public void close() {
            closed = true;
        }
    }
}
