package io.eventd.core.result;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.exc.StreamReadException;

/**
 * One version of one result. Versions are ordered by ({@code generation}, {@code events}, {@code closed}), and those
 * of a trailing window by ({@code generation}, {@code windowEnd}, {@code events}).
 *
 * @param windowStart null for a running total or a trailing window
 * @param windowEnd null for a running total; for a trailing window, the time as of which the result was computed
 * @param payload the text of a JSON object, or null if this version retracts the result
 */
public record MetricRecord(
        String metric,
        String dimension,
        String dimensionValue,
        @Nullable Long windowStart,
        @Nullable Long windowEnd,
        boolean closed,
        int generation,
        long events,
        @Nullable String payload) {

    /** Throws a {@link tools.jackson.core.JacksonException} if the bytes are not such a record. */
    public static MetricRecord parse(byte[] json) {
        String metric = null;
        String dimension = null;
        String dimensionValue = null;
        Long windowStart = null;
        Long windowEnd = null;
        boolean closed = false;
        int generation = 0;
        long events = 0;
        String payload = null;
        try (JsonParser parser = MetricRecordWriter.JSON_FACTORY.createParser(ObjectReadContext.empty(), json)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken() == JsonToken.VALUE_NULL) {
                    continue;
                }
                switch (name) {
                    case "metric" -> metric = parser.getString();
                    case "dimension" -> dimension = parser.getString();
                    case "dimensionValue" -> dimensionValue = parser.getString();
                    case "windowStart" -> windowStart = parser.getLongValue();
                    case "windowEnd" -> windowEnd = parser.getLongValue();
                    case "closed" -> closed = parser.getBooleanValue();
                    case "generation" -> generation = parser.getIntValue();
                    case "events" -> events = parser.getLongValue();
                    case "payload" -> payload = readRawJson(parser, json);
                    default -> parser.skipChildren();
                }
            }
            if (metric == null || dimension == null || dimensionValue == null || generation < 1) {
                throw new StreamReadException(parser, "not a MetricRecord");
            }
        }
        return new MetricRecord(
                metric, dimension, dimensionValue, windowStart, windowEnd, closed, generation, events, payload);
    }

    /** Returns a tombstone as a retraction with no dimension or version, or null unless its key is that of a trailing result. */
    public static @Nullable MetricRecord parseTombstone(byte @Nullable [] key, long timestamp) {
        String[] segments = key == null ? new String[0] : new String(key, UTF_8).split(":", 3);
        return segments.length == 3 && segments[1].equals("current")
                ? new MetricRecord(segments[0], "", segments[2], null, timestamp, false, 0, 0, null)
                : null;
    }

    /** Copies the current value's text, since a round trip through a tree could change the digits of its numbers. */
    private static String readRawJson(JsonParser parser, byte[] json) {
        int startOffset = (int) parser.currentTokenLocation().getByteOffset();
        parser.skipChildren();
        return new String(json, startOffset, (int) parser.currentLocation().getByteOffset() - startOffset, UTF_8);
    }

    public boolean isTrailing() {
        return windowStart == null && windowEnd != null;
    }

    public byte[] toJson() {
        try (MetricRecordWriter writer = new MetricRecordWriter(metric, dimension, generation)) {
            writer.setWindow(windowStart, windowEnd, closed);
            String text = payload == null ? "null" : payload;
            ByteWriter json =
                    writer.write(ByteReader.of(dimensionValue.getBytes(UTF_8)), events, out -> out.writeRawValue(text));
            return json.toByteArray();
        }
    }
}
