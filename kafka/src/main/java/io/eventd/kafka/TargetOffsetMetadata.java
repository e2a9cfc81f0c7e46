package io.eventd.kafka;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.eventd.core.VersionedJson;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a target stores with each offset of its consumer group. Any process can therefore read its status from Kafka.
 *
 * @param scope identifies what the offset refers to, such as one incarnation of an index; empty until the target has first run
 * @param failing true if a record is being retried
 * @param errorAt the epoch milliseconds of {@code error}, or 0
 * @param deferredOffsets by result id, the offset that replaces the group's offset for a result that is retried on its own
 */
public record TargetOffsetMetadata(
        @JsonProperty("format") int format,
        @JsonProperty("scope") String scope,
        @JsonProperty("failing") boolean failing,
        @JsonProperty("error") @Nullable String error,
        @JsonProperty("errorAt") long errorAt,
        @JsonProperty("rejected") long rejectedCount,

        @JsonProperty("deferred") @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Long> deferredOffsets) {
    /** Brokers accept 4,096 characters of metadata by default, and a deferred result takes up to 55. */
    public static final int MAX_DEFERRED_RESULTS = 40;

    private static final int FORMAT = 1;

    /** An escaped character takes six characters of metadata. */
    private static final int MAX_ERROR_CHARS = 250;

    public static final TargetOffsetMetadata EMPTY = new TargetOffsetMetadata(FORMAT, "", false, null, 0, 0, Map.of());

    /** Kafka's own tools store no metadata when they reset an offset. */
    public static TargetOffsetMetadata parse(OffsetAndMetadata position) {
        return position.metadata().isEmpty()
                ? EMPTY
                : VersionedJson.read(
                        JsonMapper.shared().readTree(position.metadata()),
                        FORMAT,
                        "The offset of a target",
                        TargetOffsetMetadata.class);
    }

    public TargetOffsetMetadata withScope(String newScope) {
        return new TargetOffsetMetadata(FORMAT, newScope, failing, error, errorAt, rejectedCount, deferredOffsets);
    }

    public TargetOffsetMetadata withFailing(boolean isFailing) {
        return new TargetOffsetMetadata(FORMAT, scope, isFailing, error, errorAt, rejectedCount, deferredOffsets);
    }

    public TargetOffsetMetadata withError(String message, long timeMillis) {
        String truncated = message.substring(0, Math.min(message.length(), MAX_ERROR_CHARS));
        return new TargetOffsetMetadata(FORMAT, scope, failing, truncated, timeMillis, rejectedCount, deferredOffsets);
    }

    public TargetOffsetMetadata withRejectedCount(long count) {
        return new TargetOffsetMetadata(FORMAT, scope, failing, error, errorAt, count, deferredOffsets);
    }

    public TargetOffsetMetadata withDeferredOffsets(Map<String, Long> offsets) {
        return new TargetOffsetMetadata(FORMAT, scope, failing, error, errorAt, rejectedCount, offsets);
    }

    public String toJson() {
        return JsonMapper.shared().writeValueAsString(this);
    }
}
