package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The status of one source.
 *
 * @param lag the sum over its partitions
 * @param streamTime the minimum of its partitions' stream times; null until each has one
 */
public record SourceStatus(
        @JsonProperty("name") String name,
        @JsonProperty("topics") List<String> topics,
        @JsonProperty("unread") long lag,
        @JsonProperty("clock") @Nullable Long streamTime,
        @JsonProperty("outOfOrder") long outOfOrderMillis,
        @JsonProperty("idleTimeout") long idleMillis) {
    static SourceStatus of(SourceConfig source, KafkaStatus kafka) {
        CheckpointProgress progress = kafka.committedProgress();
        return new SourceStatus(
                source.name(),
                source.topics(),
                kafka.inputPartitions().stream()
                        .filter(partition -> source.topics().contains(partition.topic()))
                        .mapToLong(PartitionStatus::lag)
                        .sum(),
                progress == null
                        ? null
                        : PipelineStatus.toNullableTime(
                                progress.getInput(source.topics()).streamTime()),
                source.time().outOfOrderMillis(),
                source.time().idleMillis());
    }

    boolean contains(PartitionStatus partition) {
        return topics.contains(partition.topic());
    }
}
