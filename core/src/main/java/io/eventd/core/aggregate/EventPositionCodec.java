package io.eventd.core.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import java.util.Arrays;

/** Serializes a row's position (time, topic, partition, offset, event index, lineage, row index), and compares positions. */
final class EventPositionCodec {
    /** Precedes a lineage. It exceeds every row index, so a position without a lineage sorts first. */
    private static final long LINEAGE_MARKER = 1L << 31;

    private final ByteWriter position = new ByteWriter();
    private final ByteReader left = new ByteReader();
    private final ByteReader right = new ByteReader();
    private String topic = "";
    private final ByteWriter topicBytes = new ByteWriter();

    /** Appends the position as a block. */
    void write(Event event, ByteWriter out) {
        position.clear().writeSigned(event.eventTime);
        position.writeBlock(encodeTopic(event));
        position.writeUnsigned(event.partition);
        position.writeUnsigned(event.offset);
        // Omitted if there is nothing but zeros, as in the positions that eventd 0.1 stored.
        if (event.eventIndex != 0 || event.rowIndex != 0 || event.lineage.size() > 0) {
            position.writeUnsigned(event.eventIndex);
            writeLineage(event.lineage);
            position.writeUnsigned(event.rowIndex);
        }
        out.writeBlock(position);
    }

    /** Appends the position as fields of a tuple, whose byte order is that of {@link #compare}. */
    void writeOrdered(Event event, OrderedValueCodec codec, ByteWriter out) {
        codec.writeLong(event.eventTime, out);
        codec.writeBytes(encodeTopic(event), out);
        codec.writeLong(event.partition, out);
        codec.writeLong(event.offset, out);
        codec.writeLong(event.eventIndex, out);
        codec.writeBytes(event.lineage, out);
        codec.writeLong(event.rowIndex, out);
    }

    /** Each byte is incremented, so that the terminating zero sorts before any byte of a longer lineage. */
    private void writeLineage(ByteWriter lineage) {
        if (lineage.size() > 0) {
            position.writeUnsigned(LINEAGE_MARKER);
            for (int index = 0; index < lineage.size(); index++) {
                position.writeUnsigned(Byte.toUnsignedInt(lineage.array()[index]) + 1L);
            }
            position.writeUnsigned(0);
        }
    }

    private ByteWriter encodeTopic(Event event) {
        if (!event.topic.equals(topic)) {
            topic = event.topic;
            topicBytes.clear().write(topic.getBytes(UTF_8));
        }
        return topicBytes;
    }

    /** Consumes a position from each reader, and compares them. */
    int compare(ByteReader a, ByteReader b) {
        int comparison =
                Long.compare(a.readBlock(left).readSigned(), b.readBlock(right).readSigned());
        if (comparison == 0) {
            comparison = compareBlocks(left, right);
        }
        while (comparison == 0 && (left.hasRemaining() || right.hasRemaining())) {
            comparison = Long.compare(readOrZero(left), readOrZero(right));
        }
        return comparison;
    }

    private static long readOrZero(ByteReader position) {
        return position.hasRemaining() ? position.readUnsigned() : 0;
    }

    /** Consumes a block from each reader, and compares them as unsigned bytes. */
    static int compareBlocks(ByteReader a, ByteReader b) {
        int lengthA = a.readSize();
        int lengthB = b.readSize();
        int startA = a.position();
        int startB = b.position();
        a.skip(lengthA);
        b.skip(lengthB);
        return Arrays.compareUnsigned(a.array(), startA, startA + lengthA, b.array(), startB, startB + lengthB);
    }
}
