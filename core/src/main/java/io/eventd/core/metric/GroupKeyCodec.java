package io.eventd.core.metric;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Encodes values as a {@code dimensionValue}: joined by colons, and escaped so that distinct lists never collide. */
public final class GroupKeyCodec {
    private static final byte[] NULL = "%null".getBytes(StandardCharsets.UTF_8);
    private static final byte[] PERCENT = {'%', '2', '5'};
    private static final byte[] COLON = {'%', '3', 'A'};

    private GroupKeyCodec() {}

    /** Appends the values, and returns true if none is null. {@code description} names them in a rejection. */
    static boolean encode(CompiledExpression[] expressions, Event event, String description, ByteWriter out) {
        int limit = out.size() + Limits.MAX_VALUE_BYTES;
        boolean allNonNull = true;
        for (int i = 0; i < expressions.length; i++) {
            if (i > 0) {
                out.write(':');
            }
            Value value = expressions[i].evaluate(event);
            allNonNull &= !value.isNull();
            switch (value.kind()) {
                case NULL -> out.write(NULL);
                case BOOLEAN, NUMBER -> ValueText.write(value, out);
                case TEXT, JSON -> escape(value.utf8(), out);
            }
            if (out.size() > limit) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        description + " is longer than " + (Limits.MAX_VALUE_BYTES >> 10) + " KiB");
            }
        }
        return allNonNull;
    }

    /** Sets each of {@code parts} to its text or to null. Does not advance {@code group}. */
    public static void decode(ByteReader group, Value[] parts) {
        byte[] bytes = group.array();
        int position = group.position();
        int end = position + group.remaining();
        for (Value part : parts) {
            ByteWriter text = part.startText();
            while (position < end && bytes[position] != ':') {
                if (bytes[position] != '%') {
                    text.write(bytes[position++]);
                } else if (bytes[position + 1] == NULL[1]) {
                    part.setNull();
                    position += NULL.length;
                } else {
                    text.write(
                            Arrays.equals(bytes, position, position + COLON.length, COLON, 0, COLON.length)
                                    ? ':'
                                    : '%');
                    position += COLON.length;
                }
            }
            position++;
        }
    }

    /** Stops as soon as the text exceeds the size limit. */
    private static void escape(ByteWriter text, ByteWriter out) {
        byte[] bytes = text.array();
        int end = Math.min(text.size(), Limits.MAX_VALUE_BYTES + 1);
        int copiedLength = 0;
        for (int position = 0; position < end; position++) {
            if (bytes[position] == '%' || bytes[position] == ':') {
                out.write(bytes, copiedLength, position - copiedLength);
                out.write(bytes[position] == '%' ? PERCENT : COLON);
                copiedLength = position + 1;
            }
        }
        out.write(bytes, copiedLength, end - copiedLength);
    }
}
