package io.eventd.audit.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;

/**
 * When a row is in the output of a lookup, in terms of the time through which the lookup's table is complete.
 *
 * @param startTime the row waits for this time as well as for its own
 * @param endTime the time that its retraction waits for, if a change of its table has replaced it
 * @param retracted whether that retraction has passed every operator so far, so that only a later lookup can hold it
 */
public record RowValidity(long startTime, long endTime, boolean retracted) {
    public static final RowValidity UNBOUNDED = new RowValidity(Long.MIN_VALUE, Long.MAX_VALUE, false);

    static RowValidity read(ByteReader in) {
        return in.readBoolean() ? UNBOUNDED : new RowValidity(in.readSigned(), in.readSigned(), in.readBoolean());
    }

    void write(ByteWriter out) {
        boolean unbounded = equals(UNBOUNDED);
        out.writeBoolean(unbounded);
        if (!unbounded) {
            out.writeSigned(startTime);
            out.writeSigned(endTime);
            out.writeBoolean(retracted);
        }
    }

    RowValidity withPendingRetraction() {
        return new RowValidity(startTime, endTime, false);
    }
}
