package io.eventd.cli.regression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.FatalException;
import io.eventd.core.result.MetricRecord;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A file of expected results. The order of its lines and properties, and the notation of its numbers, do not matter. */
public final class ExpectedResults {
    private static final int MAX_VALUE_CHARACTERS = 300;
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();
    private static final Comparator<JsonNode> SCALAR_COMPARATOR = (left, right) -> left.isNumber() && right.isNumber()
            ? left.decimalValue().compareTo(right.decimalValue())
            : left.equals(right) ? 0 : 1;

    private final Map<ResultKey, MetricRecord> resultsByKey = new LinkedHashMap<>();

    private record ResultKey(String metric, @Nullable Long windowStart, String group) {
        static ResultKey of(MetricRecord result) {
            return new ResultKey(result.metric(), result.windowStart(), result.dimensionValue());
        }

        String format() {
            return metric + (windowStart == null ? "" : " " + Instant.ofEpochMilli(windowStart)) + " " + group;
        }
    }

    private ExpectedResults() {}

    public static ExpectedResults read(Path file) throws IOException {
        if (!Files.exists(file)) {
            throw new FatalException(file + " does not exist. `eventd test --update` writes it.");
        }
        ExpectedResults expected = new ExpectedResults();
        List<String> lines = new String(Files.readAllBytes(file), UTF_8).lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            if (!lines.get(index).isBlank()) {
                expected.addLine(lines.get(index), file + ":" + (index + 1));
            }
        }
        return expected;
    }

    private void addLine(String line, String location) {
        MetricRecord result;
        try {
            result = MetricRecord.parse(line.getBytes(UTF_8));
            readPayload(result);
        } catch (JacksonException _) {
            throw new FatalException(location + " is not a result as `eventd run --json` prints it.");
        }
        if (resultsByKey.put(ResultKey.of(result), result) != null) {
            throw new FatalException(location + " repeats the metric, window and group of an earlier line.");
        }
    }

    public static void write(Path file, List<MetricRecord> results) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            for (MetricRecord result : results) {
                out.write(result.toJson());
                out.write('\n');
            }
        }
    }

    /** Returns one line for each result that is unexpected, different or missing. */
    public List<String> listDifferences(List<MetricRecord> actualResults) {
        Map<ResultKey, MetricRecord> remaining = new LinkedHashMap<>(resultsByKey);
        List<String> differences = new ArrayList<>();
        for (MetricRecord actual : actualResults) {
            ResultKey key = ResultKey.of(actual);
            MetricRecord expected = remaining.remove(key);
            if (expected == null) {
                differences.add(key.format() + ": unexpected result " + formatValue(readPayload(actual)));
            } else if (!expected.equals(actual)) {
                List<String> changes = compareResults(actual, expected);
                if (!changes.isEmpty()) {
                    differences.add(key.format() + ": " + String.join("; ", changes));
                }
            }
        }
        remaining.forEach((key, expected) ->
                differences.add(key.format() + ": missing result " + formatValue(readPayload(expected))));
        return differences;
    }

    private static List<String> compareResults(MetricRecord actual, MetricRecord expected) {
        List<String> changes = compareProperties(readPayload(actual), readPayload(expected), "");
        changes.addAll(compareProperties(readMetadata(actual), readMetadata(expected), "the record's "));
        return changes;
    }

    private static List<String> compareProperties(JsonNode actual, JsonNode expected, String prefix) {
        Set<String> names = new LinkedHashSet<>(actual.propertyNames());
        names.addAll(expected.propertyNames());
        List<String> changes = new ArrayList<>();
        for (String name : names) {
            if (!actual.path(name).equals(SCALAR_COMPARATOR, expected.path(name))) {
                changes.add(prefix + name + " is " + formatValue(actual.path(name)) + ", expected "
                        + formatValue(expected.path(name)));
            }
        }
        return changes;
    }

    private static JsonNode readPayload(MetricRecord result) {
        return MAPPER.readTree(String.valueOf(result.payload()));
    }

    private static JsonNode readMetadata(MetricRecord result) {
        return ((ObjectNode) MAPPER.readTree(result.toJson())).without("payload");
    }

    private static String formatValue(JsonNode value) {
        return value.isMissingNode() ? "absent" : DisplayFormats.abbreviate(value.toString(), MAX_VALUE_CHARACTERS);
    }
}
