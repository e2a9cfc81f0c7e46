package io.eventd.cli.terminal;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Formats values for display, independently of the locale. */
public final class DisplayFormats {
    private static final Pattern CONTROL_CHARACTER =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");
    private static final DateTimeFormatter DATE_TIME_FORMAT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    private DisplayFormats() {}

    /** Escapes, in JSON notation, terminal control characters and bidirectional overrides. */
    public static String escapeControlCharacters(String text) {
        return CONTROL_CHARACTER
                .matcher(text)
                .replaceAll(match -> Matcher.quoteReplacement(
                        String.format("\\u%04x", (int) match.group().charAt(0))));
    }

    public static String abbreviate(String text, int maxCharacters) {
        return text.codePointCount(0, text.length()) <= maxCharacters
                ? text
                : text.substring(0, text.offsetByCodePoints(0, maxCharacters - 1)) + "…";
    }

    public static String formatNumber(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** Returns text such as "1 event" or "1,200 events". */
    public static String formatCount(long number, String noun) {
        return formatNumber(number) + " " + noun + (number == 1 ? "" : "s");
    }

    public static String formatTime(long epochMillis, ZoneId zone) {
        int millis = Math.floorMod(epochMillis, 1000);
        return DATE_TIME_FORMAT.format(Instant.ofEpochMilli(epochMillis).atZone(zone))
                + (millis == 0 ? "" : String.format(Locale.ROOT, ".%03d", millis));
    }

    public static String formatZone(ZoneId zone) {
        return zone.getId().equals("Z") ? "UTC" : zone.getId();
    }

    /** Formats a duration in the largest suitable unit, rounded down. */
    public static String formatDuration(long millis) {
        long seconds = Math.max(0, millis) / 1000;
        if (seconds < 120) {
            return seconds + " s";
        }
        if (seconds < 2 * 3600) {
            return seconds / 60 + " min";
        }
        return seconds < 48 * 3600 ? seconds / 3600 + " h" : formatCount(seconds / 86_400, "day");
    }
}
