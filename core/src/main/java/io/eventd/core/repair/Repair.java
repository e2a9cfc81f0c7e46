package io.eventd.core.repair;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.VersionedJson;
import io.eventd.core.result.DeadLetter;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The correction of the input event at one position. This is the stored format of the repairs topic.
 *
 * @param revision 1 for the event's first correction. It is part of the Kafka key, so compaction keeps the earlier
 *     corrections, which the audit needs for the results that were computed from them
 */
public record Repair(
        @JsonProperty("topic") String topic,
        @JsonProperty("partition") int partition,
        @JsonProperty("offset") long offset,
        @JsonProperty("eventIndex") int eventIndex,
        @JsonProperty("revision") int revision,
        @JsonProperty("correction") Correction correction) {
    /** As Base64, a value of this size fits the 8 MiB to which some Kafka services limit a record. */
    public static final int MAX_VALUE_BYTES = 5 << 20;

    private static final int FORMAT_VERSION = 1;

    /**
     * What replaces the event's value, and the metadata of its record.
     *
     * @param decoded true if the value is JSON although the source has a binary format
     * @param timestamp replaces the record's timestamp, unless it is null
     * @param keyBase64 replaces the record's key, unless it is null
     * @param headersBase64 replace the record's headers that have these names
     */
    public record Correction(
            @JsonProperty("valueBase64") String valueBase64,
            @JsonProperty("decoded") boolean decoded,

            @JsonProperty("timestamp") @JsonInclude(Include.NON_NULL) @Nullable
            Long timestamp,

            @JsonProperty("keyBase64") @JsonInclude(Include.NON_NULL) @Nullable
            String keyBase64,

            @JsonProperty("headersBase64") Map<String, String> headersBase64) {
        public byte[] decodeValue() {
            return Base64.getDecoder().decode(valueBase64);
        }

        public boolean changesOnlyValue() {
            return timestamp == null && keyBase64 == null && headersBase64.isEmpty();
        }
    }

    public static Repair parse(byte[] json) {
        return VersionedJson.read(JsonMapper.shared().readTree(json), FORMAT_VERSION, "A repair", Repair.class);
    }

    public byte[] toJson() {
        ObjectNode json = JsonMapper.shared().valueToTree(this);
        return JsonMapper.shared().writeValueAsBytes(json.put("format", FORMAT_VERSION));
    }

    public String formatKey() {
        return DeadLetter.formatKey(topic, partition, offset, eventIndex) + "/" + revision;
    }
}
