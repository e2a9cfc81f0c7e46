package io.eventd.core.time;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.core.bytes.ByteWriter;
import java.util.BitSet;
import java.util.stream.Stream;

/**
 * Rules out text that is in none of the notations of {@link LenientTimestampParser}, so that a comparison of names, ids
 * or addresses runs none of its regular expressions.
 */
final class TimestampPrefilter {
    /** The length of {@code 2024-1-2}. */
    private static final int MIN_LENGTH = 8;

    private static final int YEAR_DIGITS = 4;
    private static final int NAME_LENGTH = 3;

    /** The first letters of the English months and weekdays, by {@link #encodeName}. */
    private static final BitSet NAMES = Stream.of(
                    "jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun".split(" ", -1))
            .mapToInt(name -> encodeName(name.getBytes(US_ASCII), 0))
            .collect(BitSet::new, BitSet::set, BitSet::or);

    private TimestampPrefilter() {}

    static boolean accepts(ByteWriter text) {
        byte[] bytes = text.array();
        int end = text.size();
        int start = 0;
        while (start < end && (bytes[start] == ' ' || bytes[start] == '\t')) {
            start++;
        }
        if (end - start < MIN_LENGTH) {
            return false;
        }
        int digitCount = countDigits(bytes, start, end);
        int next = start + digitCount;
        return switch (digitCount) {
            case 0 -> isNameAt(bytes, start, end) && containsYear(bytes, start, end);
            // A day, as in 2.1.2024 or 2nd Jan 2024.
            case 1, 2 -> (bytes[next] == '.' || containsNameNear(bytes, next, end)) && containsYear(bytes, next, end);
            // A year. Its separator may be a multibyte character.
            case YEAR_DIGITS ->
                bytes[next] < 0
                        || ("-/. ".indexOf(bytes[next]) >= 0 && countDigits(bytes, next + 1, end) < YEAR_DIGITS);
            // A date without separators, as in 20240102T030400Z.
            case 8 -> next < end && "tT _-".indexOf(bytes[next]) >= 0 && countDigits(bytes, next + 1, end) >= 2;
            default -> false;
        };
    }

    /** Returns true if the text starts with a letter or a later character, but not with a month or a weekday. */
    static boolean startsWithOtherWord(ByteWriter text) {
        return text.size() > 0 && (text.array()[0] & 0xFF) >= 'A' && !isNameAt(text.array(), 0, text.size());
    }

    /** Skips at most an ordinal suffix and a separator, which may be a multibyte space. */
    private static boolean containsNameNear(byte[] bytes, int start, int end) {
        for (int offset = start; offset <= start + 5; offset++) {
            if (isNameAt(bytes, offset, end)) {
                return true;
            }
        }
        return false;
    }

    private static boolean isNameAt(byte[] bytes, int offset, int end) {
        return offset + NAME_LENGTH <= end && bytes[offset] >= 'A' && NAMES.get(encodeName(bytes, offset));
    }

    /** Packs five bits of each of three letters, which ignores their case. */
    private static int encodeName(byte[] bytes, int offset) {
        return (bytes[offset] & 31) << 10 | (bytes[offset + 1] & 31) << 5 | (bytes[offset + 2] & 31);
    }

    private static boolean containsYear(byte[] bytes, int start, int end) {
        int digitCount = 0;
        for (int offset = start; offset < end && digitCount < YEAR_DIGITS; offset++) {
            digitCount = isDigit(bytes[offset]) ? digitCount + 1 : 0;
        }
        return digitCount == YEAR_DIGITS;
    }

    private static int countDigits(byte[] bytes, int start, int end) {
        int offset = start;
        while (offset < end && isDigit(bytes[offset])) {
            offset++;
        }
        return offset - start;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
