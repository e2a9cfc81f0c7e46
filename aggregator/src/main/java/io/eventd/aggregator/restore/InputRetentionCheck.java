package io.eventd.aggregator.restore;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.RetainedInput;
import io.eventd.kafka.CleanupPolicy;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicAdmin;
import io.eventd.kafka.TopicReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Compares the input that Kafka retains with the positions that the pipeline has read to. */
final class InputRetentionCheck {
    private final Pipeline pipeline;
    private final PipelinePlan plan;
    private final List<CheckpointProgress.PartitionPosition> positions;
    private final Map<String, String> topicIds;

    /**
     * The current offset range of one partition.
     *
     * @param recreated whether the topic was deleted and recreated, so that {@code position} refers to another log
     */
    private record PartitionLog(
            CheckpointProgress.PartitionPosition position,
            TopicPartition partition,
            long startOffset,
            long endOffset,
            boolean recreated) {
        /** Returns true if it lacks records that the pipeline had read or was going to read. */
        boolean isTruncated() {
            return recreated || startOffset > position.startOffset();
        }

        boolean retainsSkippedRecords() {
            return !recreated && startOffset < position.startOffset();
        }

        PartitionLog withoutSkippedRecords() {
            return new PartitionLog(
                    position, partition, Math.max(startOffset, position.startOffset()), endOffset, recreated);
        }
    }

    /** @param topicIds the ids in the saved state, by topic name; empty if unknown */
    InputRetentionCheck(
            Pipeline pipeline, List<CheckpointProgress.PartitionPosition> positions, Map<String, String> topicIds) {
        this.pipeline = pipeline;
        this.plan = PipelinePlan.of(pipeline);
        this.positions = positions.stream()
                .filter(partition -> plan.inputTopics().contains(partition.topic()))
                .toList();
        this.topicIds = topicIds;
    }

