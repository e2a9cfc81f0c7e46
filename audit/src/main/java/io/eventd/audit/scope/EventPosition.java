package io.eventd.audit.scope;

import io.eventd.audit.sort.OrderedEncoding;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Comparator;

/**
 * The position of an input event. It sorts by topic, partition, offset and index, which breaks ties in event time.
 *
 * @param partitionIndex an index into {@link AuditCheckpoint#partitions()}
 * @param eventIndex its index among the events of its record
 */
public record EventPosition(int partitionIndex, long offset, int eventIndex) implements Comparable<EventPosition> {
    private static final Comparator<EventPosition> ORDER = Comparator.comparingInt(EventPosition::partitionIndex)
            .thenComparingLong(EventPosition::offset)
            .thenComparingInt(EventPosition::eventIndex);

    public static EventPosition read(ByteReader row) {
        return new EventPosition((int) OrderedEncoding.readLong(row), OrderedEncoding.readLong(row), (int)
                OrderedEncoding.readLong(row));
    }

    public ByteWriter write(ByteWriter row) {
        OrderedEncoding.writeLong(row, partitionIndex);
        OrderedEncoding.writeLong(row, offset);
        OrderedEncoding.writeLong(row, eventIndex);
        return row;
    }

    @Override
    public int compareTo(EventPosition other) {
        return ORDER.compare(this, other);
    }
}
