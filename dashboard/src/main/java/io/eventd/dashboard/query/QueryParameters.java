package io.eventd.dashboard.query;

import io.eventd.core.NameSuggester;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.core.value.Value;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The parameters of a request. Each method throws an {@link HttpStatusException} that names an invalid one. */
public final class QueryParameters {
    /** The only parameter that can be repeated. */
    public static final String GROUP = "group";

    private final Map<String, List<String>> valuesByName;

    public QueryParameters(Map<String, List<String>> valuesByName, List<String> knownNames) {
        this.valuesByName = valuesByName;
        valuesByName.forEach((name, values) -> {
            if (!knownNames.contains(name)) {
                throw HttpStatusException.ofInvalidParameter(
                        name, "is unknown; " + NameSuggester.formatSuggestion(name, knownNames));
            }
            if (values.isEmpty() || (values.size() > 1 && !name.equals(GROUP))) {
                throw HttpStatusException.ofInvalidParameter(
                        name, "must be given once, with reserved characters percent-encoded.");
            }
        });
    }

    /** The times from {@code from} up to, but not including, {@code to}. */
    public record TimeRange(long from, long to) {
        public static final TimeRange ALL = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);
    }

    public boolean hasParameter(String name) {
        return valuesByName.containsKey(name);
    }

    public void rejectParameters(List<String> names, String reason) {
        names.stream().filter(this::hasParameter).findFirst().ifPresent(name -> {
            throw HttpStatusException.ofInvalidParameter(name, "does not apply: " + reason + ".");
        });
    }

    public List<String> listGroups(int maxCount) {
        List<String> groups =
                valuesByName.getOrDefault(GROUP, List.of()).stream().distinct().toList();
        if (groups.size() > maxCount) {
            throw HttpStatusException.ofInvalidParameter(
                    GROUP, "names " + groups.size() + " groups, and the limit is " + maxCount + ".");
        }
        return groups;
    }

    public Optional<String> findText(String name) {
        return Optional.ofNullable(valuesByName.get(name)).map(List::getFirst);
    }

    public Optional<String> findChoice(String name, List<String> choices) {
        Optional<String> text = findText(name);
        if (text.isPresent() && !choices.contains(text.get())) {
            throw HttpStatusException.ofInvalidParameter(name, "must be one of " + String.join(", ", choices) + ".");
        }
        return text;
    }

    /** The first choice is the default. */
    public String getChoice(String name, List<String> choices) {
        return findChoice(name, choices).orElse(choices.getFirst());
    }

    public boolean isCsv() {
        return getChoice("format", List.of("json", "csv")).equals("csv");
    }

    public int getInt(String name, int min, int max, int defaultValue) {
        Optional<String> text = findText(name);
        if (text.isEmpty()) {
            return defaultValue;
        }
        long value = text.get().matches("\\d{1,10}") ? Long.parseLong(text.get()) : -1;
        if (value < min || value > max) {
            throw HttpStatusException.ofInvalidParameter(name, "must be an integer from " + min + " to " + max + ".");
        }
        return (int) value;
    }

    public int getOffset() {
        return getInt("offset", 0, Integer.MAX_VALUE, 0);
    }

    public ZoneId getZone(ZoneId defaultZone) {
        try {
            return findText("zone").map(ZoneId::of).orElse(defaultZone);
        } catch (DateTimeException _) {
            throw HttpStatusException.ofInvalidParameter(
                    "zone", "must be a name such as Europe/Berlin, or an offset such as -05:00; encode + as %2B.");
        }
    }

    /** Reads {@code from} and {@code to}. A time without an offset is in {@code zone}. */
    public TimeRange getTimeRange(ZoneId zone) {
        TimeRange range = new TimeRange(
                findTime("from", zone).orElse(Long.MIN_VALUE),
                findTime("to", zone).orElse(Long.MAX_VALUE));
        if (range.to() <= range.from()) {
            throw HttpStatusException.ofInvalidParameter("to", "must be later than from.");
        }
        return range;
    }

    public Optional<Long> findTime(String name, ZoneId zone) {
        try {
            return findText(name)
                    .map(text -> new EventTimeExtractor(
                                    new TimeSettings(name, TimeUnit.MILLISECONDS, null, zone, 0, 0, 0))
                            .extractEventTime(new Value().setText(text)));
        } catch (RejectedException _) {
            throw HttpStatusException.ofInvalidParameter(
                    name, "must be epoch milliseconds or a time such as 2024-01-01T10:00Z; encode + as %2B.");
        }
    }
}
