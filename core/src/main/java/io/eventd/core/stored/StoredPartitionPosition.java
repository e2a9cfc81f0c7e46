package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

record StoredPartitionPosition(
        @JsonProperty("topic") String topic,
        @JsonProperty("partition") int partition,
        @JsonProperty("startOffset") long startOffset,
        @JsonProperty("nextOffset") long nextOffset,
        @JsonProperty("clock") long streamTime,
        @JsonProperty("idle") boolean idle,

        @JsonProperty("currentRulesOffset") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long currentRulesOffset,

        @JsonProperty("waitReason") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        String waitReason,

        @JsonProperty("snapshotEndOffset") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long snapshotEndOffset) {
    static StoredPartitionPosition from(PartitionPosition position) {
        return new StoredPartitionPosition(
                position.topic(),
                position.partition(),
                position.startOffset(),
                position.nextOffset(),
                position.streamTime(),
                position.idle(),
                position.currentRulesOffset() == PartitionPosition.ONLY_RELEASED_RULES
                        ? null
                        : position.currentRulesOffset(),
                position.waitReason(),
                position.snapshotEndOffset() == 0 ? null : position.snapshotEndOffset());
    }

    PartitionPosition toDomain() {
        return new PartitionPosition(
                topic,
                partition,
                startOffset,
                nextOffset,
                streamTime,
                idle,
                Objects.requireNonNullElse(currentRulesOffset, PartitionPosition.ONLY_RELEASED_RULES),
                waitReason,
                Objects.requireNonNullElse(snapshotEndOffset, 0L));
    }
}
