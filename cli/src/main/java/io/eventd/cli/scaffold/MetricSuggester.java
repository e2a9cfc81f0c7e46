package io.eventd.cli.scaffold;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes the first metrics of a source: one over all events, and one for each of its best dimensions. */
final class MetricSuggester {
    private static final int MAX_MEASURES = 3;
    private static final int MAX_DIMENSIONS = 2;
    private static final Pattern ADDITIVE_NAME = Pattern.compile(
            "\\b(amount|total|revenue|sales|cost|fee|tax|quantity|qty|units|count|bytes|size|volume|cents|clicks|tokens)\\b");
    private static final Pattern DURATION_NAME =
            Pattern.compile("\\b(latency|duration|elapsed|took|delay|ms|millis|seconds)\\b");
    private static final Pattern PRICE_NAME = Pattern.compile("\\b(price|value|balance)\\b");
    private static final Pattern ACTOR_NAME =
            Pattern.compile("\\b(user|customer|account|visitor|device|sensor|session|card|client|player)");
    private static final Pattern DIMENSION_NAME =
            Pattern.compile("\\b(type|status|country|region|category|channel|service|level|method|event|action)\\b");

    private final SourceProfile profile;

    private record WindowSettings(String size, String ttl) {}

    MetricSuggester(SourceProfile profile) {
        this.profile = profile;
    }

    static boolean hasMeasureName(SampledField field) {
        return Stream.of(ADDITIVE_NAME, PRICE_NAME).anyMatch(field::hasNameMatching);
    }

    /** @param namesSource whether the pipeline has several sources, so that each metric needs {@code from} */
    List<String> formatMetrics(String sourceName, boolean namesSource, Identifiers metricNames) {
        List<String> from = namesSource ? List.of("from: " + YamlText.formatScalar(sourceName)) : List.of();
        List<String> settings = new ArrayList<>(formatWindow());
        settings.add("values:");
        settings.addAll(YamlText.indentLines(formatValues()));

        List<String> lines = formatMetric(metricNames.createUniqueName(sourceName), List.of(from, settings));
        profile.listCommonFields(FieldRole.DIMENSION).stream()
                .sorted(Comparator.comparing(field -> !field.hasNameMatching(DIMENSION_NAME)))
                .limit(MAX_DIMENSIONS)
                .forEach(field -> lines.addAll(formatMetric(
                        metricNames.createUniqueName(sourceName + "_by_" + field.toIdentifier()),
                        List.of(
                                from,
                                List.of("by: " + YamlText.formatList(List.of(field.formatExpression()))),
                                settings))));
        return lines;
    }

    private static List<String> formatMetric(String name, List<List<String>> sections) {
        List<String> lines = new ArrayList<>(List.of(YamlText.formatScalar(name) + ":"));
        sections.forEach(section -> lines.addAll(YamlText.indentLines(section)));
        return lines;
    }

    /** The rows of a table, and the events of a file without times, get running totals. */
    private List<String> formatWindow() {
        TimeField time = profile.time();
        if (profile.key() != null || (time == null && profile.sample().origin() == SourceSample.Origin.FILE)) {
            return List.of();
        }
        WindowSettings window = selectWindow(
                time != null
                        ? time.timesByEvent().values().stream()
                        : profile.sample().events().stream().map(SourceSample.SampledEvent::timestamp));
        return List.of(
                "window: {size: " + window.size() + "}",
                "emit: live  # publishes open windows too",
                "ttl: " + window.ttl() + "  # how long a result stays in Redis");
    }

    /** Selects the shortest window that would usually contain several distinct event times. */
    private static WindowSettings selectWindow(Stream<Long> eventTimes) {
        List<Long> times = eventTimes.distinct().sorted().toList();
        long medianGapMillis = IntStream.range(1, times.size())
                .mapToLong(index -> times.get(index) - times.get(index - 1))
                .sorted()
                .skip(Math.max(0, times.size() - 1) / 2)
                .findFirst()
                .orElse(0);
        if (medianGapMillis <= Duration.ofSeconds(30).toMillis()) {
            return new WindowSettings("1m", "1d");
        }
        return medianGapMillis <= Duration.ofMinutes(30).toMillis()
                ? new WindowSettings("1h", "30d")
                : new WindowSettings("1d", "365d");
    }

    private List<String> formatValues() {
        List<String> lines = new ArrayList<>(List.of((profile.key() == null ? "events" : "rows") + ": count(*)"));
        Identifiers valueNames = new Identifiers();
        profile.listCommonFields(FieldRole.MEASURE).stream()
                .sorted(Comparator.comparing(field -> !hasMeasureName(field) && !field.hasNameMatching(DURATION_NAME)))
                .limit(MAX_MEASURES)
                .forEach(field -> {
                    if (field.hasNameMatching(ADDITIVE_NAME)) {
                        lines.add(formatValue(valueNames, "sum", "sum(%s)", field));
                    } else if (field.hasNameMatching(DURATION_NAME) && profile.key() == null) {
                        lines.add(formatValue(valueNames, "p95", "percentile(%s, 0.95)", field));
                    } else {
                        lines.add(formatValue(valueNames, "avg", "round(avg(%s), 2)", field));
                    }
                });
        profile.listCommonFields(FieldRole.ID).stream()
                .filter(field -> field.hasNameMatching(ACTOR_NAME)
                        && field.countDistinctValues() < field.valuesByEvent().size())
                .limit(1)
                .forEach(field -> lines.add(formatValue(valueNames, "distinct", "count(distinct %s)", field)));
        return lines;
    }

    private static String formatValue(Identifiers valueNames, String prefix, String template, SampledField field) {
        return valueNames.createUniqueName(prefix + "_" + field.toIdentifier()) + ": "
                + YamlText.formatCall(template.formatted(field.formatExpression()));
    }
}
