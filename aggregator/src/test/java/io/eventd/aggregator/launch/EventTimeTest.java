package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.BASE_TIME;
import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.stored.JournalCodec;
import io.eventd.kafka.TopicReader;
import io.eventd.testing.Waits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Event-time behaviour on a real broker and a real Flink cluster. */
class EventTimeTest {
    @Test
    void closesWindowsOfIdleSourceAndRejectsInvalidEvents() {
        try (PipelineFixture fixture = new PipelineFixture(3, "out-of-order: 1s")) {
            fixture.send(0, createEvent(10), "{\"t\":", "", "{\"t\":\"2199-01-01\"}", "{}", createEvent(70));
            fixture.start();
            fixture.awaitCounts(Map.of(0L, 1L, 1L, 1L));
            fixture.send(1, createEvent(20));
            fixture.awaitCounts(Map.of(0L, 2L, 1L, 1L));

            assertThat(fixture.awaitRecordsRead(7).counters())
                    .isEqualTo(new EventCounters(3, 0, 0, 3, 1, 0, 0, 0, Map.of()));
            assertThat(fixture.readResults()).hasSize(3);
            assertThat(fixture.readDeadLetters())
                    .extracting(DeadLetter::reason)
                    .containsExactly(RejectionReason.MALFORMED, RejectionReason.FUTURE, RejectionReason.NO_TIME);
        }
    }

    @Test
    void restoresStreamTimeAfterRescaling() {
        try (PipelineFixture fixture = new PipelineFixture(3, "out-of-order: 1s")) {
            for (int partition = 0; partition < 3; partition++) {
                fixture.send(partition, createEvent(10), createEvent(300));
            }
            fixture.start();
            fixture.awaitCounts(Map.of(0L, 3L, 5L, 3L));
            fixture.stop();
            fixture.send(0, createEvent(25), createEvent(310));
            fixture.configure("out-of-order: 1s", 3);
            fixture.start();

            fixture.awaitCounts(Map.of(0L, 3L, 5L, 4L));
            fixture.awaitRecordsRead(8);
            assertThat(fixture.readDeadLetters()).extracting(DeadLetter::reason).containsExactly(RejectionReason.LATE);
            assertThat(fixture.readResults()).doesNotHaveDuplicates();
        }
    }

    @Test
    void advancesIdleAndNewPartitionsToStreamTimeOfOthers() throws Exception {
        try (PipelineFixture fixture = new PipelineFixture(2, "out-of-order: 10m, idle: 1s, lateness: 0s")) {
            fixture.send(0, createEvent(10), createEvent(600), createEvent(1200));
            fixture.start();
            fixture.awaitCounts(Map.of(0L, 1L));

            fixture.admin
                    .createPartitions(Map.of(fixture.topic, NewPartitions.increaseTo(3)))
                    .all()
                    .get();
            fixture.send(1, createEvent(20));
            try (KafkaProducer<byte[], byte[]> refreshedProducer =
                    fixture.clients().createProducer()) {
                refreshedProducer
                        .send(new ProducerRecord<>(
                                fixture.topic, 2, null, createEvent(30).getBytes(UTF_8)))
                        .get();
            }

            fixture.awaitRecordsRead(5);
            assertThat(fixture.readDeadLetters())
                    .extracting(DeadLetter::reason)
                    .containsExactly(RejectionReason.LATE, RejectionReason.LATE);
            assertThat(readStreamTimeAdjustments(fixture))
                    .containsExactlyInAnyOrder(
                            new StreamTimeAdjustment(
                                    StreamTimeAdjustment.Cause.ADVANCED, fixture.topic, 1, 0, 0, BASE_TIME + 1_200_000),
                            new StreamTimeAdjustment(
                                    StreamTimeAdjustment.Cause.ADVANCED,
                                    fixture.topic,
                                    2,
                                    0,
                                    0,
                                    BASE_TIME + 1_200_000));
        }
    }

    @Test
    void commitsInputOffsetsToConsumerGroup() {
        try (PipelineFixture fixture = new PipelineFixture(2, "out-of-order: 1s")) {
            fixture.send(0, createEvent(10), createEvent(11), createEvent(12));
            fixture.send(1, createEvent(10));
            fixture.start();
            Waits.waitUntilAsserted(() -> assertThat(fixture.admin
                            .listConsumerGroupOffsets(fixture.name + "-aggregator")
                            .partitionsToOffsetAndMetadata()
                            .get()
                            .values())
                    .extracting(OffsetAndMetadata::offset)
                    .containsExactlyInAnyOrder(3L, 1L));
        }
    }

    @Test
    void skipsAbortedTransactionAndIsNotIdleBehindOpenOne() throws Exception {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s, idle: 1s")) {
            Properties transactional = fixture.clients().createProducerProperties();
            transactional.put("transactional.id", fixture.name + "-upstream");
            try (KafkaProducer<byte[], byte[]> upstream = fixture.clients().createProducer(transactional)) {
                upstream.initTransactions();
                fixture.send(0, createEvent(10));
                upstream.beginTransaction();
                upstream.send(new ProducerRecord<>(
                                fixture.topic, createEvent(20).getBytes(UTF_8)))
                        .get();
                fixture.start();
                long readAt = fixture.awaitRecordsRead(1).writtenAtMillis();

                CheckpointProgress blockedProgress =
                        fixture.awaitProgress(progress -> progress.writtenAtMillis() > readAt + 2500);
                assertThat(blockedProgress.inputs().getFirst().idleAdvance()).isNull();
                assertThat(blockedProgress.partitions()).noneMatch(CheckpointProgress.PartitionPosition::idle);

                upstream.abortTransaction();
                fixture.awaitCounts(Map.of(0L, 1L));
                assertThat(fixture.awaitProgress(
                                        progress -> progress.inputs().getFirst().idleAdvance() != null)
                                .partitions())
                        .extracting(CheckpointProgress.PartitionPosition::nextOffset)
                        .containsExactly(3L);
            }
        }
    }

    /** Returns the adjustments of the last batch for each journal key. */
    private static List<StreamTimeAdjustment> readStreamTimeAdjustments(PipelineFixture fixture) {
        Map<String, List<StreamTimeAdjustment>> adjustmentsByKey = new HashMap<>();
        TopicPartition partition =
                new TopicPartition(fixture.pipeline.journalTopic(), JournalEntry.ADJUSTMENTS_PARTITION);
        try (TopicReader reader = TopicReader.open(fixture.clients())) {
            reader.read(List.of(partition), TopicReader.EndOffsetMode.HIGH_WATERMARK, record -> {
                if (record.value() != null
                        && JournalCodec.decode(record.value()) instanceof StreamTimeAdjustmentBatch batch) {
                    adjustmentsByKey.put(batch.key(), batch.adjustments());
                }
            });
        }
        return adjustmentsByKey.values().stream().flatMap(List::stream).toList();
    }
}
