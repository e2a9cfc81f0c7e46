package io.eventd.core.upgrade;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.plan.PipelinePlan;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What upgrade planning needs to know about a checkpoint or savepoint.
 *
 * @param partitionTimes omits the new partitions that have yet to receive a stream time
 */
public record SnapshotMetadata(
        DefinitionHistory definitions,
        long flinkCheckpointId,
        List<PartitionPosition> positions,
        List<PartitionTimes> partitionTimes) {
    /** The stream time of one partition. */
    public record PartitionTimes(String topic, long streamTime) {}

    /** Returns the snapshot's checkpoint id in the journal. */
    public long checkpointId() {
        return definitions.checkpointBase() + flinkCheckpointId;
    }

    /** Returns an upper bound on the stream time of {@code source}. */
    long findStreamTime(SourceConfig source) {
        return selectTimes(source.topics())
                .mapToLong(PartitionTimes::streamTime)
                .min()
                .orElse(CheckpointProgress.MIN_TIME);
    }

    /** Returns an upper bound on the progress of each source, in which no lookup waits for its table. */
    List<InputProgress> listInputProgress() {
        return definitions.currentEpoch().sources().stream()
                .map(source -> new InputProgress(
                        source.topics(),
                        findStreamTime(source),
                        null,
                        source.table() == null ? null : CheckpointProgress.MAX_TIME))
                .toList();
    }

    /** Returns the positions of the partitions that the snapshot's own sources read. */
    public List<PartitionPosition> listReadPositions() {
        List<String> topics = PipelinePlan.of(definitions.currentEpoch()).inputTopics();
        return positions.stream()
                .filter(position -> topics.contains(position.topic()))
                .toList();
    }

    private Stream<PartitionTimes> selectTimes(List<String> topics) {
        return partitionTimes.stream().filter(times -> topics.contains(times.topic()));
    }

    /** Returns a copy that also describes where the sources that an upgrade adds begin. */
    public SnapshotMetadata withAddedSources(
            List<SourceConfig> sources, List<PartitionPosition> startPositions, Map<String, Long> cutoverTimes) {
        Map<String, Long> minCutoverTimes = new TreeMap<>(definitions.minCutoverTimes());
        // An earlier source with these topics may have been removed.
        sources.forEach(source -> source.topics().forEach(minCutoverTimes::remove));
        minCutoverTimes.putAll(cutoverTimes);
        return new SnapshotMetadata(
                new DefinitionHistory(
                        definitions.checkpointBase(),
                        definitions.generations(),
                        definitions.epochs(),
                        minCutoverTimes,
                        definitions.prunedDedupe()),
                flinkCheckpointId,
                Stream.concat(positions.stream(), startPositions.stream()).toList(),
                partitionTimes);
    }
}
