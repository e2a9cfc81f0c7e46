package io.eventd.cli.scaffold;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import java.util.ArrayList;
import java.util.List;

/** Writes a commented pipeline file. It contains the names of the sampled fields, and none of their values. */
public final class PipelineFormatter {
    private static final int MAX_LISTED_FIELDS = 60;

    private PipelineFormatter() {}

    public static List<String> formatPipeline(List<SourceSample> samples, InputSettings settings) {
        boolean hasSeveralSources = samples.size() > 1;
        Identifiers sourceNames = new Identifiers();
        Identifiers metricNames = new Identifiers();
        List<String> sources = new ArrayList<>();
        List<String> metrics = new ArrayList<>();
        for (SourceSample sample : samples) {
            SourceProfile profile = SourceProfile.of(sample);
            String name = sourceNames.createUniqueName(Identifiers.toIdentifier(sample.topic(), "events"));
            List<String> source = formatSource(profile, settings);
            if (hasSeveralSources) {
                sources.add(YamlText.formatScalar(name) + ":");
            }
            sources.addAll(hasSeveralSources ? YamlText.indentLines(source) : source);
            metrics.addAll(new MetricSuggester(profile).formatMetrics(name, hasSeveralSources, metricNames));
        }
        List<String> lines = new ArrayList<>();
        lines.add("# Written by `eventd init` from a sample. `eventd check` tests it, and `eventd up` runs it.");
        lines.add("name: " + Identifiers.toIdentifier(samples.getFirst().topic(), "events")
                + "-stats  # prefixes the pipeline's own topics and Redis keys");
        lines.addAll(settings.formatKafkaLines());
        lines.add("# Without redis.uri, `eventd up` starts an embedded Redis.");
        lines.add("# redis: {uri: 'redis://localhost:6379'}");
        lines.addAll(List.of("", hasSeveralSources ? "sources:" : "source:"));
        lines.addAll(YamlText.indentLines(sources));
        lines.addAll(List.of("", "metrics:"));
        lines.addAll(YamlText.indentLines(metrics));
        return lines;
    }

    private static List<String> formatSource(SourceProfile profile, InputSettings settings) {
        List<String> lines = new ArrayList<>();
        lines.add("topics: " + YamlText.formatList(List.of(profile.sample().topic())));
        lines.addAll(formatInputFormat(profile.sample().format(), settings));
        if (!profile.listNullTexts().isEmpty()) {
            lines.add("nulls: " + YamlText.formatList(profile.listNullTexts()));
        }
        lines.addAll(profile.key() == null ? formatTime(profile) : formatTable(profile.sample(), profile.key()));
        lines.addAll(formatFieldComments(profile));
        return lines;
    }

    private static List<String> formatInputFormat(SourceConfig.Format format, InputSettings settings) {
        List<String> lines = new ArrayList<>();
        switch (format) {
            case SourceConfig.Format.Json _ -> lines.add("format: json");
            case SourceConfig.Format.Csv csv -> {
                lines.add("format: csv");
                if (csv.separator() != null && csv.separator() != ',') {
                    lines.add("separator: "
                            + (csv.separator() == '\t'
                                    ? "tab"
                                    : YamlText.formatScalar(csv.separator().toString())));
                }
                if (!csv.columns().isEmpty()) {
                    lines.add("columns: " + YamlText.formatList(csv.columns()) + "  # the input has no header row");
                }
            }
            case SourceConfig.Format.Binary binary -> {
                lines.add("format: " + (binary instanceof SourceConfig.Format.Avro ? "avro" : "protobuf"));
                lines.addAll(binary.schema() instanceof SchemaSettings.None ? List.of() : settings.formatSchemaLines());
            }
        }
        return lines;
    }

    private static List<String> formatTable(SourceSample sample, TableKey key) {
        List<String> lines = new ArrayList<>();
        lines.add("# This is a table: each record replaces the row with its key, and metrics cover the current rows.");
        if (sample.isDebezium()) {
            lines.add("changelog: debezium");
        }
        if (key.expressions().isEmpty()) {
            lines.addAll(List.of("fields: {record_key: _key}", "key: [record_key]"));
        } else {
            lines.add("key: " + YamlText.formatList(key.expressions())
                    + (key.guessed() ? "  # a guess; it must be the table's primary key" : ""));
        }
        return lines;
    }

    private static List<String> formatTime(SourceProfile profile) {
        TimeField time = profile.time();
        if (time == null) {
            return List.of(
                    "# No field was found to hold the event time, so the Kafka timestamp is used.",
                    "# time: {field: created_at}");
        }
        List<String> lines = new ArrayList<>(List.of("time:"));
        lines.add("  field: " + YamlText.formatScalar(time.field().formatExpression()));
        time.findUnit().ifPresent(unit -> lines.add("  unit: " + unit));
        if (time.format() != null) {
            lines.add("  format: " + YamlText.formatScalar(time.format()) + "  # check the order of day and month");
        }
        lines.add("  zone: UTC  # for calendar windows, and for times without an offset");
        Disorder disorder = Disorder.measure(profile.sample(), time.timesByEvent());
        lines.add(
                disorder.maxMillis() == 0
                        ? "  # The sampled events were in order."
                        : "  # 99% of the sampled events were at most " + formatDelay(disorder.p99Millis())
                                + " out of order, and all at most " + formatDelay(disorder.maxMillis()) + ".");
        lines.add("  out-of-order: " + disorder.suggestOutOfOrder() + "  # how long a window waits before it closes");
        lines.add("  lateness: " + disorder.suggestLateness() + "  # how much longer it accepts corrections");
        return lines;
    }

    private static String formatDelay(long millis) {
        return millis < 1000 ? millis + " ms" : DisplayFormats.formatDuration(millis + 999);
    }

    private static List<String> formatFieldComments(SourceProfile profile) {
        SourceSample sample = profile.sample();
        if (sample.isEmpty()) {
            return List.of("# The topic had no events, so the format is an assumption.");
        }
        List<String> comments = new ArrayList<>();
        if (sample.recordCount() > sample.events().size()) {
            comments.add(DisplayFormats.formatCount(
                            sample.recordCount() - sample.events().size(), "sampled record")
                    + " had no readable event.");
        }
        comments.add(
                "The fields of " + DisplayFormats.formatCount(sample.events().size(), "sampled event") + ":");
        profile.fields().stream().limit(MAX_LISTED_FIELDS).forEach(classified -> {
            SampledField field = classified.field();
            long percentage =
                    100L * field.valuesByEvent().size() / sample.events().size();
            comments.add("  " + field.formatExpression() + ": " + classified.role().description
                    + (classified.role() == FieldRole.DIMENSION
                            ? " with " + field.countDistinctValues() + " values"
                            : "")
                    + (percentage < 100 ? ", in " + Math.max(1, percentage) + "% of the events" : ""));
        });
        if (profile.fields().size() > MAX_LISTED_FIELDS) {
            comments.add("  and others");
        }
        return comments.stream().map(YamlText::formatComment).toList();
    }
}
