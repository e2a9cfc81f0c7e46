package io.eventd.core.pipelinefile;

import io.eventd.core.Limits;
import io.eventd.core.NameSuggester;
import io.eventd.core.config.CalendarDuration;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Metric.RetentionMode;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Parses one entry of {@code metrics}, and compiles it to validate its expressions. */
final class MetricConfigParser {
    static final List<String> SETTINGS =
            List.of("from", "where", "by", "window", "values", "having", "top", "emit", "lateness", "ttl", "keep");
    static final List<String> TOP_SETTINGS = List.of("n", "by", "per", "order");
    static final List<String> ORDERS = List.of("descending", "ascending");
    static final List<String> EMIT_MODES = List.of("on-close", "live");
    static final List<String> RETENTION_MODES = List.of("windows", "latest");

    /** With a colon in the name, the Redis keys of two metrics could collide. */
    static final String NAME_PATTERN = "[\\p{L}\\p{N}_.-]{1,200}";

    private static final int MAX_TOP_N = 1000;
    private static final int DEFAULT_TTL_WINDOWS = 5;
    private static final Duration MIN_DEFAULT_TTL = Duration.ofMinutes(5);

    /** Maps an expression back to its node, so that a compile error is reported on the right line. */
    private record ExpressionLocation(String setting, String expression, ConfigNode node) {}

    private final ConfigNode metric;
    private final List<ExpressionLocation> expressionLocations = new ArrayList<>();

    private MetricConfigParser(ConfigNode metric) {
        this.metric = metric;
    }

    static Metric parse(String name, ConfigNode node, InputGraphParser inputs) {
        if (!name.matches(NAME_PATTERN)) {
            node.reportError("a metric's name must have at most 200 letters, digits, -, _ and .");
        }
        return new MetricConfigParser(node.rejectUnknownKeys(SETTINGS)).parse(name, inputs);
    }

    private Metric parse(String name, InputGraphParser inputs) {
        List<String> from = inputs.parseFrom(metric.get("from"));
        StreamNode input = inputs.createPlanNode(from);
        TimeSettings time = input.time();
        WindowSpec window = parseWindow(input);
        List<String> by = parseGroupBy();
        List<NamedExpression> values = parseValues();
        Metric config = new Metric(
                name,
                from,
                readExpression("where", metric.get("where")).orElse(null),
                by,
                window,
                values,
                readExpression("having", metric.get("having")).orElse(null),
                parseTop(window, by, values),
                parseEmitsLive(window),
                parseLatenessMillis(window, input),
                parseTtl(window),
                parseRetentionModes(window));
        long maxResultBytes = CompiledSource.validateMetric(
                config,
                time,
                (setting, expression, message) -> expressionLocations.stream()
                        .filter(location -> location.setting().equals(setting)
                                && location.expression().equals(expression))
                        .forEach(location -> location.node().reportErrorUnlessSecret(message)));
        if (maxResultBytes > Limits.MAX_RESULT_BYTES) {
            metric.reportError(
                    "one result could take %d MiB, and the limit is %d; lower top.n or the n of recent, or retain fewer text values"
                            .formatted((maxResultBytes >> 20) + 1, Limits.MAX_RESULT_BYTES >> 20));
        }
        rejectAmbiguousZone(input);
        if (input.retracts()) {
            RetractionValidator.validateMetric(metric, window);
        }
        return config;
    }

    private void rejectAmbiguousZone(StreamNode input) {
        expressionLocations.stream()
                .filter(location -> RowExpressionValidator.usesAmbiguousZone(location.expression(), input))
                .forEach(location -> location.node()
                        .reportError("it depends on time.zone, which differs between the metric's sources;"
                                + " name a zone, as in hour(t, 'UTC') or timestampadd(day, 1, t, 'UTC')"));
    }

    private WindowSpec parseWindow(StreamNode input) {
        ConfigNode node = metric.get("window");
        WindowSpec window = WindowConfigParser.parse(node, input.time().zone());
        for (SourceNode source : input.rowSources()) {
            ZoneId zone = source.time().zone();
            if (!zone.normalized().equals(input.time().zone().normalized())
                    && !WindowConfigParser.parse(node, zone).equals(window)) {
                node.reportError(
                        "its bounds depend on time.zone, which differs between sources %s and %s; set window.zone"
                                .formatted(input.rowSources().getFirst().name(), source.name()));
            }
        }
        return window;
    }

    private long parseLatenessMillis(WindowSpec window, StreamNode input) {
        ConfigNode lateness = metric.get("lateness");
        // A join or a sequence upstream uses the metric's lateness.
        if (window instanceof WindowSpec.Trailing && input.depth() == 0) {
            lateness.rejectIfPresent("no event is late for a trailing window; remove this setting");
        }
        return lateness.parseWith(SourceConfigParser::parseMillis)
                .orElse(input.rowSources().stream()
                        .mapToLong(source -> source.time().latenessMillis())
                        .max()
                        .orElseThrow());
    }

    private Optional<String> readExpression(String setting, ConfigNode node) {
        Optional<String> expression = node.getExpression();
        expression.ifPresent(text -> expressionLocations.add(new ExpressionLocation(setting, text, node)));
        return expression;
    }

    private List<String> parseGroupBy() {
        List<String> by = new ArrayList<>();
        for (ConfigNode item : metric.get("by").getItems()) {
            readExpression("by", item.requireValue("by: [userId]")).ifPresent(text -> {
                if (text.matches("\\p{L}[\\w.]*+(?:-\\p{L}[\\w.]*+)++")) {
                    item.reportErrorUnlessSecret(
                            "%s is a subtraction; write '\"%s\"' for the field, or put spaces around the minus"
                                    .formatted(text, text));
                }
                by.add(text);
            });
        }
        return List.copyOf(by);
    }

