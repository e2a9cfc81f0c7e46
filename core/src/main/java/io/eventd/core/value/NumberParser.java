package io.eventd.core.value;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.core.Limits;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Parses decimals in one pass. BigDecimal's parser allocates, throws, and is quadratic in the digit count. */
final class NumberParser {
    private static final long NO_EXPONENT = Long.MIN_VALUE;

    private NumberParser() {}

    static boolean parse(byte[] bytes, int start, int end, Value out) {
        while (start < end && bytes[start] == ' ') {
            start++;
        }
        while (start < end && bytes[end - 1] == ' ') {
            end--;
        }
        boolean negative = start < end && bytes[start] == '-';
        if (negative || (start < end && bytes[start] == '+')) {
            start++;
        }
        long unscaled = 0;
        int pointOffset = -1;
        int offset = start;
        for (; offset < end; offset++) {
            if (isDigit(bytes[offset])) {
                unscaled = unscaled * 10 + (bytes[offset] - '0');
            } else if (bytes[offset] == '.' && pointOffset < 0) {
                pointOffset = offset;
            } else {
                break;
            }
        }
        int digitCount = offset - start - (pointOffset < 0 ? 0 : 1);
        if (digitCount == 0) {
            return false;
        }
        if (offset == end && digitCount <= Value.MAX_COMPACT_SCALE) {
            out.setCompact(negative ? -unscaled : unscaled, pointOffset < 0 ? 0 : end - pointOffset - 1);
            return true;
        }
        long exponent = offset == end ? 0 : parseExponent(bytes, offset, end);
        return exponent != NO_EXPONENT
                && parseWide(bytes, start, offset, pointOffset < 0 ? offset : pointOffset, exponent, negative, out);
    }

    private static long parseExponent(byte[] bytes, int offset, int end) {
        if ((bytes[offset] != 'e' && bytes[offset] != 'E') || ++offset == end) {
            return NO_EXPONENT;
        }
        boolean negative = bytes[offset] == '-';
        if ((negative || bytes[offset] == '+') && ++offset == end) {
            return NO_EXPONENT;
        }
        long exponent = 0;
        for (; offset < end; offset++) {
            if (!isDigit(bytes[offset])) {
                return NO_EXPONENT;
            }
            exponent = Math.min(Integer.MAX_VALUE, exponent * 10 + (bytes[offset] - '0'));
        }
        return negative ? -exponent : exponent;
    }

    /** Checks the digit limit from the first and last significant digits, before any allocation. */
    private static boolean parseWide(
            byte[] bytes, int first, int end, int pointOffset, long exponent, boolean negative, Value out) {
        while (first < end && bytes[first] <= '0') {
            first++;
        }
        if (first == end) {
            out.setLong(0);
            return true;
        }
        int last = end - 1;
        while (bytes[last] <= '0') {
            last--;
        }
        long highestPower = exponent + pointOffset - first - (first < pointOffset ? 1 : 0);
        long lowestPower = exponent + pointOffset - last - (last < pointOffset ? 1 : 0);
        if (Math.max(0, highestPower) - Math.min(0, lowestPower) >= Limits.MAX_NUMBER_DIGITS) {
            return false;
        }
        BigInteger unscaled = new BigInteger(new String(bytes, first, last + 1 - first, US_ASCII).replace(".", ""));
        out.setNumber(new BigDecimal(negative ? unscaled.negate() : unscaled, (int) -lowestPower));
        return true;
    }

    private static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }
}
