package io.eventd.formats.schema;

import io.eventd.core.Limits;
import io.eventd.core.event.Utf8;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;

/** The bytes of one binary record, with the state of reading them. One instance is reused for all records. */
public abstract class PayloadInput {
    private final Utf8 utf8 = new Utf8();
    private final JsonValueWriter jsonWriter = new JsonValueWriter();
    private final FloatConverter floatConverter = new FloatConverter();
    private byte[] bytes = {};
    private int depth;

    /** Makes the record in the given range the current value. */
    public void begin(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        depth = 0;
    }

    /** Checks the input after the record has been read. */
    public void finish() {}

    /** Returns the position of the current value, from which {@link #reset} lets it be read again. */
    public abstract long mark();

    public abstract void reset(long mark);

    /** Returns the detail of a dead letter for an error of the format's library. */
    public abstract String describeError(IOException error);

    public final byte[] getBytes() {
        return bytes;
    }

    public final JsonValueWriter getJsonWriter() {
        return jsonWriter;
    }

    public final FloatConverter getFloatConverter() {
        return floatConverter;
    }

    public final void increaseDepth() {
        if (++depth > Limits.MAX_NESTING_DEPTH) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "the event is nested more than " + Limits.MAX_NESTING_DEPTH + " levels deep");
        }
    }

    public final void decreaseDepth() {
        depth--;
    }

    public final void copyText(int start, int end, Value out) {
        if (utf8.findInvalidByte(bytes, start, end) >= 0) {
            throw new RejectedException(RejectionReason.MALFORMED, "a string is not valid UTF-8");
        }
        out.startText().write(bytes, start, end - start);
    }

    public final void copyBase64(int start, int end, Value out) {
        out.startText().write(Base64.getEncoder().encode(Arrays.copyOfRange(bytes, start, end)));
    }

    public static void checkArrayLength(long length) {
        if (length > Limits.MAX_ARRAY_LENGTH) {
            throw createArrayLengthError();
        }
    }

    protected static RejectedException createArrayLengthError() {
        return new RejectedException(
                RejectionReason.TOO_LARGE, "an array or a map has more than " + Limits.MAX_ARRAY_LENGTH + " elements");
    }
}
