package io.eventd.audit.model;

import io.eventd.audit.operator.ProjectedRow;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/** What one row supplies to one metric or keyed operator. */
sealed interface ConsumerInput permits AggregateInput, OperatorRow {
    static ConsumerInput read(ByteReader in) {
        return in.readBoolean()
                ? new AggregateInput(
                        in.readSize(), in.readSize(), in.readSize(), in.readString(), in.readSigned(), in.readBlock())
                : new OperatorRow(
                        in.readSize(),
                        in.readSize(),
                        in.readSize(),
                        in.readSigned(),
                        in.readBoolean(),
                        ProjectedRow.read(in));
    }

    default ByteWriter write(ByteWriter out) {
        out.writeBoolean(this instanceof AggregateInput);
        switch (this) {
            case AggregateInput input -> {
                out.writeUnsigned(input.ownerIndex());
                out.writeUnsigned(input.originIndex());
                out.writeUnsigned(input.rowIndex());
                out.writeString(input.group());
                out.writeSigned(input.skippedWindowCount());
                out.writeBlock(input.arguments());
            }
            case OperatorRow row -> {
                out.writeUnsigned(row.inputId());
                out.writeUnsigned(row.rowIndex());
                out.writeUnsigned(row.epochIndex());
                out.writeSigned(row.readWatermark());
                out.writeBoolean(row.lateForOrdering());
                row.content().write(out);
            }
        }
        return out;
    }

    default boolean contentEquals(ConsumerInput other) {
        return Arrays.equals(
                write(new ByteWriter()).toByteArray(),
                other.write(new ByteWriter()).toByteArray());
    }
}
