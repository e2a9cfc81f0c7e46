package io.eventd.audit.explain;

import io.eventd.audit.row.GroupKeys;
import io.eventd.core.config.Metric;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A group as a user has typed it: as it is stored, or as the dashboard displays it, without escapes. */
record GroupText(String text) {
    private static final String DISPLAYED_SEPARATOR = " · ";
    private static final String DISPLAYED_NULL = "(null)";
    private static final String DISPLAYED_EMPTY = "(empty)";
    private static final Pattern INVALID_ESCAPE = Pattern.compile("%(?!25|3A)");

    boolean matchesGroup(String stored) {
        List<String> values = splitAt(stored, ":").stream()
                .map(part -> part.equals(GroupKeys.NULL_PART)
                        ? DISPLAYED_NULL
                        : part.replace("%3A", ":").replace("%25", "%"))
                .toList();
        return text.equals(stored)
                || (stored.isEmpty() && text.equals(DISPLAYED_EMPTY))
                || text.equals(String.join(":", values))
                || text.equals(String.join(DISPLAYED_SEPARATOR, values));
    }

    /** Returns the stored form, or empty if the text does not have {@code partCount} values. */
    Optional<String> toStoredGroup(int partCount) {
        if (partCount == 0) {
            return Optional.of(text).filter(Metric.GLOBAL::equals);
        }
        List<String> parts = splitAt(text, ":");
        if (parts.size() == partCount && parts.stream().allMatch(GroupText::isStoredPart)) {
            return Optional.of(text);
        }
        List<String> values = partCount == 1
                ? List.of(text)
                : text.contains(DISPLAYED_SEPARATOR) ? splitAt(text, DISPLAYED_SEPARATOR) : parts;
        return values.size() != partCount
                ? Optional.empty()
                : Optional.of(GroupKeys.format(values.stream()
                        .map(value -> value.equals(DISPLAYED_NULL) ? new Value() : new Value().setText(value))
                        .toList()));
    }

    private static boolean isStoredPart(String part) {
        return part.equals(GroupKeys.NULL_PART)
                || (!part.equals(DISPLAYED_NULL)
                        && !INVALID_ESCAPE.matcher(part).find());
    }

    private static List<String> splitAt(String group, String separator) {
        return List.of(group.split(Pattern.quote(separator), -1));
    }
}
