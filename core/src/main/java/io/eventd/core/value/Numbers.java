package io.eventd.core.value;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/**
 * Exact decimal arithmetic that allocates only when a number does not fit a long. Operands must be numbers, and {@code
 * out} may alias an operand.
 */
public final class Numbers {
    /** The precision of a quotient: 16 significant digits. */
    public static final MathContext QUOTIENT_CONTEXT = MathContext.DECIMAL64;

    private static final long[] POWERS_OF_TEN = LongStream.iterate(1, power -> power * 10)
            .limit(Value.MAX_COMPACT_SCALE + 1)
            .toArray();

    /**
     * Sentinel for an unscaled value that does not fit a long. A real Long.MIN_VALUE takes the BigDecimal path, with
     * the same result.
     */
    public static final long OVERFLOW = Long.MIN_VALUE;

    private Numbers() {}

    /** Converts numeric text to a number in place, and returns whether the value is now a number. */
    public static boolean coerce(Value value) {
        return coerce(value, value);
    }

    /**
     * If the value is a number or numeric text, sets {@code out} and returns true. Otherwise {@code out} is unchanged.
     */
    public static boolean coerce(Value value, Value out) {
        if (value.kind() == Value.Kind.NUMBER) {
            out.set(value);
            return true;
        }
        return value.kind() == Value.Kind.TEXT
                && parse(value.utf8().array(), 0, value.utf8().size(), out);
    }

    /**
     * Parses a decimal such as {@code -12.50}, {@code .5} or {@code 1e3}, ignoring surrounding spaces.
     *
     * @return false, with {@code out} unchanged, if the bytes are not a number or exceed the digit limit
     */
    public static boolean parse(byte[] bytes, int offset, int length, Value out) {
        return NumberParser.parse(bytes, offset, offset + length, out);
    }

    /** Like the overload for bytes, except that {@code out} is undefined after a failure. */
    public static boolean parse(char[] chars, int offset, int length, Value out) {
        return out.startText().writeAscii(chars, offset, length) && coerce(out);
    }

    /** Counts the digits of the number in plain notation, without trailing zeros after the decimal point. */
    public static int countPlainDigits(BigDecimal number) {
        BigDecimal stripped = number.stripTrailingZeros();
        return Math.max(1, stripped.precision() - stripped.scale()) + Math.max(0, stripped.scale());
    }

    public static int signum(Value number) {
        return number.isCompact()
                ? Long.signum(number.unscaled())
                : number.number().signum();
    }

    public static int compare(Value a, Value b) {
        long left = alignScale(a, b);
        long right = alignScale(b, a);
        return left == OVERFLOW || right == OVERFLOW ? a.number().compareTo(b.number()) : Long.compare(left, right);
    }

    public static Value add(Value a, Value b, Value out) {
        long sum = addUnscaled(alignScale(a, b), alignScale(b, a));
        return sum == OVERFLOW
                ? out.setNumber(a.number().add(b.number()))
                : out.setCompact(sum, Math.max(a.scale(), b.scale()));
    }

    public static Value subtract(Value a, Value b, Value out) {
        long difference = addUnscaled(alignScale(a, b), -alignScale(b, a));
        return difference == OVERFLOW
                ? out.setNumber(a.number().subtract(b.number()))
                : out.setCompact(difference, Math.max(a.scale(), b.scale()));
    }

    public static Value negate(Value a, Value out) {
        return a.isCompact() && a.unscaled() != OVERFLOW
                ? out.setCompact(-a.unscaled(), a.scale())
                : out.setNumber(a.number().negate());
    }

    public static Value multiply(Value a, Value b, Value out) {
        int scale = a.scale() + b.scale();
        long product = a.isCompact() && b.isCompact() && scale <= Value.MAX_COMPACT_SCALE
                ? multiplyUnscaled(a.unscaled(), b.unscaled())
                : OVERFLOW;
        return product == OVERFLOW ? out.setNumber(a.number().multiply(b.number())) : out.setCompact(product, scale);
    }

