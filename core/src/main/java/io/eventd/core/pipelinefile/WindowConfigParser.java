package io.eventd.core.pipelinefile;

import io.eventd.core.Limits;
import io.eventd.core.config.CalendarDuration;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.time.TimeZoneParser;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Parses a metric's {@code window}, where {@code 1m} is short for <code>{size: 1m}</code>. */
final class WindowConfigParser {
    static final List<String> SETTINGS = List.of("size", "slide", "offset", "zone", "gap", "last", "step");

    private static final int MAX_WINDOWS_PER_EVENT = 10_000;

    /** Replaces an invalid duration, so that validation can continue. */
    private static final CalendarDuration PLACEHOLDER_DURATION = CalendarDuration.parse("1m");

    /** A zone's standard offset is read at this instant, so that it does not depend on the current date. */
    private static final Instant FAR_FUTURE = Instant.parse("2200-01-01T00:00:00Z");

    private WindowConfigParser() {}

    static WindowSpec parse(ConfigNode window, ZoneId sourceZone) {
        if (!window.isPresent()) {
            return new WindowSpec.Total();
        }
        if (!window.isMapping()) {
            CalendarDuration size = window.requireValue("window: {size: 1m}")
                    .parseWith(CalendarDuration::parsePositive)
                    .orElse(PLACEHOLDER_DURATION);
            return createWindowSpec(size, size, 0, sourceZone);
        }
        window.rejectUnknownKeys(SETTINGS);
        if (window.get("gap").isPresent()) {
            rejectOtherSettings(window, List.of("gap"), "cannot be combined with gap, which defines session windows");
            return new WindowSpec.Session(
                    parseExactMillis(window.get("gap").requireValue("gap: 30m")).orElse(PLACEHOLDER_DURATION.millis()));
        }
        if (window.get("last").isPresent()) {
            return parseTrailing(window);
        }
        window.get("step")
                .rejectIfPresent("requires last, which defines a trailing window; a sliding window has slide");
        ZoneId zone = window.get("zone").parseWith(TimeZoneParser::parse).orElse(sourceZone);
        long offsetMillis = window.get("offset")
                .parseWith(WindowConfigParser::parseSignedMillis)
                .orElse(0L);
        CalendarDuration size = window.get("size")
                .requireValue("size: 1m")
                .parseWith(CalendarDuration::parsePositive)
                .orElse(null);
        CalendarDuration slide =
                window.get("slide").parseWith(CalendarDuration::parsePositive).orElse(size);
        if (size == null || slide == null) {
            return createWindowSpec(PLACEHOLDER_DURATION, PLACEHOLDER_DURATION, 0, zone);
        }
        if ((size.unit() == ChronoUnit.MONTHS) != (slide.unit() == ChronoUnit.MONTHS)) {
            window.get("slide")
                    .reportError("size and slide must both be in months, or neither; write days, such as 30d");
        } else if (size.millis() > MAX_WINDOWS_PER_EVENT * slide.millis()) {
            window.get("slide")
                    .reportError(
                            "an event would be in more than " + MAX_WINDOWS_PER_EVENT + " windows; increase slide");
        }
        return createWindowSpec(size, slide, offsetMillis, zone);
    }

    private static WindowSpec parseTrailing(ConfigNode window) {
        rejectOtherSettings(
                window, List.of("last", "step"), "cannot be combined with last; a trailing window takes only step");
        Optional<Long> horizonMillis = parseExactMillis(window.get("last").requireValue("last: 1h"));
        Optional<Long> stepMillis = parseExactMillis(window.get("step"));
        if (horizonMillis.isPresent() && stepMillis.isPresent()) {
            if (stepMillis.get() > horizonMillis.get()) {
                window.get("step").reportError("cannot be longer than last");
            } else if (Math.ceilDiv(horizonMillis.get(), stepMillis.get()) > Limits.MAX_TRAILING_STEPS) {
                window.get("step")
                        .reportError("the window would have more than " + Limits.MAX_TRAILING_STEPS
                                + " steps; increase step");
            }
        }
        // If last is invalid, no over (last ...) is reported for exceeding it.
        return new WindowSpec.Trailing(
                horizonMillis.orElse(Long.MAX_VALUE / 4), stepMillis.orElse(WindowSpec.Trailing.DEFAULT_STEP));
    }

    private static void rejectOtherSettings(ConfigNode window, List<String> allowedNames, String reason) {
        SETTINGS.stream()
                .filter(name -> !allowedNames.contains(name))
                .forEach(name -> window.get(name).rejectIfPresent(reason));
    }

    private static Optional<Long> parseExactMillis(ConfigNode duration) {
        return duration.parseWith(text -> CalendarDuration.parsePositive(text).toExactMillis());
    }

    private static WindowSpec createWindowSpec(
            CalendarDuration size, CalendarDuration slide, long offsetMillis, ZoneId zone) {
        if (size.unit() == ChronoUnit.MILLIS || slide.unit() == ChronoUnit.MILLIS) {
            long zoneMillis = zone.getRules().getStandardOffset(FAR_FUTURE).getTotalSeconds() * 1000L;
            return new WindowSpec.Fixed(
                    size.millis(), slide.millis(), Math.floorMod(offsetMillis - zoneMillis, slide.millis()));
        }
        boolean weeks = size.unit() == ChronoUnit.WEEKS || slide.unit() == ChronoUnit.WEEKS;
        return new WindowSpec.Calendar(
                toPeriod(size), toPeriod(slide), weeks && slide.toCalendarUnits() > 1, offsetMillis, zone);
    }

    private static Period toPeriod(CalendarDuration duration) {
        return duration.unit() == ChronoUnit.MONTHS
                ? Period.ofMonths(duration.toCalendarUnits())
                : Period.ofDays(duration.toCalendarUnits());
    }

    private static long parseSignedMillis(String text) {
        return (text.startsWith("-") ? -1 : 1)
                * CalendarDuration.parse(text.replaceFirst("^[-+]", "")).toExactMillis();
    }
}
