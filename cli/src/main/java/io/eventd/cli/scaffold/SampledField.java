package io.eventd.cli.scaffold;

import io.eventd.core.expression.EventScope;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * One field of a sample.
 *
 * @param names the segments of its path
 * @param valuesByEvent its values by the index of the event, without nulls
 */
record SampledField(List<String> names, SequencedMap<Integer, JsonNode> valuesByEvent) {
    private static final int MAX_FIELDS = 500;
    private static final int MAX_DEPTH = 6;
    private static final Pattern USABLE_NAME = Pattern.compile("\\P{Cs}{1,200}");
    private static final Pattern BARE_NAME =
            Pattern.compile("(?!(?i:null|true|false|not|case|distinct|interval|current_\\w+|local\\w+)$)[A-Za-z_]\\w*");
    private static final Pattern WORD_BOUNDARY = Pattern.compile("[^\\p{L}]+|(?<=\\p{Ll})(?=\\p{Lu})");

    /** Returns the scalars and arrays of {@code rows}, in order of first occurrence. */
    static List<SampledField> collectFields(List<JsonNode> rows) {
        Map<List<String>, SampledField> fields = new LinkedHashMap<>();
        for (int index = 0; index < rows.size(); index++) {
            JsonNode row = rows.get(index);
            boolean hasWrapper = !SourceSample.unwrapPayload(row).equals(row);
            if (hasWrapper) {
                addValue(fields, List.of("payload"), row.path("payload"), index);
            } else if (row.isObject()) {
                addValue(fields, List.of(), row, index);
            }
        }
        return fields.values().stream()
                .filter(field -> !EventScope.RESERVED_NAMES.contains(field.names.getFirst()))
                .toList();
    }

    private static void addValue(
            Map<List<String>, SampledField> fields, List<String> names, JsonNode value, int eventIndex) {
        if (value.isObject()) {
            for (Map.Entry<String, JsonNode> property : value.properties()) {
                if (names.size() < MAX_DEPTH
                        && USABLE_NAME.matcher(property.getKey()).matches()) {
                    List<String> path = Stream.concat(names.stream(), Stream.of(property.getKey()))
                            .toList();
                    addValue(fields, path, property.getValue(), eventIndex);
                }
            }
        } else if (!value.isNull() && (fields.size() < MAX_FIELDS || fields.containsKey(names))) {
            fields.computeIfAbsent(names, _ -> new SampledField(names, new LinkedHashMap<>()))
                    .valuesByEvent
                    .put(eventIndex, value);
        }
    }

    static String formatValue(JsonNode value) {
        return value.isString() ? value.asString() : value.toString();
    }

    /** Returns the path in expression syntax. */
    String formatExpression() {
        return names.stream().map(SampledField::quoteName).collect(Collectors.joining("."));
    }

    static String quoteName(String name) {
        return BARE_NAME.matcher(name).matches() ? name : '"' + name.replace("\"", "\"\"") + '"';
    }

    String toIdentifier() {
        return Identifiers.toIdentifier(String.join("_", names), "field").replace('-', '_');
    }

    /** Returns the words of the path in lower case, separated by spaces: {@code user.firstName} is "user first name". */
    String formatWords() {
        return WORD_BOUNDARY
                .matcher(String.join(" ", names))
                .replaceAll(" ")
                .strip()
                .toLowerCase(Locale.ROOT);
    }

    boolean hasNameMatching(Pattern pattern) {
        return pattern.matcher(formatWords()).find();
    }

    Stream<String> streamTexts() {
        return valuesByEvent.values().stream().map(SampledField::formatValue);
    }

    long countDistinctValues() {
        return streamTexts().distinct().count();
    }
}
