package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.time.TimestampTextParser;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The order of {@code min}, {@code max}, their relatives and rankings. Each value has a sort key that depends on no
 * other value, so the order is transitive and partial aggregates merge in any order. Not thread-safe.
 */
public final class ValueOrder {
    /** Has a fixed width, so that its bytes sort like the instants. */
    private static final DateTimeFormatter SORT_KEY_FORMAT =
            new DateTimeFormatterBuilder().appendInstant(9).toFormatter(Locale.ROOT);

    /** The times of a format such as yyyyMMdd have the same order as numbers, and remain numbers. */
    private static final Pattern YEAR_FIRST_FORMAT = Pattern.compile("[yu]+\\.?(MM|DDD).*");

    private final boolean prefersTimes;
    private final TimestampTextParser leftParser;
    private final TimestampTextParser rightParser;
    private final Value left = new Value();
    private final Value right = new Value();

    public ValueOrder(TimestampSyntax syntax) {
        prefersTimes = syntax.format() != null
                && !YEAR_FIRST_FORMAT.matcher(syntax.format()).matches();
        leftParser = new TimestampTextParser(syntax);
        rightParser = new TimestampTextParser(syntax);
    }

    /**
     * Converts a value that may be returned. Like {@link #coerceUnlessTime}, but also returns false for text with a
     * leading zero, such as a postal code, which would lose digits as a number.
     */
    public boolean coerceResult(Value value, Value out) {
        return !(value.kind() == Value.Kind.TEXT && isZeroPadded(value.utf8())) && coerceUnlessTime(value, out);
    }

    /** Like {@link Numbers#coerce(Value, Value)}, but returns false for a time in a format such as ddMMyyyy. */
    boolean coerceUnlessTime(Value value, Value out) {
        return coerceUnlessTime(value, out, leftParser);
    }

    private boolean coerceUnlessTime(Value value, Value out, TimestampTextParser parser) {
        return !(prefersTimes && parser.parse(value) != null) && Numbers.coerce(value, out);
    }

    /**
     * Sets and returns {@code out}, for {@link ValueComparator}: the number of a numeric text, the UTC text of a
     * timestamp, or else the value itself.
     */
    public Value computeSortKey(Value value, Value out) {
        if (coerceUnlessTime(value, out)) {
            return out;
        }
        Instant instant = leftParser.parse(value);
        return instant == null ? out.set(value) : out.setText(SORT_KEY_FORMAT.format(instant));
    }

    /** Compares the sort keys, so that different notations of a number or an instant are equal. */
    public int compareSortKeys(Value a, Value b) {
        return isOwnSortKey(a) && isOwnSortKey(b) ? ValueComparator.compare(a, b) : compareParsed(a, b);
    }

    private boolean isOwnSortKey(Value value) {
        return value.kind() != Value.Kind.TEXT || leftParser.isPlainWord(value);
    }

    private int compareParsed(Value a, Value b) {
        Value x = coerceUnlessTime(a, left, leftParser) ? left : a;
        Value y = coerceUnlessTime(b, right, rightParser) ? right : b;
        Instant leftInstant = leftParser.parse(x);
        Instant rightInstant = rightParser.parse(y);
        if (leftInstant != null && rightInstant != null) {
            return leftInstant.compareTo(rightInstant);
        }
        return ValueComparator.compare(
                leftInstant == null ? x : left.setText(SORT_KEY_FORMAT.format(leftInstant)),
                rightInstant == null ? y : right.setText(SORT_KEY_FORMAT.format(rightInstant)));
    }

    /** Breaks ties between sort keys by the values themselves, so that only identical values are equal. */
    public int compare(Value a, Value b) {
        int comparison = compareSortKeys(a, b);
        return comparison != 0 ? comparison : ValueComparator.compare(a, b);
    }

    private static boolean isZeroPadded(ByteWriter text) {
        byte[] bytes = text.array();
        int offset = 0;
        while (offset < text.size() && (bytes[offset] == ' ' || bytes[offset] == '+' || bytes[offset] == '-')) {
            offset++;
        }
        return offset + 1 < text.size() && bytes[offset] == '0' && bytes[offset + 1] >= '0' && bytes[offset + 1] <= '9';
    }
}
