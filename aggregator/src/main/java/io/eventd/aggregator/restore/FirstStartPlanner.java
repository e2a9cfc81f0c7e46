package io.eventd.aggregator.restore;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.SourceConfig.Start;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.SnapshotMetadata;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Resolves the {@code start} of each source that is read for the first time to offsets, and derives the cutover time that excludes the windows whose events may
 * precede them. The job starts at these offsets, so no record that arrives in the meantime is skipped.
 */
final class FirstStartPlanner {
    private FirstStartPlanner() {}

    private record StartPlan(List<PartitionPosition> positions, Map<String, Long> cutoverTimes) {}

    static DefinitionHistory createDefinitions(Pipeline pipeline) {
        StartPlan start = planStart(pipeline, pipeline.sources());
        return UpgradePlanner.planFirstStart(pipeline, start.positions(), start.cutoverTimes());
    }

    /** Completes {@code snapshot} with the start of each source of {@code pipeline} that it does not have. */
    static SnapshotMetadata addNewSources(Pipeline pipeline, SnapshotMetadata snapshot) {
        List<SourceConfig> addedSources = pipeline.sources().stream()
                .filter(source -> source.findSameSource(
                                snapshot.definitions().currentEpoch().sources())
                        .isEmpty())
                .toList();
        if (addedSources.isEmpty()) {
            return snapshot;
        }
        StartPlan start = planStart(pipeline, addedSources);
        return snapshot.withAddedSources(addedSources, start.positions(), start.cutoverTimes());
    }

    private static StartPlan planStart(Pipeline pipeline, List<SourceConfig> sources) {
        PipelinePlan plan = PipelinePlan.of(pipeline);
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            // A table is always read from its start, and compaction removes only the rows that were replaced.
            List<TopicPartition> partitions = sources.stream()
                    .filter(source -> source.table() == null)
                    .flatMap(source -> source.topics().stream())
                    .flatMap(topic -> reader.listPartitions(topic).stream())
                    .toList();
            Map<TopicPartition, Long> logStartOffsets = reader.fetchStartOffsets(partitions);
            Map<TopicPartition, Long> endOffsets =
                    reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            Map<TopicPartition, Long> selectedOffsets = new HashMap<>();
            sources.forEach(source -> selectedOffsets.putAll(resolveStart(pipeline, source, endOffsets)));

            MissingEventEstimator estimator = new MissingEventEstimator(plan, reader);
            List<PartitionPosition> positions = new ArrayList<>();
            Map<String, Long> cutoverTimeByTopic = new TreeMap<>();
            for (TopicPartition partition : partitions) {
                long logStartOffset = logStartOffsets.getOrDefault(partition, 0L);
                long offset = selectedOffsets.getOrDefault(partition, logStartOffset);
                if (selectedOffsets.containsKey(partition)) {
                    positions.add(new PartitionPosition(
                            partition.topic(), partition.partition(), offset, offset, MIN_TIME, false));
                }
                if (offset > 0) {
                    long endOffset = endOffsets.getOrDefault(partition, offset);
                    long maxMissingTime = estimator
                            .estimateSkipped(partition, logStartOffset, offset)
                            .orElseGet(() -> estimator
                                    .estimateDeleted(partition, offset, endOffset)
                                    .orElseGet(System::currentTimeMillis));
                    cutoverTimeByTopic.merge(partition.topic(), maxMissingTime, Math::max);
                }
            }
            return new StartPlan(positions, cutoverTimeByTopic);
        }
    }

    /** Selects no offset for {@code earliest}, because retention may move the log start before the job reads it. */
    private static Map<TopicPartition, Long> resolveStart(
            Pipeline pipeline, SourceConfig source, Map<TopicPartition, Long> allEndOffsets) {
        Map<TopicPartition, Long> endOffsets = new HashMap<>(allEndOffsets);
        endOffsets.keySet().removeIf(partition -> !source.topics().contains(partition.topic()));
        return switch (source.start()) {
            case Start.Earliest() -> Map.of();
            case Start.Latest() -> endOffsets;
            case Start.At(Instant instant) -> findOffsetsAt(instant, KafkaClientFactory.of(pipeline), endOffsets);
        };
    }

    /** A partition with no record at or after {@code instant} starts at its end. */
    private static Map<TopicPartition, Long> findOffsetsAt(
            Instant instant, KafkaClientFactory clients, Map<TopicPartition, Long> endOffsets) {
        Map<TopicPartition, Long> offsets = new HashMap<>(endOffsets);
        try (Admin admin = clients.createAdmin()) {
            offsets.putAll(TopicAdmin.fetchOffsets(
                    admin,
                    endOffsets.keySet(),
                    OffsetSpec.forTimestamp(Math.max(0, instant.toEpochMilli())),
                    new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)));
        } catch (KafkaException failure) {
            throw clients.translateException("find the offsets of source.start", failure);
        }
        return offsets;
    }
}
