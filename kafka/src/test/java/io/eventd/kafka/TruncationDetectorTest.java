package io.eventd.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.testing.LogSegment;
import io.eventd.testing.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One broker is killed, and restarts without the records of the topic "lost" from offset 50. */
class TruncationDetectorTest {
    private static final TopicPartition LOST = new TopicPartition("lost", 0);
    private static final TopicPartition INTACT = new TopicPartition("intact", 0);
    private static final int MAX_POLL_RECORDS = 10;

    @Test
    void detectsReusedOffsetsAfterRestartOfSingleBroker(@TempDir Path directory) {
        try (KafkaBroker broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY)) {
            Pipeline pipeline = PipelineFile.parse(
                    "{name: p, kafka: {bootstrap: '%s'}, source: {topics: [lost, intact]}, metrics: {m: {values: {n: count(*)}}}}"
                            .formatted(broker.getBootstrapServers()),
                    "p.yaml",
                    Map.of());
            KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
            TopicAdmin.createInputTopics(pipeline, 1);
            sendRecords(clients, 50);
            LogSegment segment = LogSegment.capture(directory, LOST.topic());
            sendRecords(clients, 50);

            try (Reader caughtUp = new Reader(clients, LOST, 0);
                    Reader buffering = new Reader(clients, LOST, 0);
                    Reader intact = new Reader(clients, INTACT, 0)) {
                caughtUp.readUntil(100);
                buffering.readUntil(MAX_POLL_RECORDS);
                intact.readUntil(100);
                broker.kill();
                segment.truncate();
                broker.restart();
                sendRecords(clients, 80);

                // The consumer validates its position, 10, with the new leader, and keeps the lost records buffered.
                buffering.consumer.pause(List.of(LOST));
                buffering.consumer.endOffsets(List.of(LOST));
                buffering.consumer.poll(Duration.ZERO);
                buffering.consumer.position(LOST);
                buffering.consumer.resume(List.of(LOST));

                caughtUp.assertDetectsTruncation();
                buffering.assertDetectsTruncation();
                intact.readUntil(180);
                assertThat(intact.records)
                        .extracting(ConsumerRecord::offset)
                        .hasSize(180)
                        .doesNotHaveDuplicates();
                assertThat(intact.records.getLast().leaderEpoch().orElseThrow()).isPositive();
            }
            try (Reader restoredAfterLoss = new Reader(clients, LOST, 100);
                    Reader restoredBeforeLoss = new Reader(clients, LOST, 50)) {
                restoredAfterLoss.assertDetectsTruncation();
                restoredBeforeLoss.readUntil(80);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The readers count the records.
    private static void sendRecords(KafkaClientFactory clients, int recordCount) {
        try (var producer = clients.createProducer()) {
            for (int index = 0; index < recordCount; index++) {
                producer.send(new ProducerRecord<>(LOST.topic(), new byte[1]));
                producer.send(new ProducerRecord<>(INTACT.topic(), new byte[1]));
            }
        }
    }

    /** Starts at an offset of leader epoch 0. */
    private static final class Reader implements AutoCloseable {
        final KafkaConsumer<byte[], byte[]> consumer;
        final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        private final TruncationDetector detector;
        private boolean truncated;

        Reader(KafkaClientFactory clients, TopicPartition partition, long offset) {
            consumer = clients.createConsumer(clients.createResultConsumerProperties(MAX_POLL_RECORDS));
            consumer.assign(List.of(partition));
            detector = new TruncationDetector(consumer);
            detector.seek(partition, new OffsetAndMetadata(offset, Optional.of(0), ""));
        }

        void readUntil(int recordCount) {
            pollUntil(recordCount);
            assertThat(truncated).isFalse();
        }

        void assertDetectsTruncation() {
            pollUntil(101);
            assertThat(truncated).isTrue();
            assertThat(records).allMatch(record -> record.leaderEpoch().equals(Optional.of(0)));
        }

        private void pollUntil(int recordCount) {
            Waits.waitUntil(() -> {
                try {
                    detector.filterValidated(consumer.poll(Duration.ofMillis(20)))
                            .forEach(records::add);
                } catch (LogTruncationException expected) {
                    truncated = true;
                }
                return truncated || records.size() >= recordCount;
            });
        }

        @Override
        public void close() {
            consumer.close();
        }
    }
}
