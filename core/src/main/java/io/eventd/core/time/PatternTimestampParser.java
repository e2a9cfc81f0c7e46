package io.eventd.core.time;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses timestamps with {@code time.format}, a {@link DateTimeFormatter} pattern, in English and ignoring case. */
public final class PatternTimestampParser {
    private static final ZonedDateTime SAMPLE_TIME = ZonedDateTime.parse("2024-03-25T13:45:56.789+01:00[Europe/Paris]");

    /** A final literal that names UTC, as in {@code HH:mm:ss'Z'}. It may be optional. */
    private static final Pattern UTC_LITERAL = Pattern.compile("' ?(Z|UTC|GMT)']?$", Pattern.CASE_INSENSITIVE);

    private final String pattern;
    private final @Nullable String utcSuffix;
    private final DateTimeFormatter formatter;
    private @Nullable PatternTimestampParser dayMonthSwappedParser;

    PatternTimestampParser(String pattern) {
        this.pattern = pattern;
        Matcher utcLiteral = UTC_LITERAL.matcher(pattern);
        utcSuffix = utcLiteral.find() ? utcLiteral.group(1) : null;
        // Without strict resolution, 30 February would become the 29th. A strict yyyy requires an era.
        formatter = new DateTimeFormatterBuilder()
                .parseCaseInsensitive()
                .appendPattern(pattern)
                .parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    /** Throws an IllegalArgumentException with a message for users if {@code pattern} cannot parse its own output. */
    public static void validatePattern(String pattern) {
        PatternTimestampParser parser = new PatternTimestampParser(pattern);
        try {
            parser.parse(parser.formatter.format(SAMPLE_TIME), ZoneOffset.UTC);
        } catch (TimestampParseException | DateTimeException e) {
            throw new IllegalArgumentException(
                    "it does not specify a complete date and time: write yyyy for the year, MM the month,"
                            + " dd the day, HH the hour (or hh with a for AM and PM) and mm the minute",
                    e);
        }
    }

    Instant parse(String text, ZoneId zone) {
        return toInstant(formatter.parse(text), hasUtcSuffix(text) ? ZoneOffset.UTC : zone);
    }

    /** Like {@link #parse}, but returns null if {@code text} does not match, which is much cheaper than throwing. */
    @Nullable
    Instant parseIfMatching(String text, ZoneId zone) {
        ParsePosition position = new ParsePosition(0);
        boolean matches = formatter.parseUnresolved(text, position) != null && position.getIndex() == text.length();
        return matches ? parse(text, zone) : null;
    }

    private boolean hasUtcSuffix(String text) {
        return utcSuffix != null
                && text.regionMatches(true, text.length() - utcSuffix.length(), utcSuffix, 0, utcSuffix.length());
    }

    private static Instant toInstant(TemporalAccessor parsed, ZoneId zone) {
        LocalDate date = parsed.query(TemporalQueries.localDate());
        LocalTime time = parsed.query(TemporalQueries.localTime());
        if (date == null || (time == null && hasTimeField(parsed))) {
            throw new TimestampParseException(
                    "has no complete date and time under time.format; check yyyy, MM, dd and HH");
        }
        LocalDateTime local = date.atTime(time == null ? LocalTime.MIDNIGHT : time);
        ZoneId effectiveZone = Objects.requireNonNullElse(
                parsed.query(TemporalQueries.offset()),
                Objects.requireNonNullElse(parsed.query(TemporalQueries.zoneId()), zone));
        return local.atZone(effectiveZone).toInstant();
    }

    /**
     * Returns a suffix for the error message if {@code text} matches with day and month swapped, or else an empty
     * string.
     */
    String suggestSwappedPattern(String text) {
        if (dayMonthSwappedParser == null) {
            dayMonthSwappedParser =
                    new PatternTimestampParser(pattern.replaceFirst("\\b(dd?|MM?)(\\W)(dd?|MM?)\\b", "$3$2$1"));
        }
        try {
            dayMonthSwappedParser.formatter.parse(text);
            return ", but matches " + dayMonthSwappedParser.pattern
                    + "; if that is correct, other dates were parsed with day and month swapped";
        } catch (DateTimeException e) {
            return "";
        }
    }

    private static boolean hasTimeField(TemporalAccessor parsed) {
        return Arrays.stream(ChronoField.values()).anyMatch(field -> field.isTimeBased() && parsed.isSupported(field));
    }
}
