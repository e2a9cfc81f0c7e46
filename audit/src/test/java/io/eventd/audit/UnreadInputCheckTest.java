package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.check.UnreadInputCheck;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.Discrepancy;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.stored.JournalCodec;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The checkpoints have a position only in partition 0. Partition 1 has a record, and partition 2 is empty. */
class UnreadInputCheckTest {
    private static final String TOPIC = "unread-in";
    private final Pipeline pipeline = createPipeline(TOPIC + ", unread-misspelt");
    private final KafkaClientFactory clients = KafkaClientFactory.of(pipeline);

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The check detects a failed send.
    void reportsMissingTopicAndUnreadPartition() {
        TopicAdmin.createInputTopics(createPipeline(TOPIC), 3);
        TopicAdmin.createOrUpdateTopics(pipeline);
        try (var producer = clients.createProducer();
                var scheduler = Executors.newSingleThreadScheduledExecutor()) {
            producer.send(new ProducerRecord<>(TOPIC, 1, null, new byte[1]));
            producer.send(toRecord(DefinitionHistory.createInitial(pipeline)));
            producer.send(toRecord(createProgress(1)));
            producer.flush();

            AuditReport stopped = runCheck();
            assertThat(stopped.discrepancies())
                    .map(Discrepancy::subject)
                    .containsExactly("input topic unread-misspelt");
            assertThat(stopped.unverifiableCounts()).isEqualTo(Map.of(UnverifiableReason.PARTITION_UNREAD, 1L));

            AtomicLong checkpointId = new AtomicLong(1);
            scheduler.scheduleWithFixedDelay(
                    () -> producer.send(toRecord(createProgress(checkpointId.incrementAndGet()))),
                    0,
                    20,
                    TimeUnit.MILLISECONDS);
            Waits.waitUntilAsserted(() -> assertThat(runCheck().discrepancies())
                    .map(Discrepancy::subject)
                    .containsExactly("input topic unread-misspelt", "input partition unread-in-1"));
        }
    }

    private AuditReport runCheck() {
        AuditReportBuilder reportBuilder = new AuditReportBuilder();
        try (TopicReader reader = TopicReader.open(clients);
                JournalReader journal = JournalReader.open(clients, pipeline)) {
            new UnreadInputCheck(reader, journal, reportBuilder).run(createProgress(1), Duration.ofMillis(400));
        }
        return reportBuilder.build(1, 0);
    }

    private static Pipeline createPipeline(String topics) {
        return SharedServices.withSharedAddresses(PipelineFile.parse(
                "{name: unread, source: {topics: [%s]}, metrics: {m: {values: {n: count(*)}}}}".formatted(topics),
                "unread.yaml",
                Map.of()));
    }

    private static CheckpointProgress createProgress(long checkpointId) {
        List<PartitionPosition> positions = List.of(new PartitionPosition(TOPIC, 0, 0, 0, 0, false));
        return new CheckpointProgress(
                checkpointId, 0, List.of(), 0, Map.of(), positions, EventCounters.ZERO, Map.of(), List.of());
    }

    private ProducerRecord<byte[], byte[]> toRecord(JournalEntry entry) {
        return new ProducerRecord<>(
                pipeline.journalTopic(),
                entry.journalPartition(),
                entry.key().getBytes(UTF_8),
                JournalCodec.encode(entry));
    }
}
