package io.eventd.core.time;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses the unambiguous timestamp notations, which are accepted without {@code time.format}. */
public final class LenientTimestampParser {
    public static final int MAX_LENGTH = 100;

    private static final String YEAR = "(?<year>\\d{4})";
    private static final String MONTH = "(?<month>\\d\\d?)";
    private static final String MONTH_NAME = "(?<month>[a-z]{3,9})\\.?";
    private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th)?";
    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?";
    private static final String FRACTION = "(?:[.,](?<fraction>\\d+))?";
    private static final String TIME_OF_DAY = "(?<hour>\\d\\d?)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)" + FRACTION
            + ")?)?(?: ?(?<amPm>[ap])\\.?m\\.?)?";

    /** A zone name after an offset is redundant, as in {@code +0100 (CET)} or {@code +01:00[Europe/Paris]}. */
    private static final String ZONE = "(?: ?(?:(?:utc|gmt)?(?<offset>[+-]\\d\\d?(?::?\\d\\d){0,2})"
            + "(?: ?\\[[^]]+]| \\([^)]+\\)| [a-z]{1,5})?|\\[?(?<zone>[a-z][\\w/+-]*)]?(?:\\[utc])?))?";

    /** A date without a time accepts no offset, since the suffix of 2024-01-02-05 is more likely an hour. */
    private static final String OPTIONAL_TIME = "(?:(?:[t_:]|,? (?:at )?)" + TIME_OF_DAY + ZONE + ")?";

    private static final List<Pattern> PATTERNS = Stream.of(
                    YEAR + "[-/.]" + MONTH + "[-/.]" + DAY + OPTIONAL_TIME,
                    WEEKDAY + DAY + "[-/ ]?" + MONTH_NAME + ",?[-/ ]?" + YEAR + OPTIONAL_TIME,
                    WEEKDAY + MONTH_NAME + "[-/ ]" + DAY + ",?[-/ ]" + YEAR + OPTIONAL_TIME,
                    WEEKDAY + MONTH_NAME + " " + DAY + " " + TIME_OF_DAY + ZONE + " " + YEAR,
                    YEAR + "[-/ ]" + MONTH_NAME + "[-/ ]" + DAY + OPTIONAL_TIME,
                    // In every locale that separates with dots, the day comes first.
                    DAY + "\\. ?" + MONTH + "\\. ?" + YEAR + OPTIONAL_TIME,
                    YEAR + "年" + MONTH + "月" + DAY + "日" + OPTIONAL_TIME,
                    YEAR
                            + "(?<month>\\d\\d)(?<day>\\d\\d)[t _-](?<hour>\\d\\d):?(?<minute>\\d\\d)(?::?(?<second>\\d\\d)"
                            + FRACTION + ")?(?<amPm>)" + ZONE)
            .map(pattern -> Pattern.compile(pattern, Pattern.CASE_INSENSITIVE))
            .toList();

    private static final Pattern AMBIGUOUS_DATE = Pattern.compile("\\d\\d?([-/.])\\d\\d?\\1\\d\\d(\\d\\d)?(\\D.*)?");
    private static final Pattern WEEK_OR_ORDINAL_DATE = Pattern.compile("\\d{4}-(W\\d\\d-\\d|\\d{3})(?![\\d-])");
    private static final Pattern SPACES = Pattern.compile("\\h+");
    private static final Pattern UTC_NAME = Pattern.compile("z|ut|utc|gmt", Pattern.CASE_INSENSITIVE);

    private LenientTimestampParser() {}

    /** Throws a {@link DateTimeException} if the notation is recognized but the date, time or zone does not exist. */
    public static Instant parse(String text, ZoneId zone) {
        if (text.length() <= MAX_LENGTH) {
            String normalized =
                    convertToCalendarDate(SPACES.matcher(text).replaceAll(" ").strip());
            for (Pattern pattern : PATTERNS) {
                Matcher matcher = pattern.matcher(normalized);
                if (matcher.matches()) {
                    return parseLocalDateTime(matcher)
                            .atZone(parseZone(matcher, zone))
                            .toInstant();
                }
            }
            if (AMBIGUOUS_DATE.matcher(normalized).matches()) {
                throw new TimestampParseException("may have the day or the month first; specify which with time.format,"
                        + " such as 'd/M/yyyy H:mm' or 'M/d/yyyy h:mm:ss a'");
            }
        }
        throw new TimestampParseException("is not in a recognized timestamp notation; describe it with time.format");
    }

    private static String convertToCalendarDate(String text) {
        Matcher date = WEEK_OR_ORDINAL_DATE.matcher(text);
        if (!date.lookingAt()) {
            return text;
        }
        DateTimeFormatter formatter =
                date.group().contains("W") ? DateTimeFormatter.ISO_WEEK_DATE : DateTimeFormatter.ISO_ORDINAL_DATE;
        return LocalDate.parse(date.group(), formatter) + text.substring(date.end());
    }

    private static LocalDateTime parseLocalDateTime(Matcher matcher) {
        LocalDate date = LocalDate.of(
                parseIntGroup(matcher, "year"), parseMonth(matcher.group("month")), parseIntGroup(matcher, "day"));
        int hour = parseIntGroup(matcher, "hour");
        String amPm = matcher.group("amPm");
        if (amPm != null && !amPm.isEmpty()) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12 + (amPm.equalsIgnoreCase("p") ? 12 : 0);
        }
        int minute = parseIntGroup(matcher, "minute");
        int second = parseIntGroup(matcher, "second");
        String fraction = Objects.requireNonNullElse(matcher.group("fraction"), "");
        int nanos = Integer.parseInt((fraction + "0".repeat(9)).substring(0, 9));
        if (hour == 24 && minute + second + nanos == 0) {
            return date.plusDays(1).atStartOfDay();
        }
        // Epoch time has no leap seconds.
        return date.atTime(hour, minute, second == 60 ? 59 : second, nanos);
    }

    private static Month parseMonth(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Month.of(Integer.parseInt(text));
        }
        for (Month month : Month.values()) {
            if (month.name().startsWith(text.toUpperCase(Locale.ROOT))) {
                return month;
            }
        }
        throw new TimestampParseException("has no English month name");
    }

    private static ZoneId parseZone(Matcher matcher, ZoneId defaultZone) {
        String offset = matcher.group("offset");
        String name = matcher.group("zone");
        if (offset != null) {
            return ZoneOffset.of(offset.indexOf(':') == 2 ? offset.charAt(0) + "0" + offset.substring(1) : offset);
        }
        if (name == null) {
            return defaultZone;
        }
        if (UTC_NAME.matcher(name).matches()) {
            return ZoneOffset.UTC;
        }
        if (!name.contains("/")) {
            throw new TimestampParseException(
                    "ends in " + name + ", which is an ambiguous zone name; set time.zone, and a time.format that"
                            + " ends in '" + name + "'");
        }
        return ZoneId.of(name);
    }

    private static int parseIntGroup(Matcher matcher, String name) {
        String digits = matcher.group(name);
        return digits == null ? 0 : Integer.parseInt(digits);
    }
}
