package io.eventd.core.pipelinefile;

import io.eventd.core.config.CalendarDuration;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.time.PatternTimestampParser;
import io.eventd.core.time.TimeZoneParser;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Parses {@code source}, or one entry of {@code sources}. */
final class SourceConfigParser {
    static final List<String> SETTINGS = List.of(
            "topics",
            "format",
            "columns",
            "separator",
            "decimal",
            "nulls",
            "registry",
            "schema",
            "message",
            "fields",
            "key",
            "changelog",
            "start",
            "time",
            "dedupe");
    static final List<String> TIME_SETTINGS =
            List.of("field", "unit", "format", "zone", "out-of-order", "lateness", "idle");
    static final List<String> DEDUPE_SETTINGS = List.of("fields", "within");
    static final List<String> CHANGELOGS = List.of("debezium");

    private SourceConfigParser() {}

    static SourceConfig parse(String name, ConfigNode source) {
        source.rejectUnknownKeys(SETTINGS);
        TimeSettings time = parseTimeSettings(source.get("time").rejectUnknownKeys(TIME_SETTINGS));
        SourceConfig.Format format = FormatConfigParser.parse(source);
        SourceConfig.Start start = source.get("start")
                .parseWith(text -> parseStart(text, time.zone()))
                .orElse(new SourceConfig.Start.Earliest());
        return new SourceConfig(
                name,
                parseTopics(source.get("topics")),
                format,
                start,
                time,
                parseDedupe(source.get("dedupe")),
                StreamConfigParser.parseFields(source.get("fields")),
                parseTable(source, format, start));
    }

    static long parseMillis(String text) {
        return CalendarDuration.parse(text).toExactMillis();
    }

    private static List<String> parseTopics(ConfigNode node) {
        List<String> topics = node.requireValue("topics: [events]").getItemTexts().stream()
                .flatMap(text -> CommaSplitter.split(text).stream())
                .map(String::strip)
                .distinct()
                .toList();
        if (topics.isEmpty() || !topics.stream().allMatch(topic -> topic.matches("(?!\\.\\.?$)[\\w.-]{1,249}"))) {
            node.reportError("expected topic names: letters, digits, -, _ and . with no wildcards");
        }
        return topics;
    }

    private static SourceConfig.Start parseStart(String rawText, ZoneId zone) {
        String text = rawText.toUpperCase(Locale.ROOT).replaceFirst(" ", "T");
        try {
            if (text.equals("EARLIEST")) {
                return new SourceConfig.Start.Earliest();
            } else if (text.equals("LATEST")) {
                return new SourceConfig.Start.Latest();
            } else if (!text.contains("T")) {
                return new SourceConfig.Start.At(
                        LocalDate.parse(text).atStartOfDay(zone).toInstant());
            }
            var time = DateTimeFormatter.ISO_DATE_TIME.parseBest(text, ZonedDateTime::from, LocalDateTime::from);
            return new SourceConfig.Start.At(
                    (time instanceof LocalDateTime local ? local.atZone(zone) : (ZonedDateTime) time).toInstant());
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "expected earliest, latest or an instant such as 2024-01-01T00:00:00Z", e);
        }
    }

    private static TimeSettings parseTimeSettings(ConfigNode time) {
        String field = parseFieldName(time.get("field"))
                .filter(name -> !name.equals("_timestamp"))
                .orElse(null);
        if (!time.get("field").isPresent()) {
            List.of("unit", "format").forEach(name -> time.get(name).rejectIfPresent("requires time.field"));
        }
        return new TimeSettings(
                field,
                time.get("unit").parseWith(SourceConfigParser::parseTimeUnit).orElse(null),
                time.get("format")
                        .parseWith(SourceConfigParser::parseTimePattern)
                        .orElse(null),
                time.get("zone").parseWith(TimeZoneParser::parse).orElse(ZoneOffset.UTC),
                time.get("out-of-order")
                        .parseWith(SourceConfigParser::parseMillis)
                        .orElse(10_000L),
                time.get("lateness").parseWith(SourceConfigParser::parseMillis).orElse(60_000L),
                time.get("idle")
                        .parseWith(text -> CalendarDuration.parsePositive(text).toExactMillis())
                        .orElse(60_000L));
    }

    private static TimeUnit parseTimeUnit(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "s", "sec", "second", "seconds" -> TimeUnit.SECONDS;
            case "ms", "millis", "millisecond", "milliseconds" -> TimeUnit.MILLISECONDS;
            case "us", "\u00b5s", "micros", "microsecond", "microseconds" -> TimeUnit.MICROSECONDS;
            case "ns", "nanos", "nanosecond", "nanoseconds" -> TimeUnit.NANOSECONDS;
            default -> throw new IllegalArgumentException("expected s, ms, us or ns");
        };
    }

    private static String parseTimePattern(String text) {
        PatternTimestampParser.validatePattern(text);
        return text;
    }

    private static SourceConfig.@Nullable Dedupe parseDedupe(ConfigNode dedupe) {
        if (!dedupe.isPresent()) {
            return null;
        }
        dedupe.rejectUnknownKeys(DEDUPE_SETTINGS);
        return new SourceConfig.Dedupe(
                parseFieldNames(dedupe.get("fields"), "fields: [id]"),
                dedupe.get("within")
                        .requireValue("within: 10m")
                        .parseWith(SourceConfigParser::parseMillis)
                        .orElse(0L));
    }

    private static SourceConfig.@Nullable Table parseTable(
            ConfigNode source, SourceConfig.Format format, SourceConfig.Start start) {
        ConfigNode changelog = source.get("changelog");
        if (!source.get("key").isPresent()) {
            changelog.rejectIfPresent("requires key, the columns of the table's primary key; for example key: [id]");
            return null;
        }
        source.get("dedupe")
                .rejectIfPresent("does not apply to a table, where a repeated record replaces its own row; remove it");
        if (!(start instanceof SourceConfig.Start.Earliest)) {
            source.get("start").reportError("does not apply to a table, which would lack its earlier rows; remove it");
        }
        boolean debezium = changelog.parseKeyword(CHANGELOGS).isPresent();
        if (debezium && !(format instanceof SourceConfig.Format.Json || format instanceof SourceConfig.Format.Avro)) {
            changelog.reportError("requires format json or avro");
        }
        List<String> key = parseFieldNames(source.get("key"), "key: [id]");
        if (key.stream().distinct().count() < key.size()) {
            source.get("key").reportError("names a field twice; list each field once");
        }
        return new SourceConfig.Table(key, debezium);
    }

    private static List<String> parseFieldNames(ConfigNode node, String example) {
        return node.requireValue(example).getItems().stream()
                .flatMap(item -> parseFieldName(item.requireValue(example)).stream())
                .toList();
    }

    private static Optional<String> parseFieldName(ConfigNode node) {
        try {
            node.getText().ifPresent(Expression.Field::parse);
        } catch (ExpressionException e) {
            node.reportError(String.valueOf(e.getMessage()));
        }
        return node.getText();
    }
}
