package io.eventd.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Encodes a row's time, topic, partition, offset, event index and {@link Event#lineage}, so that the unsigned order of
 * the bytes is the order of the rows. An instance caches the topics that it has seen.
 */
public final class RowPosition {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /** A number below this is one byte. Another is this plus its length in bytes, followed by those bytes. */
    private static final int LENGTH_PREFIX = 0xF0;

    private final byte[] wordBuffer = new byte[Long.BYTES];
    private final ByteReader reader = new ByteReader();
    private String[] topics = {};

    /** Each ends with a zero byte, which no topic name contains. */
    private byte[][] encodedTopics = {};

    /** Appends all but the lineage, which the caller may append with {@link #writeLineage} and {@link #writeNumber}. */
    public void writeWithoutLineage(Event event, ByteWriter out) {
        writeTime(event.eventTime, wordBuffer, 0);
        out.write(wordBuffer);
        out.write(encodeTopic(event.topic));
        writeNumber(event.partition, out);
        writeNumber(event.offset, out);
        writeNumber(event.eventIndex, out);
    }

    /** Appends the position of {@code event}. */
    public void write(Event event, ByteWriter out) {
        writeWithoutLineage(event, out);
        writeLineage(event, out);
    }

    public static void writeLineage(Event event, ByteWriter out) {
        if (event.lineage.size() > 0) {
            out.write(event.lineage.array(), 0, event.lineage.size());
        }
    }

    /** Sets the time and the position of {@code event} to those of {@code row}. */
    public void read(Row row, Event event) {
        event.eventTime = row.time();
        reader.wrap(row.array(), row.positionOffset() + Long.BYTES, row.positionLength() - Long.BYTES);
        event.topic = readTopic();
        event.partition = (int) readNumber();
        event.offset = readNumber();
        event.eventIndex = (int) readNumber();
        event.lineage.clear().write(reader.array(), reader.position(), reader.remaining());
    }

    /** Appends {@code row} without the name of its topic, which must be {@code topic}. */
    public void writeRowWithoutTopic(Row row, String topic, ByteWriter out) {
        int topicEnd = row.positionOffset() + Long.BYTES + encodeTopic(topic).length;
        out.writeUnsigned(row.positionOffset() + row.positionLength() - topicEnd);
        out.write(row.array(), row.positionOffset(), Long.BYTES);
        out.write(row.array(), topicEnd, row.offset() + row.length() - topicEnd);
    }

    /** Appends the row for which {@link #writeRowWithoutTopic} wrote the remaining bytes of {@code in}. */
    public void restoreRow(ByteReader in, String topic, ByteWriter out) {
        byte[] encodedTopic = encodeTopic(topic);
        out.writeUnsigned(Long.BYTES + encodedTopic.length + in.readUnsigned());
        out.write(in.array(), in.position(), Long.BYTES);
        out.write(encodedTopic);
        out.write(in.array(), in.position() + Long.BYTES, in.remaining() - Long.BYTES);
    }

    /** Appends a number that is not negative. */
    public static void writeNumber(long number, ByteWriter out) {
        if (number < LENGTH_PREFIX) {
            out.write((int) number);
            return;
        }
        int byteCount = Long.BYTES - Long.numberOfLeadingZeros(number) / Byte.SIZE;
        out.write(LENGTH_PREFIX + byteCount);
        for (int shift = (byteCount - 1) * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
            out.write((int) (number >>> shift));
        }
    }

    static void writeTime(long time, byte[] bytes, int positionOffset) {
        LONGS.set(bytes, positionOffset, time ^ Long.MIN_VALUE);
    }

    static long readTime(byte[] bytes, int positionOffset) {
        return (long) LONGS.get(bytes, positionOffset) ^ Long.MIN_VALUE;
    }

    private long readNumber() {
        int firstByte = reader.readByte();
        if (firstByte < LENGTH_PREFIX) {
            return firstByte;
        }
        long number = 0;
        for (int remainingCount = firstByte - LENGTH_PREFIX; remainingCount > 0; remainingCount--) {
            number = number << Byte.SIZE | reader.readByte();
        }
        return number;
    }

    private byte[] encodeTopic(String topic) {
        for (int index = 0; index < topics.length; index++) {
            if (topics[index].equals(topic)) {
                return encodedTopics[index];
            }
        }
        return addTopic(topic);
    }

    private String readTopic() {
        byte[] bytes = reader.array();
        int start = reader.position();
        for (int index = 0; index < topics.length; index++) {
            int length = encodedTopics[index].length;
            if (length <= reader.remaining()
                    && Arrays.equals(encodedTopics[index], 0, length, bytes, start, start + length)) {
                reader.skip(length);
                return topics[index];
            }
        }
        int end = start;
        while (bytes[end] != 0) {
            end++;
        }
        String topic = new String(bytes, start, end - start, UTF_8);
        reader.skip(addTopic(topic).length);
        return topic;
    }

    private byte[] addTopic(String topic) {
        byte[] encoded = (topic + '\0').getBytes(UTF_8);
        topics = Arrays.copyOf(topics, topics.length + 1);
        encodedTopics = Arrays.copyOf(encodedTopics, topics.length);
        topics[topics.length - 1] = topic;
        encodedTopics[topics.length - 1] = encoded;
        return encoded;
    }
}
