package io.eventd.cli.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.repair.Repair;
import io.eventd.core.result.DeadLetter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * One line of {@code dead-letters --json} after the user has edited it. A property that it omits is unchanged.
 */
record CorrectedLine(long lineNumber, EventPosition position, JsonNode json) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(JsonNodeFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();

    static CorrectedLine parse(long lineNumber, byte[] text) {
        JsonNode json;
        try {
            json = JSON.readTree(text);
        } catch (JacksonException _) {
            throw new InvalidCorrectionException("is not valid JSON in UTF-8; inside value, a quote is written \\\"");
        }
        JsonNode eventIndex = json.path("eventIndex");
        if (!json.path("topic").isString()
                || !json.path("partition").canConvertToInt()
                || !json.path("offset").canConvertToLong()
                || !(eventIndex.isMissingNode() || eventIndex.canConvertToInt())) {
            throw new InvalidCorrectionException(
                    "has no topic, partition and offset; replay takes the lines of `dead-letters --json`");
        }
        return new CorrectedLine(
                lineNumber,
                new EventPosition(
                        json.path("topic").asString(),
                        json.path("partition").asInt(),
                        json.path("offset").asLong(),
                        eventIndex.asInt(0)),
                json);
    }

    /**
     * Returns empty if the line is unchanged.
     *
     * @param deadLetters those at this position; the first is the event's own, if it has one
     */
    Optional<Repair.Correction> findCorrection(List<DeadLetter> deadLetters, SourceConfig.Format format) {
        DeadLetter original = deadLetters.getFirst();
        List<ObjectNode> originals =
                deadLetters.stream().map(JSON::<ObjectNode>valueToTree).toList();
        List<String> changedValues = Stream.of("value", "valueBase64", "decoded")
                .filter(name -> isChanged("/" + name, originals))
                .toList();
        Long timestamp = isChanged("/timestamp", originals) ? readTimestamp() : null;
        String key = findChangedBytes(originals, "/key", "/keyBase64");
        Map<String, String> headers = findChangedHeaders(originals);
        if (changedValues.isEmpty() && timestamp == null && key == null && headers.isEmpty()) {
            return Optional.empty();
        }
        if (changedValues.size() > 1) {
            throw new InvalidCorrectionException("changes " + String.join(" and ", changedValues) + "; change one");
        }
        String valueName = changedValues.isEmpty() ? null : changedValues.getFirst();
        requireWholeEvent(original, valueName);
        byte[] value = valueName == null ? original.decodeValue() : readBytes("/" + valueName);
        if (value.length > Repair.MAX_VALUE_BYTES) {
            throw new InvalidCorrectionException("a value may have at most " + (Repair.MAX_VALUE_BYTES >> 20) + " MiB");
        }
        boolean decoded = format instanceof SourceConfig.Format.Binary
                && ("decoded".equals(valueName) || ("value".equals(valueName) && startsWithBrace(value)));
        return Optional.of(
                new Repair.Correction(Base64.getEncoder().encodeToString(value), decoded, timestamp, key, headers));
    }

    private void requireWholeEvent(DeadLetter original, @Nullable String valueName) {
        if (json.hasNonNull("stream") || (valueName == null && original.stream() != null)) {
            throw new InvalidCorrectionException(
                    "is a row, whose value has only some fields; remove stream, and set value to the whole event");
        }
        boolean isTruncated = valueName == null
                ? original.truncated()
                : !valueName.equals("decoded") && json.path("truncated").asBoolean(false);
        if (isTruncated) {
            throw new InvalidCorrectionException(
                    "has a truncated value; remove truncated, and set value to the whole event");
        }
    }

    private Map<String, String> findChangedHeaders(List<ObjectNode> originals) {
        Map<String, String> headers = new TreeMap<>();
        headers.compute(RecordHeaders.LAYOUT, (_, _) -> findChangedBytes(originals, "/layout"));
        Stream.of("headers", "headersBase64")
                .flatMap(property -> json.path(property).propertyNames().stream())
                .forEach(name -> {
                    String suffix = "/" + name.replace("~", "~0").replace("/", "~1");
                    headers.compute(
                            name,
                            (_, _) -> findChangedBytes(originals, "/headers" + suffix, "/headersBase64" + suffix));
                });
        return headers;
    }

    /** Returns the bytes as Base64, or null if none of the properties is changed. */
    private @Nullable String findChangedBytes(List<ObjectNode> originals, String... pointers) {
        return Stream.of(pointers)
                .filter(pointer -> isChanged(pointer, originals))
                .findFirst()
                .map(pointer -> Base64.getEncoder().encodeToString(readBytes(pointer)))
                .orElse(null);
    }

    private boolean isChanged(String pointer, List<ObjectNode> originals) {
        String text = toText(json.at(pointer));
        return text != null && originals.stream().noneMatch(original -> text.equals(toText(original.at(pointer))));
    }

    private byte[] readBytes(String pointer) {
        String text = Objects.requireNonNull(toText(json.at(pointer)));
        if (!pointer.matches("/\\w+Base64(/.*)?")) {
            return text.getBytes(UTF_8);
        }
        try {
            return Base64.getDecoder().decode(text.replaceAll("\\s", ""));
        } catch (IllegalArgumentException _) {
            throw new InvalidCorrectionException(pointer.substring(1) + " is not Base64");
        }
    }

    private long readTimestamp() {
        JsonNode timestamp = json.path("timestamp");
        if (!timestamp.canConvertToLong()) {
            throw new InvalidCorrectionException("timestamp must be a number of epoch milliseconds");
        }
        return timestamp.asLong();
    }

    /** A value may be written as JSON itself, instead of as a string that holds it. */
    private static @Nullable String toText(JsonNode node) {
        return node.isMissingNode() || node.isNull() ? null : node.isString() ? node.asString() : node.toString();
    }

    private static boolean startsWithBrace(byte[] value) {
        return new String(value, UTF_8).stripLeading().startsWith("{");
    }
}
