package io.eventd.audit.check;

import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.Polling;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.TopicReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;

/** Finds input that the other checks never see, because no checkpoint has a position in it. */
public final class UnreadInputCheck {
    /** A running aggregator looks for new partitions every 3 seconds. */
    public static final Duration DISCOVERY_TIMEOUT = Duration.ofSeconds(10);

    private final TopicReader reader;
    private final JournalReader journal;
    private final AuditReportBuilder reportBuilder;

    public UnreadInputCheck(TopicReader reader, JournalReader journal, AuditReportBuilder reportBuilder) {
        this.reader = reader;
        this.journal = journal;
        this.reportBuilder = reportBuilder;
    }

    /**
     * Reports each missing input topic, and each partition with records that the aggregator still does not read after
     * {@code discoveryTimeout}. That is a discrepancy only if the aggregator committed checkpoints during the second half
     * of that time: a stopped one discovers nothing.
     */
    public void run(CheckpointProgress audited, Duration discoveryTimeout) {
        List<TopicPartition> unreadPartitions = listInputPartitions(audited);
        unreadPartitions.removeIf(partition -> hasPosition(audited, partition));
        if (unreadPartitions.isEmpty()) {
            return;
        }
        Map<TopicPartition, Long> startOffsets = reader.fetchStartOffsets(unreadPartitions);
        Map<TopicPartition, Long> endOffsets =
                reader.fetchEndOffsets(unreadPartitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
        unreadPartitions.removeIf(partition -> Objects.equals(startOffsets.get(partition), endOffsets.get(partition)));

        long halfwayCheckpointId = awaitDiscovery(unreadPartitions, audited, discoveryTimeout.dividedBy(2));
        boolean running =
                awaitDiscovery(unreadPartitions, audited, discoveryTimeout.dividedBy(2)) > halfwayCheckpointId;
        for (TopicPartition partition : unreadPartitions) {
            if (running) {
                reportBuilder.recordDiscrepancy(
                        CheckedOutput.JOURNAL,
                        Kind.MISSING,
                        "input partition " + partition,
                        "it has records, and the running aggregator does not read it");
            } else {
                reportBuilder.recordUnverifiable(UnverifiableReason.PARTITION_UNREAD);
            }
        }
    }

    private List<TopicPartition> listInputPartitions(CheckpointProgress audited) {
        DefinitionHistory definitions = Objects.requireNonNull(journal.poll().getDefinitions());
        List<TopicPartition> partitions = new ArrayList<>();
        for (String topic : PipelinePlan.of(definitions.currentEpoch()).inputTopics()) {
            boolean exists = partitions.addAll(reader.listPartitions(topic));
            if (!exists && !hasPosition(audited, new TopicPartition(topic, 0))) {
                reportBuilder.recordDiscrepancy(
                        CheckedOutput.JOURNAL,
                        Kind.MISSING,
                        "input topic " + topic,
                        "it does not exist, and was never read");
            }
        }
        return partitions;
    }

    /** Removes the partitions that a checkpoint includes within {@code timeout}, and returns the last checkpoint id. */
    private long awaitDiscovery(List<TopicPartition> unreadPartitions, CheckpointProgress audited, Duration timeout) {
        Polling.waitUntil(timeout, () -> {
            CheckpointProgress latest = readLatestProgress(audited);
            unreadPartitions.removeIf(partition -> hasPosition(latest, partition));
            return unreadPartitions.isEmpty();
        });
        return readLatestProgress(audited).checkpointId();
    }

    private CheckpointProgress readLatestProgress(CheckpointProgress audited) {
        return Objects.requireNonNullElse(journal.poll().getLatestProgress(), audited);
    }

    private static boolean hasPosition(CheckpointProgress progress, TopicPartition partition) {
        return progress.partitions().stream()
                .anyMatch(position ->
                        position.topic().equals(partition.topic()) && position.partition() == partition.partition());
    }
}
