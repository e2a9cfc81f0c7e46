package io.eventd.core.expression;

import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Powers, roots and logarithms. {@link StrictMath} gives the same result on every JVM. An undefined result is null, as
 * for a division by zero.
 */
final class ExponentialFunctions {
    /** The decimal digits that a double always preserves, so that {@code ln(exp(3))} is 3. */
    private static final MathContext DOUBLE_PRECISION = new MathContext(15, RoundingMode.HALF_UP);

    /** Keeps a result such as {@code exp(-300)} well within the digits that an aggregate accepts. */
    private static final int MAX_DECIMAL_PLACES = 50;

    private static final int MAX_DECIMAL_EXPONENT = 999_999_999;
    private static final long MAX_EXACT_DOUBLE_INTEGER = 1L << 53;

    private ExponentialFunctions() {}

    static Value sqrt(Value number, Value out) {
        return setDouble(StrictMath.sqrt(toDouble(number)), out);
    }

    static Value exp(Value number, Value out) {
        return setDouble(StrictMath.exp(toDouble(number)), out);
    }

    static Value ln(Value number, Value out) {
        double argument = toDouble(number);
        return argument > 0 ? setDouble(StrictMath.log(argument), out) : out.setNull();
    }

    static Value log10(Value number, Value out) {
        double argument = toDouble(number);
        return argument > 0 ? setDouble(StrictMath.log10(argument), out) : out.setNull();
    }

    /** A whole exponent that is not negative gives a result that is exact up to 34 digits. */
    static Value power(Value base, Value exponent, Value out) {
        if (Numbers.signum(base) == 0 && Numbers.signum(exponent) < 0) {
            return out.setNull();
        }
        double count = toDouble(exponent);
        boolean isWhole = Math.abs(count) <= MAX_DECIMAL_EXPONENT && count == Math.rint(count);
        if (isWhole && count >= 0 && count < Long.SIZE && tryCompactPower(base, (int) count, out)) {
            return out;
        }
        // The estimate bounds the magnitude before any decimal is computed.
        double estimate = StrictMath.pow(toDouble(base), count);
        if (!isWhole || estimate == 0 || !Double.isFinite(estimate)) {
            return setDouble(estimate, out);
        }
        return setDecimal(
                base.number().pow((int) count, count < 0 ? Numbers.QUOTIENT_CONTEXT : MathContext.DECIMAL128), out);
    }

    private static boolean tryCompactPower(Value base, int exponent, Value out) {
        out.setLong(1);
        for (int i = 0; i < exponent && out.isCompact(); i++) {
            Numbers.multiply(out, base, out);
        }
        return out.isCompact();
    }

    /** Both branches round correctly, so the result does not depend on the number's representation. */
    private static double toDouble(Value number) {
        return number.isCompact()
                        && number.unscaled() > -MAX_EXACT_DOUBLE_INTEGER
                        && number.unscaled() < MAX_EXACT_DOUBLE_INTEGER
                ? number.unscaled() / StrictMath.pow(10, number.scale())
                : number.number().doubleValue();
    }

    private static Value setDouble(double result, Value out) {
        if (Double.isNaN(result)) {
            return out.setNull();
        }
        if (Double.isInfinite(result)) {
            throw new RejectedException(RejectionReason.TOO_LARGE, "a power, a root or a logarithm exceeds 1e308");
        }
        if (result == 0) {
            return out.setLong(0);
        }
        int scale = DOUBLE_PRECISION.getPrecision() - 1 - (int) Math.floor(StrictMath.log10(Math.abs(result)));
        if (scale < 0 || scale > Value.MAX_COMPACT_SCALE) {
            return setDecimal(new BigDecimal(result, DOUBLE_PRECISION), out);
        }
        long unscaled = Math.round(result * StrictMath.pow(10, scale));
        for (; scale > 0 && unscaled % 10 == 0; scale--) {
            unscaled /= 10;
        }
        return out.setCompact(unscaled, scale);
    }

    private static Value setDecimal(BigDecimal result, Value out) {
        return Numbers.round(out.setNumber(result), MAX_DECIMAL_PLACES, RoundingMode.HALF_UP, out);
    }
}
