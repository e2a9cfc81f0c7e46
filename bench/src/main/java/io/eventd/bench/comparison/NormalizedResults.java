package io.eventd.bench.comparison;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Metric;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The last version of each result on a topic, normalized so that the output of different systems can be compared. */
final class NormalizedResults {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private static final int MAX_PAYLOAD_LENGTH = 100;

    private final Map<String, String> payloads = new HashMap<>();
    private final Map<String, TrailingValues> trailingValuesByGroup = new HashMap<>();

    /** The payload is kept as text, which takes a fraction of the memory of a tree. */
    private record TrailingValues(long windowEnd, String payloadJson) {}

    /** A top-N result counts as one result per rank, which is how Flink SQL emits it. */
    void add(byte[] json) {
        JsonNode result = JSON.readTree(json);
        String window = formatWindow(result.path("metric").asString(), result);
        String group = result.path("dimensionValue").asString();
        JsonNode payload = result.required("payload");
        if (payload.has("top")) {
            int rank = 0;
            for (JsonNode entry : payload.required("top")) {
                payloads.put(window + formatRank(group, ++rank), normalize(entry));
            }
        } else if (payload.isNull()) {
            payloads.remove(window + group);
        } else {
            payloads.put(window + group, normalize(payload));
        }
    }

    /**
     * Adds a row of an SQL script. Its columns are named after the groups and values of {@code metric}. A window adds
     * {@code windowStart} and {@code windowEnd}, and a ranking {@code rowNumber}.
     */
    void addRow(Metric metric, byte[] json) {
        JsonNode row = JSON.readTree(json);
        ObjectNode payload = JSON.createObjectNode();
        metric.values().forEach(value -> payload.set(value.name(), row.required(value.name())));
        String group = formatGroup(metric.by(), row);
        Metric.Top top = metric.top();
        if (top != null) {
            payload.put("dimensionValue", group);
            group = formatRank(
                    formatGroup(top.per(), row), row.required("rowNumber").asInt());
        }
        payloads.put(formatWindow(metric.name(), row) + group, normalize(payload));
    }

    /**
     * Keeps each group's values with the greatest {@code windowEnd}. Records with equal ends are merged, because
     * sliding windows emit each horizon separately.
     */
    void addTrailing(byte[] json) {
        JsonNode result = JSON.readTree(json);
        String group = result.path("dimensionValue").asString();
        long windowEnd = result.required("windowEnd").asLong();
        TrailingValues previous = trailingValuesByGroup.get(group);
        if (previous != null && previous.windowEnd > windowEnd) {
            return;
        }
        JsonNode payload = result.required("payload");
        if (payload.isNull()) {
            trailingValuesByGroup.remove(group);
            payloads.remove(group);
            return;
        }
        if (previous != null && previous.windowEnd == windowEnd) {
            payload = JSON.readTree(previous.payloadJson).asObject().setAll(payload.asObject());
        }
        trailingValuesByGroup.put(group, new TrailingValues(windowEnd, payload.toString()));
        payloads.put(group, normalize(payload));
    }

    int size() {
        return payloads.size();
    }

    /** Describes one difference from the expected results, or returns empty if they are equal. */
    Optional<String> findDifference(NormalizedResults expected) {
        for (var result : expected.payloads.entrySet()) {
            String actual = payloads.getOrDefault(result.getKey(), "missing");
            if (!actual.equals(result.getValue())) {
                return Optional.of(result.getKey() + " is " + actual + ", not " + result.getValue());
            }
        }
        return payloads.keySet().stream()
                .filter(key -> !expected.payloads.containsKey(key))
                .findAny()
                .map(key -> key + " is unexpected");
    }

    private static String formatWindow(String metricName, JsonNode result) {
        return result.hasNonNull("windowStart")
                ? metricName + " " + result.get("windowStart").asLong() + ".."
                        + result.required("windowEnd").asLong() + " "
                : metricName + " ";
    }

    private static String formatRank(String rankingGroup, int rank) {
        return rankingGroup.equals(Metric.GLOBAL) ? Integer.toString(rank) : rankingGroup + ":" + rank;
    }

    /** The values of the columns need no escaping. */
    private static String formatGroup(List<String> columns, JsonNode row) {
        StringJoiner group = new StringJoiner(":").setEmptyValue(Metric.GLOBAL);
        for (String column : columns) {
            JsonNode value = row.required(column);
            group.add(value.isNull() ? "%null" : value.asString());
        }
        return group.toString();
    }

    /** The end of a long payload is replaced by a digest, so that millions of results fit in memory. */
    private static String normalize(JsonNode payload) {
        Map<String, String> values = new TreeMap<>();
        payload.forEachEntry((name, value) -> values.put(name, formatValue(value)));
        String text = values.toString();
        return text.length() <= MAX_PAYLOAD_LENGTH
                ? text
                : text.substring(0, MAX_PAYLOAD_LENGTH / 2) + "... " + UUID.nameUUIDFromBytes(text.getBytes(UTF_8));
    }

    /** Numbers are equal as decimals: 1.50 is 1.5, and nothing is rounded. */
    private static String formatValue(JsonNode value) {
        if (value.isString()) {
            return '"' + value.stringValue() + '"';
        }
        if (value.isIntegralNumber()) {
            return value.asString();
        }
        return value.isNumber() ? value.decimalValue().stripTrailingZeros().toPlainString() : value.toString();
    }
}
