package io.eventd.core.upgrade;

import static java.util.stream.Collectors.joining;

import io.eventd.core.Digests;
import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.expression.Expression;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PlanBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/**
 * A canonical text of the settings that affect results, independent of how the file is formatted. State is kept across
 * an upgrade only if its fingerprint is unchanged, and a digest of it is stored. A new setting must therefore add an
 * entry only when a file uses it.
 */
public final class SemanticFingerprint {
    private static final String VERSION = "v1";

    private final Map<String, String> entries = new TreeMap<>();

    private SemanticFingerprint() {}

    /** Returns a digest of the whole file except its name, the names of its sources and streams, connection settings and {@code start}. It is stored. */
    public static String digestPipeline(Pipeline pipeline, FormatFingerprinter formats) {
        List<Object> values = new ArrayList<>();
        for (SourceConfig source : pipeline.sources()) {
            values.addAll(List.of(
                    of(source, formats),
                    source.time().latenessMillis(),
                    source.time().idleMillis()));
            // A new schema keeps the state, but it needs a new job.
            values.addAll(new TreeMap<>(source.getSchemaTexts()).values());
        }
        values.add(new TreeMap<>(pipeline.flink()));
        for (MetricNode node : PipelinePlan.of(pipeline).metrics()) {
            Metric metric = node.metric();
            values.addAll(Arrays.asList(
                    metric.name(), of(metric), metric.latenessMillis(), metric.ttl(), formatRetentionModes(metric)));
            InputFingerprint input = new InputFingerprint(node);
            if (pipeline.sources().size() > 1 || !input.isDirect()) {
                values.add(input.toText());
            }
        }
        return Digests.digestValues(values.stream());
    }

    public static String of(SourceConfig source, FormatFingerprinter formats) {
        return collectDecodingSettings(source, formats)
                .withAll("topics", source.topics().stream().sorted().toList(), topic -> topic)
                .with("time.out-of-order", source.time().outOfOrderMillis(), Object::toString)
                .toText();
    }

    /** Excludes the metric's input, which {@link InputFingerprint} covers. */
    public static String of(Metric metric) {
        SemanticFingerprint fingerprint = new SemanticFingerprint()
                .with("where", metric.where(), SemanticFingerprint::formatExpression)
                .withAll("by", metric.by(), SemanticFingerprint::formatExpression)
                .with("window", metric.window(), SemanticFingerprint::formatWindow)
                .with("having", metric.having(), SemanticFingerprint::formatExpression)
                .with("emit", metric.live() ? "live" : "on-close");
        for (NamedExpression value : metric.values()) {
            fingerprint.with("values." + quote(value.name()), formatExpression(value.expression()));
        }
        Metric.Top top = metric.top();
        if (top != null) {
            fingerprint
                    .with("top.n", top.n(), Object::toString)
                    .with("top.by", quote(top.by()))
                    .with("top.order", top.ascending() ? "ascending" : null, order -> order)
                    .withAll("top.per", top.per(), SemanticFingerprint::formatExpression);
        }
        return fingerprint.toText();
    }

    /**
     * Returns empty if a metric of {@code pipeline} has the semantics of {@code previous}, whose sources the pipeline
     * must have. Otherwise it returns the change for the upgrade plan, with its cause if that is outside the metric.
     */
    static Optional<String> describeChange(MetricVersion previous, Metric metric, Pipeline pipeline) {
        if (!of(previous.metric()).equals(of(metric))) {
            return Optional.of("changed");
        }
        PlanBuilder builder = new PlanBuilder(pipeline.sources(), OperatorMetadata.EMPTY);
        return new InputFingerprint(builder.addMetric(metric, pipeline.getInput(metric)))
                .describeChangeSince(new InputFingerprint(builder.addMetric(previous.metric(), previous.input())))
                .map(cause -> "changed by " + cause);
    }

    /** Returns, by name, the settings that determine which event a record yields and whether it is a duplicate. */
    static Map<String, String> getDecodingSettings(SourceConfig source, FormatFingerprinter formats) {
        return collectDecodingSettings(source, formats).entries;
    }

