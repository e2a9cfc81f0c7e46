package io.eventd.audit.operator;

import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a row keeps of its event through all operators.
 *
 * @param lineage orders the rows of one event
 * @param epochIndex the epoch that read the event
 * @param readWatermark the watermark of the event's partition when it was read. For a version of a table's row, lookups
 *     up to this time may have missed it
 * @param lateForOrdering whether joins and sequences drop it, although a metric after a lookup does not
 * @param orderKnown false if one of several identical duplicates was processed, whose position is unknown
 */
public record RowHeader(
        long time,
        EventPosition position,
        List<Long> lineage,
        int epochIndex,
        long readWatermark,
        boolean lateForOrdering,
        boolean orderKnown,
        RowValidity validity) {
    /** The {@link #readWatermark} of a row that cannot be late. */
    public static final long NEVER_LATE = Long.MIN_VALUE;

    static RowHeader read(ByteReader in) {
        return new RowHeader(
                OrderedEncoding.readLong(in),
                EventPosition.read(in),
                OrderedEncoding.readLongs(in),
                in.readSize(),
                in.readSigned(),
                in.readBoolean(),
                in.readBoolean(),
                RowValidity.read(in));
    }

    /** Sorts by time, position and lineage. */
    void write(ByteWriter out) {
        OrderedEncoding.writeLong(out, time);
        OrderedEncoding.writeLongs(position.write(out), lineage);
        out.writeUnsigned(epochIndex);
        out.writeSigned(readWatermark);
        out.writeBoolean(lateForOrdering);
        out.writeBoolean(orderKnown);
        validity.write(out);
    }

    RowHeader withoutWatermark() {
        return new RowHeader(time, position, lineage, epochIndex, NEVER_LATE, false, orderKnown, validity);
    }

    RowHeader withValidity(RowValidity newValidity) {
        return new RowHeader(
                time, position, lineage, epochIndex, readWatermark, lateForOrdering, orderKnown, newValidity);
    }

    RowHeader prependToLineage(long index) {
        return withLineage(Stream.concat(Stream.of(index), lineage.stream()));
    }

    RowHeader appendToLineage(long index) {
        return withLineage(Stream.concat(lineage.stream(), Stream.of(index)));
    }

    private RowHeader withLineage(Stream<Long> indexes) {
        return new RowHeader(
                time, position, indexes.toList(), epochIndex, readWatermark, lateForOrdering, orderKnown, validity);
    }
}
