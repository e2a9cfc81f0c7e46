package io.eventd.cli.scaffold;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.core.value.Value;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A field whose values are times.
 *
 * @param format null if the values need no {@code time.format}
 * @param timesByEvent the epoch milliseconds by the index of the event
 */
record TimeField(SampledField field, @Nullable String format, SequencedMap<Integer, Long> timesByEvent) {
    static final Pattern INSTANT_NAME = Pattern.compile("\\b(timestamp|ts|date|datetime|epoch|at)\\b");

    private static final Pattern TIME_NAME = Pattern.compile(INSTANT_NAME.pattern() + "|time|created|updated|^t$");
    private static final Pattern EVENT_TIME_NAME = Pattern.compile("event|occurred|^(timestamp|ts|time|datetime)$");
    private static final Pattern PROCESSING_TIME_NAME = Pattern.compile("ingest|receiv|process|load|insert|sent");
    private static final Pattern UNRELATED_TIME_NAME =
            Pattern.compile("birth|\\b(dob|due|until|exp|expir\\w*|deadline|since|signup|registered|joined)\\b");

    /** Layouts that are ambiguous without {@code time.format}. */
    private static final List<String> FORMATS = Stream.concat(
                    Stream.of("yyyyMMddHHmmss", "yyyyMMdd"),
                    Stream.of("d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy", "d/M/yy", "M/d/yy")
                            .flatMap(date -> Stream.of(" H:mm:ss", " H:mm", " h:mm:ss a", " h:mm a", "")
                                    .map(time -> date + time)))
            .toList();

    private static final Pattern FORMATTED_TIME =
            Pattern.compile("(19|20)\\d{6}(\\d{6})?|\\d\\d?[/-]\\d\\d?[/-]\\d\\d.*");
    private static final double MIN_PARSED_FRACTION = 0.9;
    private static final Map<TimeUnit, String> UNIT_NAMES = Map.of(
            TimeUnit.SECONDS,
            "s",
            TimeUnit.MILLISECONDS,
            "ms",
            TimeUnit.MICROSECONDS,
            "us",
            TimeUnit.NANOSECONDS,
            "ns");

    /** Selects the field that most likely holds the time of the event. */
    static Optional<TimeField> selectEventTime(List<SampledField> timeFields, int eventCount) {
        long maxTime = System.currentTimeMillis() + Duration.ofDays(1).toMillis();
        return timeFields.stream()
                .filter(field -> !field.hasNameMatching(UNRELATED_TIME_NAME))
                .flatMap(field -> parseField(field).stream())
                .filter(time -> time.timesByEvent.values().stream()
                                .filter(millis -> millis < maxTime)
                                .count()
                        >= MIN_PARSED_FRACTION * eventCount)
                .max(Comparator.comparingDouble(time -> time.computeScore(eventCount)));
    }

    /** An event time is in every event, mostly ascends, and has many distinct values. */
    private double computeScore(int eventCount) {
        List<Long> times = List.copyOf(timesByEvent.values());
        long ascendingCount = IntStream.range(1, times.size())
                .filter(index -> times.get(index) >= times.get(index - 1))
                .count();
        return (10.0 * times.size()
                                + 2 * ascendingCount
                                + times.stream().distinct().count())
                        / eventCount
                + (field.hasNameMatching(EVENT_TIME_NAME) ? 1 : 0)
                - (field.hasNameMatching(PROCESSING_TIME_NAME) ? 2 : 0)
                - 0.1 * field.names().size();
    }

    /** Returns empty unless nearly all values are times. Of day-first and month-first, the shorter time span wins. */
    static Optional<TimeField> parseField(SampledField field) {
        Optional<TimeField> withoutFormat = parseValues(field, null);
        boolean mayNeedFormat =
                withoutFormat.isEmpty() && field.streamTexts().anyMatch(FORMATTED_TIME.asMatchPredicate());
        Optional<TimeField> parsed = !mayNeedFormat
                ? withoutFormat
                : FORMATS.stream()
                        .flatMap(format -> parseValues(field, format).stream())
                        .min(Comparator.<TimeField>comparingInt(time -> -time.timesByEvent.size())
                                .thenComparingLong(TimeField::computeSpanMillis));
        return parsed.filter(time -> field.hasNameMatching(TIME_NAME) || time.isTimeByValues());
    }

    /** Many numbers are valid epoch times, so they must also be close together. */
    private boolean isTimeByValues() {
        return field.streamTexts().noneMatch(text -> text.matches("[\\d.]+"))
                || (computeSpanMillis() < Duration.ofDays(366).toMillis() && !MetricSuggester.hasMeasureName(field));
    }

    private static Optional<TimeField> parseValues(SampledField field, @Nullable String format) {
        EventTimeExtractor extractor =
                new EventTimeExtractor(new TimeSettings("", null, format, ZoneOffset.UTC, 0, 0, 0));
        SequencedMap<Integer, Long> times = new LinkedHashMap<>();
        long remainingFailures =
                (long) ((1 - MIN_PARSED_FRACTION) * field.valuesByEvent().size());
        Value value = new Value();
        for (Map.Entry<Integer, JsonNode> entry : field.valuesByEvent().entrySet()) {
            try {
                times.put(
                        entry.getKey(),
                        extractor.extractEventTime(value.setText(SampledField.formatValue(entry.getValue()))));
            } catch (RejectedException _) {
                if (--remainingFailures < 0) {
                    return Optional.empty();
                }
            }
        }
        return Optional.of(new TimeField(field, format, times));
    }

    private long computeSpanMillis() {
        return Collections.max(timesByEvent.values()) - Collections.min(timesByEvent.values());
    }

    /** Returns the value of {@code time.unit} if all times are epoch numbers in one unit. */
    Optional<String> findUnit() {
        return UNIT_NAMES.entrySet().stream()
                .filter(unit -> timesByEvent.entrySet().stream()
                        .allMatch(time -> isInUnit(time.getKey(), time.getValue(), unit.getKey())))
                .map(Map.Entry::getValue)
                .findAny();
    }

    private boolean isInUnit(int eventIndex, long millis, TimeUnit unit) {
        double number = NumberUtils.toDouble(
                SampledField.formatValue(
                        Objects.requireNonNull(field.valuesByEvent().get(eventIndex))),
                Double.NaN);
        return Math.abs(number * unit.toNanos(1) / 1e6 - millis) < 2;
    }
}