    /** Fails unless every partition still has the records from its saved position onwards. */
    void requireUnreadInputRetained() {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            for (PartitionLog log : describeLogs(reader)) {
                if (log.recreated()
                        || log.startOffset() > log.position().nextOffset()
                        || log.endOffset() < log.position().nextOffset()) {
                    throw new FatalException("Kafka no longer has the input that followed this savepoint, from offset "
                            + log.position().nextOffset() + " of " + log.partition()
                            + ". Use a later savepoint, or --reprocess.");
                }
            }
        }
    }

    /** Returns true if Kafka retains records that the {@code start} of a source has skipped. */
    boolean retainsSkippedRecords() {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            return describeLogs(reader).stream().anyMatch(PartitionLog::retainsSkippedRecords);
        }
    }

    /** Returns the retained part of the input that the pipeline has read. */
    RetainedInput findReadInput(DefinitionHistory history) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            List<PartitionLog> logs = describeLogs(reader).stream()
                    .map(PartitionLog::withoutSkippedRecords)
                    .toList();
            List<OffsetRange> ranges = logs.stream()
                    .map(log -> createRange(
                            log.partition(), log.startOffset(), log.position().nextOffset()))
                    .toList();
            return createRetainedInput(ranges, logs, estimateCutoverTimes(reader, logs, history));
        }
    }

    /** Returns all the input that Kafka retains, whether or not the pipeline has read it. */
    RetainedInput findAllInput(DefinitionHistory history) {
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline))) {
            List<PartitionLog> logs = describeLogs(reader);
            Map<String, Long> cutoverTimes = estimateCutoverTimes(reader, logs, history);
            List<TopicPartition> partitions = plan.inputTopics().stream()
                    .flatMap(topic -> reader.listPartitions(topic).stream())
                    .toList();
            Map<TopicPartition, Long> startOffsets = reader.fetchStartOffsets(partitions);
            Map<TopicPartition, Long> endOffsets =
                    reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            List<OffsetRange> ranges = new ArrayList<>();
            for (TopicPartition partition : partitions) {
                long startOffset = startOffsets.getOrDefault(partition, 0L);
                long endOffset = endOffsets.getOrDefault(partition, startOffset);
                ranges.add(createRange(partition, startOffset, endOffset));
                if (startOffset > 0
                        && logs.stream().noneMatch(log -> log.partition().equals(partition))) {
                    long time = new MissingEventEstimator(plan, reader)
                            .estimateDeleted(partition, startOffset, endOffset)
                            .orElseGet(System::currentTimeMillis);
                    cutoverTimes.merge(partition.topic(), time, Math::max);
                }
            }
            return createRetainedInput(ranges, logs, cutoverTimes);
        }
    }

    private static OffsetRange createRange(TopicPartition partition, long startOffset, long endOffset) {
        return new OffsetRange(partition.topic(), partition.partition(), Math.min(startOffset, endOffset), endOffset);
    }

    private RetainedInput createRetainedInput(
            List<OffsetRange> ranges, List<PartitionLog> logs, Map<String, Long> cutoverTimes) {
        Set<String> truncatedTopics = logs.stream()
                .filter(PartitionLog::isTruncated)
                .map(log -> log.partition().topic())
                .collect(Collectors.toSet());
        Set<String> compactedTopics =
                CleanupPolicy.findCompactedTopics(KafkaClientFactory.of(pipeline), plan.inputTopics());
        return new RetainedInput(
                ranges, cutoverTimes, truncatedTopics, compactedTopics, RepairTopic.fetchEndOffset(pipeline));
    }

    /** Returns, by topic, an upper bound on the times of the events before the start offsets of {@code logs}. */
    private Map<String, Long> estimateCutoverTimes(
            TopicReader reader, List<PartitionLog> logs, DefinitionHistory history) {
        // The bounds from when the pipeline began still hold, unless the records that it skipped are now read.
        Map<String, Long> initialTimes = new TreeMap<>(history.minCutoverTimes());
        logs.stream()
                .filter(PartitionLog::retainsSkippedRecords)
                .forEach(log -> initialTimes.remove(log.partition().topic()));
        Map<String, Long> cutoverTimes = new TreeMap<>(initialTimes);
        for (PartitionLog log : logs) {
            String topic = log.partition().topic();
            if (log.isTruncated() || (log.startOffset() > 0 && !initialTimes.containsKey(topic))) {
                cutoverTimes.merge(topic, estimateMaxDeletedEventTime(reader, log), Math::max);
            }
        }
        cutoverTimes.values().removeIf(time -> time == MIN_TIME);
        return cutoverTimes;
    }

    private long estimateMaxDeletedEventTime(TopicReader reader, PartitionLog log) {
        OptionalLong bound = new MissingEventEstimator(plan, reader)
                .estimateDeleted(log.partition(), log.startOffset(), log.endOffset());
        long streamTime = log.position().streamTime();
        if (bound.isEmpty()) {
            boolean deletedBeforeRead =
                    !log.recreated() && log.startOffset() > log.position().nextOffset();
            return deletedBeforeRead ? System.currentTimeMillis() : streamTime;
        }
        return log.recreated() ? Math.max(streamTime, bound.getAsLong()) : bound.getAsLong();
    }

    private List<PartitionLog> describeLogs(TopicReader reader) {
        List<TopicPartition> partitions;
        List<String> recreatedTopics = new ArrayList<>();
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        try (Admin admin = clients.createAdmin()) {
            var topics = TopicAdmin.describeTopics(admin, plan.inputTopics());
            partitions = TopicAdmin.listPartitions(topics.values());
            topics.forEach((name, topic) -> {
                if (topicIds.containsKey(name) && !topic.topicId().toString().equals(topicIds.get(name))) {
                    recreatedTopics.add(name);
                }
            });
        } catch (KafkaException failure) {
            throw clients.translateException("describe the input topics", failure);
        }
        Map<TopicPartition, Long> startOffsets = reader.fetchStartOffsets(partitions);
        Map<TopicPartition, Long> endOffsets =
                reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
        List<PartitionLog> logs = new ArrayList<>();
        for (CheckpointProgress.PartitionPosition position : positions) {
            TopicPartition partition = new TopicPartition(position.topic(), position.partition());
            long endOffset = endOffsets.getOrDefault(partition, 0L);
            // A shorter log of the same topic was truncated, and still has the records before the truncation.
            boolean canCompareIds = topicIds.containsKey(position.topic()) && endOffsets.containsKey(partition);
            boolean recreated =
                    canCompareIds ? recreatedTopics.contains(position.topic()) : endOffset < position.nextOffset();
            logs.add(new PartitionLog(
                    position, partition, startOffsets.getOrDefault(partition, 0L), endOffset, recreated));
        }
        return logs;
    }
}
