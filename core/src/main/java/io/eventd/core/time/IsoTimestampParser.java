package io.eventd.core.time;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;

/**
 * The fast path for {@code 2024-01-01[T10:00[:00[.fff]][Z|+08:00]]}, at a tenth of the cost of a formatter. It rejects
 * nothing: for any other text it returns {@link #NO_MATCH}, and the caller falls back to {@link
 * LenientTimestampParser}.
 */
public final class IsoTimestampParser {
    public static final long NO_MATCH = Long.MIN_VALUE;

    private static final int DATE_END = 10;
    private static final int MINUTES_END = 16;
    private static final int SECONDS_END = 19;

    /** Makes the result of {@link #parseDigits} negative, at any digit position. */
    private static final int NOT_A_DIGIT = -100_000;

    private final ZoneRules rules;

    /** The range of local times, in seconds, in which {@link #cachedOffsetSeconds} is the zone's only offset. */
    private long cachedRangeStart;

    private long cachedRangeEnd;
    private int cachedOffsetSeconds;

    public IsoTimestampParser(ZoneId zone) {
        rules = zone.getRules();
    }

    public long parse(byte[] text, int end) {
        if (end < DATE_END || text[4] != text[7] || (text[4] != '-' && text[4] != '/')) {
            return NO_MATCH;
        }
        int year = parseDigits(text, 0, 4);
        int month = parseDigits(text, 5, 2);
        int day = parseDigits(text, 8, 2);
        if (year < 1
                || month < 1
                || month > 12
                || day < 1
                || day > Month.of(month).length(Year.isLeap(year))) {
            return NO_MATCH;
        }
        long midnightSeconds = LocalDate.of(year, month, day).toEpochDay() * 86_400;
        return end == DATE_END ? toEpochMillis(midnightSeconds, 0) : parseTimeOfDay(text, end, midnightSeconds);
    }

    /** Returns the fourth to ninth fractional digits of a text that {@link #parse} has accepted, in nanoseconds. */
    static int parseNanoOfMilli(byte[] text, int end) {
        if (end <= SECONDS_END || text[SECONDS_END] != '.') {
            return 0;
        }
        int nanos = 0;
        int weight = 100_000_000;
        for (int position = SECONDS_END + 1; position < end && parseDigit(text[position]) >= 0; position++) {
            nanos += weight * parseDigit(text[position]);
            weight /= 10;
        }
        return nanos % 1_000_000;
    }

    private long parseTimeOfDay(byte[] text, int end, long midnightSeconds) {
        if (end < MINUTES_END || (text[DATE_END] != 'T' && text[DATE_END] != ' ') || text[13] != ':') {
            return NO_MATCH;
        }
        boolean hasSeconds = end >= SECONDS_END && text[MINUTES_END] == ':';
        int hour = parseDigits(text, 11, 2);
        int minute = parseDigits(text, 14, 2);
        int second = hasSeconds ? parseDigits(text, 17, 2) : 0;
        if ((hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59) {
            return NO_MATCH;
        }
        int position = hasSeconds ? SECONDS_END : MINUTES_END;
        int millis = 0;
        if (hasSeconds && position + 1 < end && text[position] == '.' && parseDigit(text[position + 1]) >= 0) {
            position++;
            for (int weight = 100; position < end && parseDigit(text[position]) >= 0; position++, weight /= 10) {
                millis += weight * parseDigit(text[position]);
            }
        }
        long localSeconds = midnightSeconds + hour * 3600L + minute * 60L + second;
        if (position == end) {
            return toEpochMillis(localSeconds, millis);
        }
        long offsetSeconds = parseOffsetSeconds(text, position, end);
        return offsetSeconds == NO_MATCH ? NO_MATCH : (localSeconds - offsetSeconds) * 1000 + millis;
    }

    private static long parseOffsetSeconds(byte[] text, int position, int end) {
        int length = end - position;
        if (length == 1 && text[position] == 'Z') {
            return 0;
        }
        if ((text[position] != '+' && text[position] != '-')
                || !(length == 3 || length == 5 || (length == 6 && text[position + 3] == ':'))) {
            return NO_MATCH;
        }
        int hours = parseDigits(text, position + 1, 2);
        int minutes = length == 3 ? 0 : parseDigits(text, end - 2, 2);
        if ((hours | minutes) < 0 || hours > 17 || minutes > 59) {
            return NO_MATCH;
        }
        return (text[position] == '-' ? -60L : 60L) * (hours * 60 + minutes);
    }

    private long toEpochMillis(long localSeconds, int millis) {
        if (localSeconds < cachedRangeStart || localSeconds >= cachedRangeEnd) {
            LocalDateTime time = LocalDateTime.ofEpochSecond(localSeconds, 0, ZoneOffset.UTC);
            if (rules.getTransition(time) != null) {
                return NO_MATCH;
            }
            cachedOffsetSeconds = rules.getOffset(time).getTotalSeconds();
            Instant instant = Instant.ofEpochSecond(localSeconds - cachedOffsetSeconds, 1);
            ZoneOffsetTransition previousTransition = rules.previousTransition(instant);
            ZoneOffsetTransition nextTransition = rules.nextTransition(instant);
            cachedRangeStart = previousTransition == null
                    ? Long.MIN_VALUE
                    : previousTransition.toEpochSecond()
                            + Math.max(
                                    cachedOffsetSeconds,
                                    previousTransition.getOffsetBefore().getTotalSeconds());
            cachedRangeEnd = nextTransition == null
                    ? Long.MAX_VALUE
                    : nextTransition.toEpochSecond()
                            + Math.min(
                                    cachedOffsetSeconds,
                                    nextTransition.getOffsetAfter().getTotalSeconds());
        }
        return (localSeconds - cachedOffsetSeconds) * 1000 + millis;
    }

    /** Returns a negative number if any character is not a digit. */
    private static int parseDigits(byte[] text, int position, int digitCount) {
        int number = 0;
        for (int i = position; i < position + digitCount; i++) {
            number = number * 10 + parseDigit(text[i]);
        }
        return number;
    }

    private static int parseDigit(byte character) {
        return character >= '0' && character <= '9' ? character - '0' : NOT_A_DIGIT;
    }
}
