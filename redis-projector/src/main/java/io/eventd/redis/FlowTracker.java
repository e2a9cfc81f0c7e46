package io.eventd.redis;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import io.eventd.kafka.status.TargetStatus;
import io.eventd.redis.store.FlowReport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;

/**
 * Derives rates and delays from the recent samples of a pipeline's offsets. A lag in records cannot tell a backlog from a
 * fast stream, so a consumer counts as behind if it has not reached the end offsets of the oldest sample. It is therefore
 * also behind while the age of its lag is unknown, as at the first sample.
 */
final class FlowTracker {
    private static final Duration MIN_SAMPLE_RETENTION = Duration.ofSeconds(4);

    private record Sample(
            KafkaStatus kafka,
            Map<TopicPartition, Long> inputOffsets,
            Map<TopicPartition, Long> stableEndOffsets,
            Map<TopicPartition, Long> appliedOffsets) {
        long getCommitTime() {
            CheckpointProgress progress = kafka.committedProgress();
            return progress == null ? 0 : progress.writtenAtMillis();
        }

        long getInputOffset(PartitionStatus partition) {
            return inputOffsets.getOrDefault(new TopicPartition(partition.topic(), partition.partition()), 0L);
        }

        /** The lag includes open transactions, which the aggregator cannot read yet. */
        long computeReadableEndOffset(PartitionStatus partition) {
            return Math.min(
                    getInputOffset(partition) + partition.lag(),
                    stableEndOffsets.getOrDefault(
                            new TopicPartition(partition.topic(), partition.partition()), Long.MAX_VALUE));
        }

        long computeDeliveredOffsets(long lag) {
            return kafka.resultOffsets().endOffsets().values().stream()
                            .mapToLong(Long::longValue)
                            .sum()
                    - lag;
        }

        long computeAppliedOffsets() {
            return computeDeliveredOffsets(kafka.resultOffsets().computeLag(appliedOffsets));
        }
    }

    private final Deque<Sample> samples = new ArrayDeque<>();
    private final Map<String, Long> firstStreamTimes = new TreeMap<>();

    /** @param stableEndOffsets the last stable offset of each input partition that has lag */
    FlowReport addSample(
            KafkaStatus kafka, Map<TopicPartition, Long> stableEndOffsets, Map<TopicPartition, Long> appliedOffsets) {
        Map<TopicPartition, Long> inputOffsets = new HashMap<>();
        CheckpointProgress progress = kafka.committedProgress();
        if (progress != null) {
            progress.partitions()
                    .forEach(position -> inputOffsets.put(
                            new TopicPartition(position.topic(), position.partition()), position.nextOffset()));
            recordFirstStreamTimes(kafka.epoch().sources(), progress);
        }
        Sample newest = new Sample(kafka, inputOffsets, stableEndOffsets, appliedOffsets);
        long minTime = kafka.observedAt() - kafka.checkpointInterval().computeMaxAgeMillis(MIN_SAMPLE_RETENTION);
        samples.removeIf(sample -> sample.kafka().observedAt() < minTime);
        samples.addLast(newest);
        Sample oldest = samples.getFirst();
        long elapsedMillis = kafka.observedAt() - oldest.kafka().observedAt();
        return new FlowReport(
                oldest.kafka().inputPartitions().stream()
                        .anyMatch(partition -> partition.lag() > 0
                                && newest.getInputOffset(partition) < oldest.computeReadableEndOffset(partition)),
                oldest.kafka().resultOffsets().computeLag(appliedOffsets) > 0,
                computeSourceRates(oldest, newest),
                computeRate(newest.computeAppliedOffsets() - oldest.computeAppliedOffsets(), elapsedMillis),
                computeTargetRates(oldest, newest, elapsedMillis),
                new TreeMap<>(firstStreamTimes));
    }

    private void recordFirstStreamTimes(List<SourceConfig> sources, CheckpointProgress progress) {
        for (SourceConfig source : sources) {
            long streamTime = progress.getInput(source.topics()).streamTime();
            if (streamTime != CheckpointProgress.MIN_TIME) {
                firstStreamTimes.putIfAbsent(source.name(), streamTime);
            }
        }
    }

    /** Input offsets advance only at a checkpoint, so the time between the checkpoints gives a steadier rate. */
    private static Map<String, Double> computeSourceRates(Sample oldest, Sample newest) {
        Map<String, Double> rates = new TreeMap<>();
        if (oldest.getCommitTime() > 0) {
            for (SourceConfig source : newest.kafka().epoch().sources()) {
                long offsetCount = oldest.kafka().inputPartitions().stream()
                        .filter(partition -> source.topics().contains(partition.topic()))
                        .mapToLong(partition -> newest.getInputOffset(partition) - oldest.getInputOffset(partition))
                        .sum();
                rates.put(source.name(), computeRate(offsetCount, newest.getCommitTime() - oldest.getCommitTime()));
            }
        }
        return rates;
    }

    private static Map<String, Double> computeTargetRates(Sample oldest, Sample newest, long elapsedMillis) {
        Map<String, Double> rates = new TreeMap<>();
        for (TargetStatus before : oldest.kafka().targets()) {
            for (TargetStatus after : newest.kafka().targets()) {
                if (before.name().equals(after.name())) {
                    long offsetCount =
                            newest.computeDeliveredOffsets(after.lag()) - oldest.computeDeliveredOffsets(before.lag());
                    rates.put(after.name(), computeRate(offsetCount, elapsedMillis));
                }
            }
        }
        return rates;
    }

    private static double computeRate(long offsetCount, long elapsedMillis) {
        return offsetCount <= 0 || elapsedMillis <= 0 ? 0 : Math.round(10_000.0 * offsetCount / elapsedMillis) / 10.0;
    }
}
