package io.eventd.audit.trace;

import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * One row of the traced result.
 *
 * @param outcome null if a keyed operator accepted the row, whose output is traced instead
 * @param reason explains an outcome other than {@link RowOutcome#COUNTED}, or is empty
 * @param fields a JSON object with the fields that the metric reads; null if the row's group cannot be evaluated
 */
public record TracedRow(
        long time,
        EventPosition position,
        int rowIndex,
        @Nullable RowOutcome outcome,
        String reason,
        @Nullable String fields) {

    public static TracedRow read(ByteReader in) {
        return new TracedRow(
                OrderedEncoding.readLong(in),
                EventPosition.read(in),
                (int) OrderedEncoding.readLong(in),
                in.readBoolean() ? RowOutcome.valueOf(in.readString()) : null,
                in.readString(),
                in.readBoolean() ? in.readString() : null);
    }

    /** Sorts by time, position and row index. */
    public ByteWriter write(ByteWriter out) {
        OrderedEncoding.writeLong(out, time);
        OrderedEncoding.writeLong(position.write(out), rowIndex);
        writeOptional(outcome == null ? null : outcome.name(), out);
        out.writeString(reason);
        writeOptional(fields, out);
        return out;
    }

    private static void writeOptional(@Nullable String text, ByteWriter out) {
        out.writeBoolean(text != null);
        if (text != null) {
            out.writeString(text);
        }
    }

    TracedRow withOutcome(RowOutcome newOutcome, String newReason) {
        return new TracedRow(time, position, rowIndex, newOutcome, newReason, fields);
    }
}
