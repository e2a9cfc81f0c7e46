package io.eventd.formats.schema;

import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;

/**
 * Converts a binary floating-point number to the shortest decimal that identifies it, so that 0.1f is 0.1. NaN and the
 * infinities are null.
 */
public final class FloatConverter {
    private static final int MAX_FAST_SCALE = 6;

    /** At most one decimal of up to 15 digits rounds to a given double, so it is the shortest. */
    private static final double MAX_UNIQUE_DOUBLE_DIGITS = 1e15;

    /** The same holds for 6 digits and a float. */
    private static final double MAX_UNIQUE_FLOAT_DIGITS = 1e6;

    private final StringBuilder text = new StringBuilder();
    private final char[] chars = new char[32];

    public void convertDouble(double number, Value out) {
        if (!Double.isFinite(number)) {
            out.setNull();
        } else if (!convertShortDecimal(number, false, out)) {
            parseText(text.delete(0, text.length()).append(number), out);
        }
    }

    public void convertFloat(float number, Value out) {
        if (!Float.isFinite(number)) {
            out.setNull();
        } else if (!convertShortDecimal(number, true, out)) {
            parseText(text.delete(0, text.length()).append(number), out);
        }
    }

    private static boolean convertShortDecimal(double number, boolean isFloat, Value out) {
        double maxUnscaled = isFloat ? MAX_UNIQUE_FLOAT_DIGITS : MAX_UNIQUE_DOUBLE_DIGITS;
        double power = 1;
        for (int scale = 0; scale <= MAX_FAST_SCALE; scale++, power *= 10) {
            double unscaled = Math.rint(number * power);
            if (Math.abs(unscaled) >= maxUnscaled) {
                return false;
            }
            double quotient = unscaled / power;
            if ((isFloat ? (double) (float) quotient : quotient) == number) {
                out.setCompact((long) unscaled, scale);
                return true;
            }
        }
        return false;
    }

    private void parseText(StringBuilder decimal, Value out) {
        decimal.getChars(0, decimal.length(), chars, 0);
        if (!Numbers.parse(chars, 0, decimal.length(), out)) {
            throw Decimals.createTooManyDigitsError();
        }
    }
}