    /** The quotient to 16 significant digits, or null if {@code b} is zero. */
    public static Value divide(Value a, Value b, Value out) {
        if (signum(b) == 0) {
            return out.setNull();
        }
        return a.isCompact() && b.isCompact() && divideCompact(a, b, out)
                ? out
                : out.setNumber(a.number().divide(b.number(), QUOTIENT_CONTEXT));
    }

    /** The remainder, with the sign of {@code a}, or null if {@code b} is zero. */
    public static Value remainder(Value a, Value b, Value out) {
        if (signum(b) == 0) {
            return out.setNull();
        }
        long left = alignScale(a, b);
        long right = alignScale(b, a);
        return left == OVERFLOW || right == OVERFLOW
                ? out.setNumber(a.number().remainder(b.number()))
                : out.setCompact(left % right, Math.max(a.scale(), b.scale()));
    }

    /** Rounds to {@code decimalPlaces}. The mode must be HALF_UP, FLOOR, CEILING or DOWN. */
    public static Value round(Value a, int decimalPlaces, RoundingMode mode, Value out) {
        if (!a.isCompact() || decimalPlaces < 0) {
            BigDecimal number = a.number();
            return out.setNumber(decimalPlaces < number.scale() ? number.setScale(decimalPlaces, mode) : number);
        }
        if (decimalPlaces >= a.scale()) {
            return out.set(a);
        }
        long unit = POWERS_OF_TEN[a.scale() - decimalPlaces];
        long remainder = a.unscaled() % unit;
        boolean awayFromZero = switch (mode) {
            case HALF_UP -> Math.abs(remainder) * 2 >= unit;
            case FLOOR -> remainder < 0;
            case CEILING -> remainder > 0;
            case DOWN -> false;
            case UP, HALF_DOWN, HALF_EVEN, UNNECESSARY ->
                throw new IllegalArgumentException("Unsupported rounding mode " + mode);
        };
        return out.setCompact(a.unscaled() / unit + (awayFromZero ? Long.signum(remainder) : 0), decimalPlaces);
    }

    /** Long division with half-even rounding. Returns false if a step would overflow. */
    private static boolean divideCompact(Value a, Value b, Value out) {
        long dividend = Math.abs(a.unscaled());
        long divisor = Math.abs(b.unscaled());
        long minFullPrecisionQuotient = POWERS_OF_TEN[QUOTIENT_CONTEXT.getPrecision() - 1];
        if (dividend < 0
                || divisor < 0
                || divisor > Long.MAX_VALUE / 10
                || dividend / divisor >= minFullPrecisionQuotient * 10) {
            return false;
        }
        long quotient = dividend / divisor;
        long remainder = dividend % divisor;
        int scale = a.scale() - b.scale();
        for (; remainder != 0 && quotient < minFullPrecisionQuotient; scale++) {
            quotient = quotient * 10 + remainder * 10 / divisor;
            remainder = remainder * 10 % divisor;
        }
        if (remainder * 2 > divisor || (remainder * 2 == divisor && quotient % 2 == 1)) {
            quotient++;
        }
        if (scale < 0) {
            quotient = multiplyUnscaled(quotient, POWERS_OF_TEN[-scale]);
        }
        if (quotient == OVERFLOW || scale > Value.MAX_COMPACT_SCALE) {
            return false;
        }
        out.setCompact((a.unscaled() ^ b.unscaled()) < 0 ? -quotient : quotient, Math.max(0, scale));
        return true;
    }

    /** Returns the unscaled value at the greater of the two scales, or {@link #OVERFLOW}. */
    private static long alignScale(Value value, Value other) {
        if (!value.isCompact() || !other.isCompact()) {
            return OVERFLOW;
        }
        int shift = other.scale() - value.scale();
        return shift <= 0 ? value.unscaled() : multiplyUnscaled(value.unscaled(), POWERS_OF_TEN[shift]);
    }

    /** The sum of two unscaled values, or {@link #OVERFLOW}. */
    public static long addUnscaled(long a, long b) {
        long sum = a + b;
        return a == OVERFLOW || b == OVERFLOW || ((a ^ sum) & (b ^ sum)) < 0 ? OVERFLOW : sum;
    }

    private static long multiplyUnscaled(long a, long b) {
        long product = a * b;
        return Math.multiplyHigh(a, b) == product >> 63 ? product : OVERFLOW;
    }
}
