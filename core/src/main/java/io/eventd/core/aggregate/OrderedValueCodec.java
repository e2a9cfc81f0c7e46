package io.eventd.core.aggregate;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import io.eventd.core.value.ValueText;

/**
 * Encodes tuples of values so that their unsigned byte order is that of {@link ValueComparator}, field by field. Equal
 * numbers have equal bytes. A number must be within {@link Limits#MAX_NUMBER_DIGITS}, so its exponent fits a byte.
 */
final class OrderedValueCodec {
    /** Precedes a copy of the previous value with its timestamp kinds, which sorts before any further field. */
    private static final int TAG_TYPED_COPY = 0;

    private static final int TAG_NULL = 1;
    private static final int TAG_FALSE = 2;
    private static final int TAG_TRUE = 3;
    private static final int TAG_NEGATIVE = 4;
    private static final int TAG_ZERO = 5;
    private static final int TAG_POSITIVE = 6;
    private static final int TAG_TEXT = 7;
    private static final int TAG_JSON = 8;

    /** Ends the digits of a number and the bytes of a text. */
    private static final int TERMINATOR = 0;

    /** In a text, precedes a byte that is at most this, which is then incremented. */
    private static final int ESCAPE = 1;

    private static final int EXPONENT_BIAS = 128;

    private final ByteWriter numberText = new ByteWriter();
    private final ByteWriter digits = new ByteWriter();
    private final Value integer = new Value();

    void write(Value value, ByteWriter out) {
        switch (value.kind()) {
            case NULL -> out.write(TAG_NULL);
            case BOOLEAN -> out.write(value.isTrue() ? TAG_TRUE : TAG_FALSE);
            case NUMBER -> writeNumber(value, out);
            case TEXT -> writeBytes(value.utf8(), out);
            case JSON -> writeEscaped(TAG_JSON, value.utf8(), out);
        }
    }

    /** Writes the last value of a tuple, whose timestamp kinds {@link #readLastValue} restores. They only break ties. */
    void writeLastValue(Value value, ByteWriter out) {
        write(value, out);
        if (value.timestampKind() != Value.TimestampKind.NONE || value.hasTypedJson()) {
            out.write(TAG_TYPED_COPY);
            value.writeTyped(out);
        }
    }

    void writeLong(long number, ByteWriter out) {
        writeNumber(integer.setLong(number), out);
    }

    /** Writes any bytes as a text. */
    void writeBytes(ByteWriter bytes, ByteWriter out) {
        writeEscaped(TAG_TEXT, bytes, out);
    }

    /** Consumes a tuple, and sets and returns {@code out} to its last value. */
    Value readLastValue(ByteReader tuple, Value out) {
        while (tuple.hasRemaining()) {
            int tag = tuple.readByte();
            switch (tag) {
                case TAG_TYPED_COPY -> out.read(tuple);
                case TAG_NULL -> out.setNull();
                case TAG_FALSE, TAG_TRUE -> out.setBoolean(tag == TAG_TRUE);
                case TAG_ZERO -> out.setLong(0);
                case TAG_NEGATIVE, TAG_POSITIVE -> readNumber(tuple, tag == TAG_NEGATIVE, out);
                default -> readEscaped(tuple, tag == TAG_TEXT ? out.startText() : out.startJson());
            }
        }
        return out;
    }

    /**
     * Writes the magnitude as 0.digits times a power of ten: the exponent, then two significant digits in each byte. The
     * bytes of a negative number are inverted.
     */
    private void writeNumber(Value number, ByteWriter out) {
        int signum = Numbers.signum(number);
        out.write(TAG_ZERO + signum);
        if (signum == 0) {
            return;
        }
        ValueText.write(number, numberText.clear());
        digits.clear();
        int exponent = 0;
        int significantCount = 0;
        boolean inFraction = false;
        for (int i = signum < 0 ? 1 : 0; i < numberText.size(); i++) {
            byte character = numberText.array()[i];
            if (character == '.') {
                inFraction = true;
            } else if (character == '0' && digits.size() == 0) {
                exponent -= inFraction ? 1 : 0;
            } else {
                digits.write(character - '0');
                exponent += inFraction ? 0 : 1;
                significantCount = character == '0' ? significantCount : digits.size();
            }
        }
        // Completes the last pair.
        digits.write(0);
        int inversionMask = signum < 0 ? 0xFF : 0;
        out.write((exponent + EXPONENT_BIAS) ^ inversionMask);
        for (int i = 0; i < significantCount; i += 2) {
            out.write((digits.array()[i] * 10 + digits.array()[i + 1] + 1) ^ inversionMask);
        }
        out.write(TERMINATOR ^ inversionMask);
    }

    private void readNumber(ByteReader in, boolean negative, Value out) {
        int inversionMask = negative ? 0xFF : 0;
        int exponent = (in.readByte() ^ inversionMask) - EXPONENT_BIAS;
        digits.clear();
        for (int pair = in.readByte() ^ inversionMask; pair != TERMINATOR; pair = in.readByte() ^ inversionMask) {
            digits.write('0' + (pair - 1) / 10);
            digits.write('0' + (pair - 1) % 10);
        }
        numberText.clear().write(negative ? '-' : '+');
        for (int i = Math.min(exponent, 0); i < Math.max(exponent, digits.size()); i++) {
            if (i == exponent) {
                numberText.write('.');
            }
            numberText.write(i >= 0 && i < digits.size() ? digits.array()[i] : '0');
        }
        if (!Numbers.parse(numberText.array(), 0, numberText.size(), out)) {
            throw new IllegalStateException("Corrupt state: a counted value is not a valid number.");
        }
    }

    private static void writeEscaped(int tag, ByteWriter bytes, ByteWriter out) {
        out.write(tag);
        for (int i = 0; i < bytes.size(); i++) {
            int unsigned = bytes.array()[i] & 0xFF;
            if (unsigned <= ESCAPE) {
                out.write(ESCAPE);
                unsigned++;
            }
            out.write(unsigned);
        }
        out.write(TERMINATOR);
    }

    private static void readEscaped(ByteReader in, ByteWriter out) {
        for (int unsigned = in.readByte(); unsigned != TERMINATOR; unsigned = in.readByte()) {
            out.write(unsigned == ESCAPE ? in.readByte() - 1 : unsigned);
        }
    }
}
