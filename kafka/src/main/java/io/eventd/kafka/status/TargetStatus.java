package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.TargetConfig;
import io.eventd.kafka.TargetOffsetMetadata;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The status of one entry of {@code targets}. It has no address, because any part of a URL may be a secret.
 *
 * @param lag the offsets of the result topics that it has not passed, transaction markers included, plus one for each deferred result
 * @param failing true if its last attempt failed, and is being retried
 * @param lastError stays after the target has recovered
 * @param lastErrorAt epoch milliseconds
 * @param rejectedCount the results that it has rejected permanently
 */
public record TargetStatus(
        @JsonProperty("name") String name,
        @JsonProperty("type") String type,
        @JsonProperty("lag") long lag,
        @JsonProperty("failing") boolean failing,
        @JsonProperty("lastError") @Nullable String lastError,
        @JsonProperty("lastErrorAt") @Nullable Long lastErrorAt,
        @JsonProperty("rejected") long rejectedCount) {

    public static TargetStatus of(
            TargetConfig target, Map<TopicPartition, OffsetAndMetadata> committed, ResultTopicOffsets resultOffsets) {
        List<TargetOffsetMetadata> partitions =
                committed.values().stream().map(TargetOffsetMetadata::parse).toList();
        TargetOffsetMetadata worst = partitions.stream()
                .max(Comparator.comparing(TargetOffsetMetadata::failing)
                        .thenComparingLong(TargetOffsetMetadata::errorAt))
                .orElse(TargetOffsetMetadata.EMPTY);
        Map<TopicPartition, Long> offsets = new HashMap<>();
        committed.forEach((partition, position) -> offsets.put(partition, position.offset()));
        return new TargetStatus(
                target.name(),
                target.type(),
                resultOffsets.computeLag(offsets)
                        + partitions.stream()
                                .mapToLong(
                                        metadata -> metadata.deferredOffsets().size())
                                .sum(),
                worst.failing(),
                worst.error(),
                worst.error() == null ? null : worst.errorAt(),
                partitions.stream()
                        .mapToLong(TargetOffsetMetadata::rejectedCount)
                        .sum());
    }

    /** Returns one line for {@code eventd status} and {@code /healthz}. */
    public String describe() {
        StringBuilder text = new StringBuilder(name + " (" + type + "): ")
                .append(String.format(Locale.ROOT, "lag %,d %s", lag, lag == 1 ? "record" : "records"));
        if (rejectedCount > 0) {
            text.append(String.format(Locale.ROOT, ", %,d rejected", rejectedCount));
        }
        describeLastError().ifPresent(error -> text.append(", ").append(error));
        return text.toString();
    }

    /** Returns empty if the target has had no error. */
    public Optional<String> describeLastError() {
        return Optional.ofNullable(lastErrorAt)
                .map(timeMillis -> failing ? "FAILING" : "last error at " + Instant.ofEpochSecond(timeMillis / 1000))
                .map(prefix -> prefix + ": " + lastError);
    }
}
