package io.eventd.chaos.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.PartitionLogFiles;
import io.eventd.chaos.cluster.ProxiedBroker;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.core.FatalException;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The broker loses checkpointed records from the end of an input partition, and other records reuse their offsets. The
 * aggregator must stop, also after a restart, until the fault restores the partition's files. The load is paused
 * meanwhile, so that the restored log has every event and the audit stays exact.
 */
final class LogTruncationFault {
    private static final int MAX_LOST_RECORD_COUNT = 100;

    private LogTruncationFault() {}

    static String inject(FaultContext context) {
        context.awaitRunningJob();
        ChaosCluster cluster = context.getCluster();
        ProxiedBroker kafka = cluster.getKafka();
        ServiceProcess jobManager = cluster.getJobManager();
        PartitionPosition position = pickCheckpointedPosition(context);
        TopicPartition partition = new TopicPartition(position.topic(), position.partition());
        PartitionLogFiles logFiles = kafka.getLogFiles(partition);
        long firstLostOffset =
                Math.max(0, position.nextOffset() - 1 - context.getRandom().nextInt(MAX_LOST_RECORD_COUNT));

        context.getLoad().pause();
        try {
            // The aggregator reconnects only when the log is longer than before, so its end offset reveals nothing.
            kafka.getProxy().startPartition();
            context.markInjected();
            long originalEndOffset = fetchEndOffset(context, partition);
            kafka.getBroker().kill();
            long truncatedEndOffset = logFiles.backUpAndTruncate(firstLostOffset);
            kafka.getBroker().restart();
            FaultContext.checkEffect(
                    fetchEndOffset(context, partition) == truncatedEndOffset
                            && truncatedEndOffset < position.nextOffset(),
                    "the broker did not lose checkpointed records of " + partition);
            appendRecords(cluster, partition, originalEndOffset - truncatedEndOffset + 1);
            FaultContext.checkEffect(
                    fetchEndOffset(context, partition) > originalEndOffset,
                    "the offsets of " + partition + " were not reused");
            kafka.getProxy().endPartition();

            awaitTruncationError(context, jobManager);
            String stopDelay = context.formatTimeSinceInjection();
            jobManager.start();
            awaitTruncationError(context, jobManager);

            kafka.getBroker().kill();
            logFiles.restoreBackup();
            jobManager.start();
            kafka.getBroker().restart();
            return partition + " was truncated from offset " + originalEndOffset + " to " + truncatedEndOffset
                    + ", below the checkpoint's " + position.nextOffset() + ", and its offsets were reused. The"
                    + " JobManager exited after " + stopDelay + " and named the truncation, and so did its successor."
                    + " The partition's files were then restored.";
        } finally {
            context.getLoad().resume();
        }
    }

    private static PartitionPosition pickCheckpointedPosition(FaultContext context) {
        return context.pickRandom(context.waitFor(
                "a checkpoint that covers a record",
                () -> context.getInvariantChecker()
                        .getCommittedOutput()
                        .lastCheckpoint()
                        .map(progress -> progress.partitions().stream()
                                .filter(position -> position.nextOffset() > 0)
                                .toList())
                        .filter(positions -> !positions.isEmpty())));
    }

    private static long fetchEndOffset(FaultContext context, TopicPartition partition) {
        return context.waitFor(
                "the end offset of " + partition,
                () -> Optional.ofNullable(TopicAdmin.fetchHighWatermarks(
                                context.getCluster().getKafka().getAdmin(), List.of(partition))
                        .get(partition)));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The caller verifies the end offset.
    private static void appendRecords(ChaosCluster cluster, TopicPartition partition, long recordCount) {
        try (KafkaProducer<byte[], byte[]> producer =
                KafkaClientFactory.of(cluster.getPipeline()).createProducer()) {
            for (long index = 0; index < recordCount; index++) {
                producer.send(
                        new ProducerRecord<>(partition.topic(), partition.partition(), null, "{}".getBytes(UTF_8)));
            }
        }
    }

    private static void awaitTruncationError(FaultContext context, ServiceProcess jobManager) {
        jobManager.expectExit();
        context.waitUntil(
                "the aggregator to stop at the truncated log",
                () -> !jobManager.getProcess().isAlive());
        int status = jobManager.getProcess().onExit().join();
        if (status != 1 || !jobManager.readOutput().toLowerCase(Locale.ROOT).contains("truncat")) {
            throw new FatalException("Expected the JobManager to exit with status 1 and name the truncation, but its"
                    + " status was " + status + ". The end of its log:\n"
                    + jobManager.getProcess().readLogTail());
        }
    }
}
