package io.eventd.core.time;

import io.eventd.core.NameSuggester;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Optional;

/** Parses the name or offset of a time zone, ignoring case. */
public final class TimeZoneParser {
    private TimeZoneParser() {}

    /** Throws an IllegalArgumentException with a message for users if there is no such zone. */
    public static ZoneId parse(String text) {
        return find(text)
                .orElseThrow(() -> new IllegalArgumentException("unknown zone; "
                        + NameSuggester.findClosestName(text, ZoneId.getAvailableZoneIds())
                                .filter(closestName -> closestName.contains("/"))
                                .map(closestName -> "did you mean " + closestName + "?")
                                .orElse("write a region such as Asia/Shanghai, or an offset such as +08:00")));
    }

    public static Optional<ZoneId> find(String text) {
        String name = ZoneId.getAvailableZoneIds().stream()
                .filter(text.replace(' ', '_')::equalsIgnoreCase)
                .findFirst()
                .orElse(text.toUpperCase(Locale.ROOT).replaceFirst("([-+])(\\d:)", "$10$2"));
        try {
            return Optional.of(ZoneId.of(name).normalized());
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