    private List<NamedExpression> parseValues() {
        List<NamedExpression> values = new ArrayList<>();
        metric.get("values")
                .requireValue("values: {count: count(*)}")
                .getEntries()
                .forEach((name, value) -> {
                    if (name.equals("dimensionValue") && metric.get("top").isPresent()) {
                        value.reportError("is reserved for the group key of top-N entries; choose another name");
                    }
                    values.add(new NamedExpression(
                            name,
                            readExpression("values", value.requireValue("count(*)"))
                                    .orElse("null")));
                });
        return List.copyOf(values);
    }

    private Metric.@Nullable Top parseTop(WindowSpec window, List<String> by, List<NamedExpression> values) {
        ConfigNode top = metric.get("top");
        if (!top.isPresent()) {
            return null;
        }
        top.rejectUnknownKeys(TOP_SETTINGS);
        if (window instanceof WindowSpec.Session) {
            top.reportError(
                    "is not supported for session windows, whose bounds differ by group; use a window with a size");
        } else if (metric.get("by").getItems().isEmpty()) {
            top.reportError("ranks groups, so the metric requires by");
        }
        List<String> names = values.stream().map(NamedExpression::name).toList();
        Optional<String> sortValueName = top.get("by").requireValue("by: count").parseWith(name -> {
            if (!names.isEmpty() && !names.contains(name)) {
                throw new IllegalArgumentException(
                        "expected the name of a value; " + NameSuggester.formatSuggestion(name, names));
            }
            return name;
        });
        List<String> per = top.get("per").getItems().stream()
                .flatMap(item -> item
                        .getExpression()
                        .flatMap(expression -> item.parseWith(text -> findGroupByExpression(by, expression)))
                        .stream())
                .distinct()
                .toList();
        return new Metric.Top(
                top.get("n")
                        .requireValue("n: 10")
                        .parseWith(MetricConfigParser::parseTopN)
                        .orElse(1),
                sortValueName.orElse(""),
                per,
                top.get("order").parseKeyword(ORDERS).equals(Optional.of("ascending")));
    }

    private static int parseTopN(String text) {
        int n = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
        if (n < 1 || n > MAX_TOP_N) {
            throw new IllegalArgumentException("expected an integer from 1 to " + MAX_TOP_N);
        }
        return n;
    }

    /** Returns the element of {@code by} that is equivalent to {@code text}. */
    private static String findGroupByExpression(List<String> by, String text) {
        return by.stream()
                .filter(candidate -> canonicalize(candidate).equals(canonicalize(text)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected an expression from the metric's by"));
    }

    private static String canonicalize(String text) {
        try {
            return Expression.parse(text).canonical();
        } catch (ExpressionException alreadyReported) {
            return text;
        }
    }

    private boolean parseEmitsLive(WindowSpec window) {
        Optional<String> emit = metric.get("emit").parseKeyword(EMIT_MODES);
        if (!window.hasBounds() && emit.equals(Optional.of("on-close"))) {
            metric.get("emit")
                    .reportError(
                            window instanceof WindowSpec.Trailing
                                    ? "a trailing window never closes; remove this setting"
                                    : "a running total never closes; set window, or remove this setting");
        }
        return !window.hasBounds() || emit.equals(Optional.of("live"));
    }

    private @Nullable Duration parseTtl(WindowSpec window) {
        ConfigNode ttl = metric.get("ttl");
        if (ttl.getText().filter("never"::equalsIgnoreCase).isPresent()) {
            return null;
        }
        Duration windowLength = getMaxWindowLength(window);
        if (windowLength == null) {
            ttl.rejectIfPresent(
                    window instanceof WindowSpec.Trailing
                            ? "a trailing window deletes a result when its last event expires; remove this setting"
                            : "a running total never expires; set window, or remove this setting");
            return null;
        }
        Duration defaultTtl = windowLength.multipliedBy(DEFAULT_TTL_WINDOWS);
        return ttl.parseWith(text ->
                        Duration.ofMillis(CalendarDuration.parsePositive(text).toExactMillis()))
                .orElse(defaultTtl.compareTo(MIN_DEFAULT_TTL) > 0 ? defaultTtl : MIN_DEFAULT_TTL);
    }

    /** Returns the longest size of a window, the gap of a session, or null for a window without bounds. */
    private static @Nullable Duration getMaxWindowLength(WindowSpec window) {
        return switch (window) {
            case WindowSpec.Fixed fixed -> Duration.ofMillis(fixed.sizeMillis());
            case WindowSpec.Calendar calendar ->
                Duration.ofDays(
                        31 * calendar.size().toTotalMonths() + calendar.size().get(ChronoUnit.DAYS));
            case WindowSpec.Session(long gapMillis) -> Duration.ofMillis(gapMillis);
            case WindowSpec.Total() -> null;
            case WindowSpec.Trailing trailing -> null;
        };
    }

    private Set<RetentionMode> parseRetentionModes(WindowSpec window) {
        ConfigNode keep = metric.get("keep");
        if (window instanceof WindowSpec.Trailing) {
            keep.rejectIfPresent("a trailing window has only the current result of each group; remove this setting");
        }
        if (!keep.isPresent()) {
            return Set.of(RetentionMode.WINDOWS);
        }
        return keep.requireValue("keep: [windows, latest]").getItems().stream()
                .flatMap(item -> item.requireValue("keep: [latest]").parseKeyword(RETENTION_MODES).stream())
                .map(keyword -> RetentionMode.valueOf(keyword.toUpperCase(Locale.ROOT)))
                .collect(Collectors.toUnmodifiableSet());
    }
}
