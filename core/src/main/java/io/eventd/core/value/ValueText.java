package io.eventd.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteWriter;

/** A value as plain text. A number has no exponent and no trailing zeros, so 7.0 is {@code 7}. */
public final class ValueText {
    private static final byte[] NULL = "null".getBytes(UTF_8);
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);
    private static final int MAX_DESCRIBED_BYTES = 60;

    private ValueText() {}

    /** Appends the text to {@code out}, which must not be the value's own buffer. */
    public static void write(Value value, ByteWriter out) {
        switch (value.kind()) {
            case NULL -> out.write(NULL);
            case BOOLEAN -> out.write(value.isTrue() ? TRUE : FALSE);
            case TEXT, JSON -> out.write(value.utf8().array(), 0, value.utf8().size());
            case NUMBER -> {
                if (value.isCompact()) {
                    for (int i = formatCompact(value); i < value.digitBuffer.length; i++) {
                        out.write(value.digitBuffer[i]);
                    }
                } else {
                    out.write(formatWide(value).getBytes(UTF_8));
                }
            }
        }
    }

    public static String of(Value value) {
        ByteWriter text = new ByteWriter();
        write(value, text);
        return new String(text.array(), 0, text.size(), UTF_8);
    }

    /** Formats the value for an error message: text is quoted, and truncated if it is long. */
    public static String describe(Value value) {
        if (value.kind() != Value.Kind.TEXT && value.kind() != Value.Kind.JSON) {
            return of(value);
        }
        int size = value.utf8().size();
        String truncated = new String(value.utf8().array(), 0, Math.min(size, MAX_DESCRIBED_BYTES), UTF_8)
                + (size > MAX_DESCRIBED_BYTES ? "..." : "");
        return value.kind() == Value.Kind.TEXT ? '"' + truncated + '"' : truncated;
    }

    /** Formats the number at the end of its {@code digitBuffer}, and returns the index of the first character. */
    static int formatCompact(Value number) {
        long remainingDigits = number.unscaled();
        int scale = number.scale();
        for (; scale > 0 && remainingDigits % 10 == 0; scale--) {
            remainingDigits /= 10;
        }
        char[] digits = number.digitBuffer;
        int offset = digits.length;
        do {
            digits[--offset] = (char) ('0' + Math.abs(remainingDigits % 10));
            remainingDigits /= 10;
            if (--scale == 0) {
                digits[--offset] = '.';
            }
        } while (remainingDigits != 0 || scale >= 0);
        if (number.unscaled() < 0) {
            digits[--offset] = '-';
        }
        return offset;
    }

    static String formatWide(Value number) {
        return number.number().stripTrailingZeros().toPlainString();
    }
}
