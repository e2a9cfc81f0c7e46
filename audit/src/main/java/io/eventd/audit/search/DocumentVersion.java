package io.eventd.audit.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.audit.row.GroupKeys;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.Digests;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Metric;
import io.eventd.core.result.MetricRecord;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A document of the index, or the document that a record should produce. Serialized rows sort by id, with the scanned
 * document first and the records in offset order.
 *
 * @param content a comparable text of its fields, or null if it retracts the result
 * @param timestamp the Kafka timestamp of a record, or 0
 */
record DocumentVersion(
        String id,
        Origin origin,
        long offset,
        ResultName name,
        @Nullable String content,
        long timestamp) {
    private static final List<String> COPIED_FIELDS =
            List.of("metric", "dimension", "dimensionValue", "closed", "generation", "events", "payload");

    enum Origin {
        SCANNED,
        /** A record that the target had passed before the scan. */
        APPLIED,
        PENDING
    }

    /** @param windowStart {@link ResultKey#TOTAL} for a result without a window */
    record ResultName(String text, long windowStart) {}

    static DocumentVersion ofHit(JsonNode hit) {
        JsonNode document = hit.path("_source");
        Long windowStart = parseTime(document.path("windowStart"));
        String id = hit.path("_id").asString();
        String content = document.path("retracted").asBoolean(false) && !document.has("metric")
                ? null
                : formatContent(
                        document,
                        Arrays.asList(
                                parseTime(document.path("@timestamp")),
                                windowStart,
                                parseTime(document.path("windowEnd"))),
                        document.path("by")
                                .valueStream()
                                .map(value -> value.isNull() ? GroupKeys.NULL_PART : value.asString(""))
                                .toList(),
                        Stream.concat(
                                document.path("numbers").valueStream(),
                                document.path("texts").valueStream()));
        ResultName name = new ResultName("document " + id, Objects.requireNonNullElse(windowStart, ResultKey.TOTAL));
        return new DocumentVersion(id, Origin.SCANNED, hit.path("_version").asLong() / 2, name, content, 0);
    }

    /** @param result null for a tombstone */
    static DocumentVersion ofRecord(
            ConsumerRecord<byte[], byte[]> record, @Nullable MetricRecord result, Origin origin) {
        long windowStart = result == null || result.windowStart() == null ? ResultKey.TOTAL : result.windowStart();
        return new DocumentVersion(
                Digests.digestBytes(List.of(record.key()), 16),
                origin,
                record.offset(),
                new ResultName(new String(record.key(), UTF_8), windowStart),
                result == null || result.payload() == null ? null : formatExpectedContent(record, result),
                record.timestamp());
    }

    private static String formatExpectedContent(ConsumerRecord<byte[], byte[]> record, MetricRecord result) {
        JsonNode json = JsonMapper.shared().readTree(record.value());
        long time = Objects.requireNonNullElse(
                result.windowStart(), Objects.requireNonNullElse(result.windowEnd(), record.timestamp()));
        List<String> groupValues = result.dimension().equals(Metric.GLOBAL)
                ? List.of()
                : Stream.of(result.dimensionValue().split(":", -1))
                        .map(part -> part.replace("%3A", ":").replace("%25", "%"))
                        .toList();
        return formatContent(
                json,
                Arrays.asList(time, result.windowStart(), result.windowEnd()),
                groupValues,
                json.path("payload").valueStream());
    }

    /** Of {@code values}, the numbers, texts and booleans are compared, whatever their fields are called. */
    private static String formatContent(
            JsonNode json, List<@Nullable Long> times, List<String> groupValues, Stream<JsonNode> values) {
        List<String> scalars = values.filter(value -> value.isValueNode() && !value.isNull())
                .map(value ->
                        value.isNumber() ? Double.toString(value.numberValue().doubleValue()) : value.asString())
                .sorted()
                .toList();
        return COPIED_FIELDS.stream().map(json::path).toList() + ", times " + times + ", by " + groupValues
                + ", values " + scalars;
    }

    private static @Nullable Long parseTime(JsonNode text) {
        try {
            return Instant.parse(text.asString("")).toEpochMilli();
        } catch (DateTimeException _) {
            return null;
        }
    }

    ByteWriter write(ByteWriter row) {
        row.writeString(id);
        row.writeBoolean(origin != Origin.SCANNED);
        OrderedEncoding.writeLong(row, offset);
        row.writeString(origin.name());
        row.writeString(name.text());
        row.writeSigned(name.windowStart());
        row.writeString(Objects.requireNonNullElse(content, ""));
        row.writeSigned(timestamp);
        return row;
    }

    static DocumentVersion read(ByteReader row) {
        String id = row.readString();
        row.skip(1);
        long offset = OrderedEncoding.readLong(row);
        Origin origin = Origin.valueOf(row.readString());
        ResultName name = new ResultName(row.readString(), row.readSigned());
        String content = row.readString();
        return new DocumentVersion(id, origin, offset, name, content.isEmpty() ? null : content, row.readSigned());
    }
}
