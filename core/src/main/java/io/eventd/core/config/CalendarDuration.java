package io.eventd.core.config;

import static java.time.temporal.ChronoUnit.DAYS;
import static java.time.temporal.ChronoUnit.HOURS;
import static java.time.temporal.ChronoUnit.MILLIS;
import static java.time.temporal.ChronoUnit.MINUTES;
import static java.time.temporal.ChronoUnit.MONTHS;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.time.temporal.ChronoUnit.WEEKS;
import static java.time.temporal.ChronoUnit.YEARS;

import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A duration in the syntax of the pipeline file: {@code 90s}, {@code 1h30m}, {@code 1.5 hours}, {@code PT1M}.
 *
 * @param millis the length, with days of 24 hours and months of 31 days
 * @param unit MONTHS, WEEKS or DAYS if the text is an integer number of those, and otherwise MILLIS
 */
public record CalendarDuration(long millis, ChronoUnit unit) {
    private static final long DAY_MILLIS = 86_400_000;
    private static final long MONTH_MILLIS = 31 * DAY_MILLIS;
    private static final long MAX_MILLIS = 1200 * MONTH_MILLIS;
    private static final String SYNTAX_ERROR =
            "expected a number and a unit (ms, s, m, h, d, w or mo), such as 90s or 1h30m";
    private static final Pattern PART = Pattern.compile("(\\d{1,20}(?:\\.\\d{1,20})?)\\h*([a-z]+)[\\h,]*");

    /** Throws an IllegalArgumentException that describes the expected syntax. */
    public static CalendarDuration parse(String rawText) {
        if (rawText.matches("\\d+\\h*M")) {
            throw new IllegalArgumentException("M could be minutes or months; write m or mo");
        }
        if (rawText.startsWith("-")) {
            throw new IllegalArgumentException("cannot be negative");
        }
        String text = rawText.equals("0") ? "0s" : stripIsoDesignators(rawText.toLowerCase(Locale.ROOT));
        BigDecimal millis = BigDecimal.ZERO;
        Set<ChronoUnit> units = EnumSet.noneOf(ChronoUnit.class);
        Matcher part = PART.matcher(text);
        do {
            if (!part.lookingAt()) {
                throw new IllegalArgumentException(SYNTAX_ERROR);
            }
            ChronoUnit unit = parseUnit(part.group(2));
            long unitMillis = getUnitMillis(unit);
            millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unitMillis)));
            units.add(unit == YEARS ? MONTHS : unit);
        } while (part.region(part.end(), text.length()).regionStart() < text.length());
        if (millis.compareTo(BigDecimal.valueOf(MAX_MILLIS)) > 0
                || millis.stripTrailingZeros().scale() > 0) {
            throw new IllegalArgumentException("must be an integer number of milliseconds, and at most 100 years");
        }
        return new CalendarDuration(millis.longValue(), resolveUnit(millis.longValue(), units));
    }

    public static CalendarDuration parsePositive(String rawText) {
        CalendarDuration duration = parse(rawText);
        if (duration.millis == 0) {
            throw new IllegalArgumentException("must be longer than 0");
        }
        return duration;
    }

    /** Throws an IllegalArgumentException if the unit is months, whose length varies. */
    public long toExactMillis() {
        if (unit == MONTHS) {
            throw new IllegalArgumentException("cannot be in months, whose length varies; write days, such as 30d");
        }
        return millis;
    }

    /** Returns the number of months if the unit is months, and otherwise the number of days. */
    public int toCalendarUnits() {
        return (int) (millis / (unit == MONTHS ? MONTH_MILLIS : DAY_MILLIS));
    }

    private static long getUnitMillis(ChronoUnit unit) {
        if (unit == YEARS) {
            return 12 * MONTH_MILLIS;
        }
        return unit == MONTHS ? MONTH_MILLIS : unit.getDuration().toMillis();
    }

    private static ChronoUnit resolveUnit(long millis, Set<ChronoUnit> units) {
        if (units.contains(MONTHS)) {
            if (units.size() > 1 || millis % MONTH_MILLIS != 0) {
                throw new IllegalArgumentException(
                        "months must be an integer, and cannot be combined with other units");
            }
            return MONTHS;
        }
        if (!Set.of(WEEKS, DAYS).containsAll(units) || millis % DAY_MILLIS != 0) {
            return MILLIS;
        }
        return units.contains(DAYS) ? DAYS : WEEKS;
    }

    /** In ISO 8601 an M before the T is months. */
    private static String stripIsoDesignators(String text) {
        if (!text.matches("p[\\dt].*")) {
            return text;
        }
        String[] dateAndTime = text.substring(1).split("t", 2);
        return dateAndTime[0].replace("m", "mo") + (dateAndTime.length > 1 ? dateAndTime[1] : "");
    }

    private static ChronoUnit parseUnit(String unitName) {
        return switch (unitName) {
            case "ms", "milli", "millis", "millisecond", "milliseconds" -> MILLIS;
            case "s", "sec", "secs", "second", "seconds" -> SECONDS;
            case "m", "min", "mins", "minute", "minutes" -> MINUTES;
            case "h", "hr", "hrs", "hour", "hours" -> HOURS;
            case "d", "day", "days" -> DAYS;
            case "w", "wk", "week", "weeks" -> WEEKS;
            case "mo", "month", "months" -> MONTHS;
            case "y", "yr", "year", "years" -> YEARS;
            default -> throw new IllegalArgumentException(SYNTAX_ERROR);
        };
    }
}
