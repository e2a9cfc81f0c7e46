package io.eventd.formats.spi;

import io.eventd.core.event.Event;
import io.eventd.core.event.Utf8;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.nio.ByteBuffer;

/** The base of the text formats: checks the size and the UTF-8 encoding of a record, and skips blank records. */
public abstract class TextFieldReader implements FieldReader {
    private final Utf8 utf8 = new Utf8();

    @Override
    public final boolean readFields(Event event) {
        ByteBuffer value = event.value;
        if (value == null) {
            return false;
        }
        FieldReader.checkEventSize(value.remaining());
        byte[] bytes = value.array();
        int offset = value.arrayOffset() + value.position();
        int end = offset + value.remaining();
        int start = Utf8.skipByteOrderMark(bytes, offset, end);
        if (Utf8.skipWhitespace(bytes, start, end) == end) {
            return false;
        }
        int invalidIndex = utf8.findInvalidByte(bytes, offset, end);
        if (invalidIndex >= 0) {
            throw createMalformedError("the event is not UTF-8 text: invalid sequence at byte "
                    + (invalidIndex - offset + 1) + "; save or convert it as UTF-8");
        }
        return readFields(event, bytes, start, end);
    }

    /** Reads a range that is valid UTF-8 and not blank. Returns false if it is not an event. */
    protected abstract boolean readFields(Event event, byte[] bytes, int start, int end);

    public static RejectedException createMalformedError(String detail) {
        return new RejectedException(RejectionReason.MALFORMED, detail);
    }
}
