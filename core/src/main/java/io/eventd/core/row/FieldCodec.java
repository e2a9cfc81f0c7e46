package io.eventd.core.row;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;

/**
 * Serializes one field of a row: a value with its timestamp kind, or the error that computing it raised. The error is
 * raised again only by a consumer that reads the field.
 */
public final class FieldCodec {
    // Value uses neither of these tags.
    private static final int TAG_BAD_VALUE = 18;
    private static final int TAG_TOO_LARGE = 19;

    private FieldCodec() {}

    public static void write(Value value, ByteWriter out) {
        value.writeTyped(out);
    }

    /** An expression fails either for a bad value or for a limit. */
    public static void writeError(RejectedException error, ByteWriter out) {
        out.write(error.reason() == RejectionReason.TOO_LARGE ? TAG_TOO_LARGE : TAG_BAD_VALUE);
        out.writeString(error.detail());
    }

    /**
     * Consumes one field, and returns {@code out}.
     *
     * @throws RejectedException if the field is an error, which has then been consumed
     */
    public static Value read(ByteReader in, Value out) {
        int tag = in.array()[in.position()];
        if (tag != TAG_BAD_VALUE && tag != TAG_TOO_LARGE) {
            return out.read(in);
        }
        in.skip(1);
        throw new RejectedException(
                tag == TAG_TOO_LARGE ? RejectionReason.TOO_LARGE : RejectionReason.BAD_VALUE, in.readString());
    }
}
