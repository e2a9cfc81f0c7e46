package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.IdleAdvance;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** @param inputs null if there is one input, which {@code streamTime}, {@code idleAdvance} and {@code partitions} describe */
record StoredCheckpointProgress(
        @JsonProperty("checkpoint") long checkpointId,
        @JsonProperty("writtenAt") long writtenAtMillis,
        @JsonProperty("clock") long streamTime,
        @JsonProperty("quiet") @Nullable IdleAdvance idleAdvance,
        @JsonProperty("closedThrough") long watermark,
        @JsonProperty("partitions") List<StoredPartitionPosition> partitions,
        @JsonProperty("counts") EventCounters counters,

        @JsonProperty("lagging") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        Map<String, Long> laggingMetrics,

        @JsonProperty("inputs") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        List<InputProgress> inputs,

        @JsonProperty("closedThroughByMetric") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        Map<String, Long> metricWatermarks,

        @JsonProperty("backfills") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<BackfillProgress> backfills)
        implements StoredJournalEntry {
    static StoredCheckpointProgress from(CheckpointProgress progress) {
        List<InputProgress> inputs = progress.inputs();
        IdleAdvance idleAdvance = inputs.size() == 1 ? inputs.getFirst().idleAdvance() : null;
        boolean singleInput =
                inputs.equals(createSingleInput(progress.partitions(), progress.streamTime(), idleAdvance));
        return new StoredCheckpointProgress(
                progress.checkpointId(),
                progress.writtenAtMillis(),
                progress.streamTime(),
                idleAdvance,
                progress.watermark(),
                progress.partitions().stream()
                        .map(StoredPartitionPosition::from)
                        .toList(),
                progress.counters(),
                progress.laggingMetrics(),
                singleInput ? null : inputs,
                progress.metricWatermarks(),
                progress.backfills());
    }

    @Override
    public CheckpointProgress toDomain() {
        List<CheckpointProgress.PartitionPosition> positions =
                partitions.stream().map(StoredPartitionPosition::toDomain).toList();
        return new CheckpointProgress(
                checkpointId,
                writtenAtMillis,
                inputs == null ? createSingleInput(positions, streamTime, idleAdvance) : inputs,
                watermark,
                metricWatermarks == null ? Map.of() : metricWatermarks,
                positions,
                counters,
                laggingMetrics == null ? Map.of() : laggingMetrics,
                backfills == null ? List.of() : backfills);
    }

    private static List<InputProgress> createSingleInput(
            List<CheckpointProgress.PartitionPosition> positions, long streamTime, @Nullable IdleAdvance idleAdvance) {
        List<String> topics = positions.stream()
                .map(CheckpointProgress.PartitionPosition::topic)
                .toList();
        return List.of(new InputProgress(topics, streamTime, idleAdvance));
    }
}
