package io.eventd.core.journal;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The source and metric definitions since the input was last read from its start, or the latest of them if it is
 * pruned. Every checkpoint stores a copy.
 *
 * @param checkpointBase added to Flink's checkpoint ids, so that the journal's ids keep increasing when Flink's restart
 * @param generations the highest generation that each metric name has had
 * @param minCutoverTimes by topic, an upper bound on the times of the events that could not be read when the pipeline
 *     began to read its source
 * @param prunedDedupe true if a source in one of the removed epochs had {@code dedupe}
 */
public record DefinitionHistory(
        long checkpointBase,
        Map<String, Integer> generations,
        List<DefinitionEpoch> epochs,
        Map<String, Long> minCutoverTimes,
        boolean prunedDedupe)
        implements JournalEntry, Serializable {

    /** Returns the history of a job that reads complete topics, and whose state no later job restores. */
    public static DefinitionHistory createInitial(Pipeline pipeline) {
        Map<String, Integer> generations = new TreeMap<>();
        pipeline.metrics().forEach(metric -> generations.put(metric.name(), 1));
        List<MetricVersion> metricVersions = pipeline.metrics().stream()
                .map(metric ->
                        MetricVersion.startingAfter(CheckpointProgress.MIN_TIME, metric, pipeline.getInput(metric), 1))
                .toList();
        DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(1, List.of(), pipeline, metricVersions, List.of());
        return new DefinitionHistory(0, generations, List.of(epoch), Map.of(), false);
    }

    public DefinitionEpoch currentEpoch() {
        return epochs.getLast();
    }

    /** Returns, by name, the time from which each running total has every event. A total that has all its input is absent. */
    public Map<String, Long> findTotalStartTimes() {
        Map<String, Long> startTimes = new TreeMap<>();
        for (MetricVersion version : currentEpoch().currentMetricVersions()) {
            long maxMissingTime = currentEpoch().sources().stream()
                    .filter(source -> source.table() == null && version.input().readsFrom(source))
                    .flatMap(source -> source.topics().stream())
                    .mapToLong(topic -> minCutoverTimes.getOrDefault(topic, CheckpointProgress.MIN_TIME))
                    .reduce(
                            Objects.requireNonNullElse(version.backfillScope().maxUnreadTime(), version.cutoverTime()),
                            Math::max);
            if (version.metric().window() instanceof WindowSpec.Total && maxMissingTime > CheckpointProgress.MIN_TIME) {
                startTimes.put(version.metric().name(), maxMissingTime + 1);
            }
        }
        return startTimes;
    }

    /** Returns true if a source of any epoch, even a removed one, has {@code dedupe}. */
    public boolean hasUsedDedupe() {
        return prunedDedupe
                || epochs.stream()
                        .flatMap(epoch -> epoch.sources().stream())
                        .anyMatch(source -> source.dedupe() != null);
    }

    /**
     * Returns the offsets that {@code start} selected in {@code topic} when the pipeline began to read it. It is empty if
     * the topic was read from its log start, or if that epoch has been removed.
     */
    public List<CheckpointProgress.PartitionPosition> findStartPositions(String topic) {
        int index = epochs.size() - 1;
        while (index > 0
                && epochs.get(index - 1).sources().stream()
                        .anyMatch(source -> source.topics().contains(topic))) {
            index--;
        }
        return index == 0 && isPruned()
                ? List.of()
                : epochs.get(index).startPositions().stream()
                        .filter(position -> position.topic().equals(topic))
                        .toList();
    }

    /** Returns true if the epochs before the first of {@link #epochs} have been removed. */
    public boolean isPruned() {
        return epochs.getFirst().restoredCheckpointId() > 0;
    }

    /**
     * Returns true if the checkpoint is an ancestor of the current state, that is, no rollback or reprocessing has
     * discarded it.
     */
    public boolean descendsFrom(long checkpointId) {
        long lastCheckpointId = Long.MAX_VALUE;
        for (int index = epochs.size() - 1; index >= 0; index--) {
            if (checkpointId >= epochs.get(index).firstCheckpointId()) {
                return checkpointId <= lastCheckpointId;
            }
            lastCheckpointId = epochs.get(index).restoredCheckpointId();
        }
        return false;
    }

    @Override
    public String key() {
        return "definitions";
    }
}