    private static SemanticFingerprint collectDecodingSettings(SourceConfig source, FormatFingerprinter formats) {
        TimeSettings time = source.time();
        SemanticFingerprint fingerprint = new SemanticFingerprint()
                .with("time.field", time.field(), SemanticFingerprint::formatField)
                .with("time.unit", time.unit(), TimeUnit::name)
                .with("time.format", time.format(), SemanticFingerprint::quote)
                .with("time.zone", time.zone().normalized().getId());
        fingerprint.entries.putAll(formats.getFingerprint(source.format()));
        SourceConfig.Dedupe dedupe = source.dedupe();
        if (dedupe != null) {
            fingerprint
                    .withAll("dedupe.fields", dedupe.fields(), SemanticFingerprint::formatField)
                    .with("dedupe.within", dedupe.withinMillis(), Object::toString);
        }
        SourceConfig.Table table = source.table();
        List<String> key = table == null ? List.of() : table.key();
        fingerprint.withAll("key", key, SemanticFingerprint::formatField);
        if (table != null && table.debezium()) {
            fingerprint.with("changelog", "debezium");
        }
        ComputedFields fields = new ComputedFields();
        fields.addFields(source.name(), source.fields());
        Stream<String> fieldNames = Stream.concat(
                Stream.ofNullable(time.field()), dedupe == null ? Stream.empty() : dedupe.fields().stream());
        fields.findDefinitions(Stream.concat(fieldNames, key.stream()).map(Expression.Field::parse))
                .forEach((name, definition) -> fingerprint.with("fields." + name, definition.digest()));
        return fingerprint;
    }

    private SemanticFingerprint with(String name, String text) {
        entries.put(name, text);
        return this;
    }

    private <T> SemanticFingerprint with(String name, @Nullable T value, Function<T, String> formatter) {
        return value == null ? this : with(name, formatter.apply(value));
    }

    private SemanticFingerprint withAll(String name, List<String> values, Function<String, String> formatter) {
        return values.isEmpty()
                ? this
                : with(name, values.stream().map(formatter).collect(joining(",", "[", "]")));
    }

    private String toText() {
        return entries.entrySet().stream()
                .map(entry -> entry.getKey() + "=" + entry.getValue())
                .collect(joining("; ", VERSION + "; ", ""));
    }

    private static String formatWindow(WindowSpec window) {
        return switch (window) {
            case WindowSpec.Fixed fixed ->
                "fixed(%s,%s,%s)".formatted(fixed.sizeMillis(), fixed.slideMillis(), fixed.offsetMillis());
            case WindowSpec.Calendar calendar ->
                "calendar(%s,%s,%s,%s,%s)"
                        .formatted(
                                calendar.size(),
                                calendar.slide(),
                                calendar.fromMonday(),
                                calendar.offsetMillis(),
                                calendar.zone().normalized().getId());
            case WindowSpec.Session(long gapMillis) -> "session(" + gapMillis + ")";
            case WindowSpec.Total() -> "total";
            case WindowSpec.Trailing(long horizonMillis, long stepMillis) ->
                "trailing(%s,%s)".formatted(horizonMillis, stepMillis);
        };
    }

    /** The stored digest depends on these names and their order. */
    private static String formatRetentionModes(Metric metric) {
        return Stream.of(Metric.RetentionMode.WINDOWS, Metric.RetentionMode.LATEST)
                .filter(metric.retentionModes()::contains)
                .map(mode -> switch (mode) {
                    case WINDOWS -> "WINDOWS";
                    case LATEST -> "LATEST";
                })
                .collect(joining(", ", "[", "]"));
    }

    private static String formatExpression(String text) {
        return Expression.parse(text).canonical();
    }

    private static String formatField(String text) {
        return Expression.Field.parse(text).canonical();
    }

    /** Returns the canonical text of a list of strings: a JSON array without whitespace. */
    public static String quoteAll(List<String> texts) {
        return texts.stream().map(SemanticFingerprint::quote).collect(joining(",", "[", "]"));
    }

    /** Returns the canonical text of a string: a JSON string. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        JsonStringEncoder.getInstance().quoteAsString(text, quoted);
        return quoted.append('"').toString();
    }
}
