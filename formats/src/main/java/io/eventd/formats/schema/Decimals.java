package io.eventd.formats.schema;

import io.eventd.core.Limits;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Converts the binary forms of exact numbers. */
public final class Decimals {
    public static final String VARIABLE_SCALE_TYPE_NAME = "io.debezium.data.VariableScaleDecimal";

    /** A bound that is checked before any arithmetic. A byte holds more than two digits. */
    private static final int MAX_UNSCALED_BYTES = Limits.MAX_NUMBER_DIGITS;

    private Decimals() {}

    /** Converts a big-endian two's-complement integer, divided by {@code 10^scale}. An empty range is zero. */
    public static void convertTwosComplement(byte[] bytes, int start, int end, int scale, Value out) {
        while (end - start > Long.BYTES && bytes[start] == bytes[start + 1] >> 7) {
            start++;
        }
        if (end - start <= Long.BYTES && scale >= 0 && scale <= Value.MAX_COMPACT_SCALE) {
            long unscaled = start < end ? bytes[start] >> 7 : 0;
            for (int index = start; index < end; index++) {
                unscaled = (unscaled << 8) | (bytes[index] & 0xFF);
            }
            out.setCompact(unscaled, scale);
            return;
        }
        if (end - start > MAX_UNSCALED_BYTES || Math.abs((long) scale) > 2 * Limits.MAX_NUMBER_DIGITS) {
            throw createTooManyDigitsError();
        }
        BigInteger unscaled = start < end ? new BigInteger(bytes, start, end - start) : BigInteger.ZERO;
        BigDecimal number = new BigDecimal(unscaled, scale).stripTrailingZeros();
        if (Numbers.countPlainDigits(number) > Limits.MAX_NUMBER_DIGITS) {
            throw createTooManyDigitsError();
        }
        out.setNumber(number);
    }

    public static void convertUnsigned(long bits, Value out) {
        if (bits >= 0) {
            out.setLong(bits);
        } else {
            out.setNumber(new BigDecimal(Long.toUnsignedString(bits)));
        }
    }

    static RejectedException createTooManyDigitsError() {
        return new RejectedException(
                RejectionReason.TOO_LARGE,
                "a number has more than " + Limits.MAX_NUMBER_DIGITS + " digits in plain notation");
    }
}
