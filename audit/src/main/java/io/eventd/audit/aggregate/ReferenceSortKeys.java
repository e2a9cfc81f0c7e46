package io.eventd.audit.aggregate;

import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.time.TimestampTextParser;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Locale;

/** The order of extremes and rankings: numeric text sorts as its number, and a timestamp as its text in UTC. */
public final class ReferenceSortKeys {
    private static final DateTimeFormatter UTC_FORMAT = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private final TimestampTextParser timestampParser;
    private final boolean hasNonNumericOrder;

    public ReferenceSortKeys(TimestampSyntax syntax) {
        timestampParser = new TimestampTextParser(syntax);
        hasNonNumericOrder = syntax.format() != null && !syntax.format().matches("[yu]+\\.?(MM|DDD).*");
    }

    /** Returns true for a time in a format that does not start with the year, even if its text is also a number. */
    boolean isFormattedTime(Value value) {
        return hasNonNumericOrder && timestampParser.parse(value) != null;
    }

    /** Returns a new value, to be compared with {@link ValueComparator}. */
    public Value computeKey(Value value) {
        Value key = new Value().set(value);
        Instant instant = !isFormattedTime(key) && Numbers.coerce(key) ? null : timestampParser.parse(key);
        return instant == null ? key : key.setText(UTC_FORMAT.format(instant));
    }

    Comparator<Value> createComparator() {
        return (a, b) -> a.kind() == Value.Kind.TEXT || b.kind() == Value.Kind.TEXT
                ? ValueComparator.compare(computeKey(a), computeKey(b))
                : ValueComparator.compare(a, b);
    }
}
