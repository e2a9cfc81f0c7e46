package io.eventd.core.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * An event that at least one metric rejected. Its key and value are text if they are valid UTF-8, and Base64 otherwise.
 *
 * @param metrics the metrics that rejected it; the others aggregate it
 * @param stream the stream or table whose row was rejected, in which case the value has that row's fields as JSON; null
 *     for an event
 * @param eventIndex its index among the events of its record; the value is that event alone
 * @param truncated whether the value was truncated to fit {@link #MAX_BYTES}
 * @param decoded a binary value as JSON text, truncated to {@link #MAX_DECODED_BYTES}
 * @param layout the record's layout header
 * @param headers the other record headers that the pipeline reads, if they are text; the rest are in {@code headersBase64}
 * @param backfillId the backfill that rejected it when it was read again, in which case no counter includes it
 */
public record DeadLetter(
        @JsonProperty("reason") RejectionReason reason,
        @JsonProperty("detail") String detail,
        @JsonProperty("metrics") List<String> metrics,

        @JsonProperty("stream") @JsonInclude(Include.NON_NULL) @Nullable
        String stream,

        @JsonProperty("topic") String topic,
        @JsonProperty("partition") int partition,
        @JsonProperty("offset") long offset,

        @JsonProperty("eventIndex") @JsonInclude(Include.NON_DEFAULT)
        int eventIndex,

        @JsonProperty("timestamp") long timestamp,
        @JsonProperty("key") @Nullable String key,

        @JsonProperty("keyBase64") @JsonInclude(Include.NON_NULL) @Nullable
        String keyBase64,

        @JsonProperty("value") @JsonInclude(Include.NON_NULL) @Nullable
        String value,

        @JsonProperty("valueBase64") @JsonInclude(Include.NON_NULL) @Nullable
        String valueBase64,

        @JsonProperty("truncated") @JsonInclude(Include.NON_DEFAULT)
        boolean truncated,

        @JsonProperty("decoded") @JsonInclude(Include.NON_NULL) @Nullable
        String decoded,

        @JsonProperty("layout") @JsonInclude(Include.NON_NULL) @Nullable
        String layout,

        @JsonProperty("headers") @JsonInclude(Include.NON_EMPTY) @Nullable
        Map<String, String> headers,

        @JsonProperty("headersBase64") @JsonInclude(Include.NON_EMPTY) @Nullable
        Map<String, String> headersBase64,

        @JsonProperty("backfill") @JsonInclude(Include.NON_NULL) @Nullable
        Long backfillId) {

    /** Below the default record size limit of Kafka's brokers and consumers. */
    public static final int MAX_BYTES = 1_000_000;

    private static final int MAX_DETAIL_BYTES = 1000;
    private static final int MAX_DECODED_BYTES = 16 << 10;
    private static final int MAX_LAYOUT_BYTES = 64 << 10;
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    /** Returns the JSON of an event's dead letter, with the value truncated if it does not fit. */
    public static byte[] encode(
            Event event,
            @Nullable String decoded,
            RejectedException rejection,
            List<String> metrics,
            @Nullable Long backfillId) {
        return encode(event, null, event.copyValue(), decoded, rejection, metrics, backfillId);
    }

    /** Returns the JSON of the dead letter of a keyed operator's row. */
    public static byte[] encodeRow(
            Event row,
            String stream,
            byte[] fieldsJson,
            RejectedException rejection,
            List<String> metrics,
            @Nullable Long backfillId) {
        return encode(row, stream, fieldsJson, null, rejection, metrics, backfillId);
    }

    private static byte[] encode(
            Event event,
            @Nullable String stream,
            byte @Nullable [] originalValue,
            @Nullable String decoded,
            RejectedException rejection,
            List<String> metrics,
            @Nullable Long backfillId) {
        Excerpt key = Excerpt.of(event.key, Limits.MAX_VALUE_BYTES);
        String detail =
                Excerpt.of(rejection.detail().getBytes(UTF_8), MAX_DETAIL_BYTES).text();
        Excerpt decodedExcerpt = Excerpt.of(decoded == null ? null : decoded.getBytes(UTF_8), MAX_DECODED_BYTES);
        Map<String, String> headers = new TreeMap<>();
        Map<String, String> headersBase64 = new TreeMap<>();
        event.headers.forEach((name, bytes) -> {
            if (!name.equals(RecordHeaders.LAYOUT)) {
                Excerpt header = Excerpt.of(bytes, Limits.MAX_VALUE_BYTES);
                headers.compute(name, (unused, previous) -> header.text());
                headersBase64.compute(name, (unused, previous) -> header.base64());
            }
        });
        for (int maxBytes = MAX_BYTES; ; maxBytes /= 2) {
            Excerpt value = Excerpt.of(originalValue, maxBytes);
            byte[] json = new DeadLetter(
                            rejection.reason(),
                            String.valueOf(detail),
                            metrics,
                            stream,
                            event.topic,
                            event.partition,
                            event.offset,
                            event.eventIndex,
                            event.timestamp,
                            key.text(),
                            key.base64(),
                            value.text(),
                            value.base64(),
                            originalValue != null && originalValue.length > maxBytes,
                            decodedExcerpt.text(),
                            Excerpt.of(event.headers.get(RecordHeaders.LAYOUT), MAX_LAYOUT_BYTES)
                                    .text(),
                            headers,
                            headersBase64,
                            backfillId)
                    .toJson();
            if (json.length <= MAX_BYTES || maxBytes == 0) {
                return json;
            }
        }
    }

    public static DeadLetter parse(byte[] json) {
        return JSON.readValue(json, DeadLetter.class);
    }

    public byte[] toJson() {
        return JSON.writeValueAsBytes(this);
    }

    /** Returns the bytes of the record's value, or a prefix of them if {@link #truncated}. */
    public byte[] decodeValue() {
        if (valueBase64 != null) {
            return Base64.getDecoder().decode(valueBase64);
        }
        return value == null ? new byte[0] : value.getBytes(UTF_8);
    }

    /** Returns an event with this value and these headers, and with no fields. */
    public Event toEvent() {
        Event event = new Event(0);
        event.setValue(decodeValue());
        if (layout != null) {
            event.headers.set(RecordHeaders.LAYOUT, layout.getBytes(UTF_8));
        }
        if (headers != null) {
            headers.forEach((name, text) -> event.headers.set(name, text.getBytes(UTF_8)));
        }
        if (headersBase64 != null) {
            headersBase64.forEach((name, base64) ->
                    event.headers.set(name, Base64.getDecoder().decode(base64)));
        }
        return event;
    }

    /** Returns the event for display: decoded if it is binary and that was possible. */
    @JsonIgnore
    public byte[] getDisplayValue() {
        return decoded == null ? decodeValue() : decoded.getBytes(UTF_8);
    }

    /** Returns {@code topic:partition:offset}, followed by the event index unless that is 0. */
    public static String formatKey(String topic, int partition, long offset, int eventIndex) {
        return topic + ":" + partition + ":" + offset + (eventIndex == 0 ? "" : ":" + eventIndex);
    }

    private record Excerpt(@Nullable String text, @Nullable String base64) {
        static Excerpt of(byte @Nullable [] bytes, int maxBytes) {
            if (bytes == null) {
                return new Excerpt(null, null);
            }
            int length = Math.min(bytes.length, maxBytes);
            CharBuffer text = CharBuffer.allocate(length);
            // Truncation may split a character. That is an error only at the real end of the input.
            boolean endOfInput = length == bytes.length;
            return UTF_8.newDecoder()
                            .decode(ByteBuffer.wrap(bytes, 0, length), text, endOfInput)
                            .isError()
                    ? new Excerpt(null, Base64.getEncoder().encodeToString(Arrays.copyOf(bytes, length)))
                    : new Excerpt(text.flip().toString(), null);
        }
    }
}
