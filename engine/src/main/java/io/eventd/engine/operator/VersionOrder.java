package io.eventd.engine.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.LogPosition;

/**
 * Relates a version of a table's row to the other versions of its key, because partitions are read in any order. An order
 * has one of the kinds below, and the version's positions in Kafka and in the database's log. Lookups store it. Not
 * thread-safe.
 */
public final class VersionOrder {
    /** The version follows all that its key has had so far, whatever their positions. */
    public static final int LATEST = 0;

    /** The version was read after one that supersedes it. */
    public static final int SUPERSEDED = 1;

    /** A deletion by a truncation, which hides only a version that does not follow it. */
    public static final int TRUNCATION = 2;

    private final DecodedOrder first = new DecodedOrder();
    private final DecodedOrder second = new DecodedOrder();

    /** Replaces the contents of {@code out} with the order of the change at {@code position}. */
    public static void writeOrder(
            int kind, Event position, LogPosition logPosition, boolean isDeletion, long timestamp, ByteWriter out) {
        out.clear().write(kind << 1 | (isDeletion ? 1 : 0));
        out.writeUnsigned(Math.max(0, timestamp));
        out.writeUnsigned(position.partition);
        out.writeUnsigned(position.offset);
        logPosition.write(out);
        if (logPosition.isKnown()) {
            out.writeSigned(position.topic.hashCode());
        }
    }

    public static int readKind(ByteReader order) {
        return order.array()[order.position()] >> 1;
    }

    /**
     * Compares two changes of a key in different partitions of one topic, each given by its log position, its type and its
     * Kafka timestamp. Returns 0 if none of those orders them.
     */
    public static int compareAcrossPartitions(
            LogPosition own,
            boolean isDeletion,
            long timestamp,
            LogPosition other,
            boolean otherIsDeletion,
            long otherTimestamp) {
        if (own.precedes(other)) {
            return -1;
        }
        if (other.precedes(own)) {
            return 1;
        }
        // An update of the primary key is a deletion and an insert, and the table's key may be the same in both.
        if (isDeletion != otherIsDeletion && own.isSameAs(other) && !own.snapshotRead && !other.snapshotRead) {
            return isDeletion ? -1 : 1;
        }
        return timestamp == otherTimestamp ? own.compareOffsets(other) : Long.compare(timestamp, otherTimestamp);
    }

    /**
     * The changes of one partition are in order in Kafka, where a tombstone has a position too, unless the database's log proves
     * a redelivery. A truncation may be redelivered to any partition, so only that log orders it.
     */
    public boolean precedes(ByteReader order, ByteReader other) {
        first.read(order);
        second.read(other);
        LogPosition firstLog = first.logPosition;
        LogPosition secondLog = second.logPosition;
        boolean hasLogPositions = firstLog.isKnown() && secondLog.isKnown();
        if (hasLogPositions && (readKind(order) == TRUNCATION || readKind(other) == TRUNCATION)) {
            return firstLog.timeMillis == secondLog.timeMillis
                    ? firstLog.offset < secondLog.offset
                    : firstLog.timeMillis < secondLog.timeMillis;
        }
        if (first.precedesInDatabase(second) || second.precedesInDatabase(first)) {
            return first.precedesInDatabase(second);
        }
        boolean hasOtherTopic = hasLogPositions && first.topicHash != second.topicHash;
        int comparison = first.partition == second.partition || hasOtherTopic
                ? Long.compare(first.timestamp, second.timestamp)
                : compareAcrossPartitions(
                        firstLog, first.isDeletion, first.timestamp, secondLog, second.isDeletion, second.timestamp);
        if (comparison != 0) {
            return comparison < 0;
        }
        return first.partition == second.partition ? first.offset < second.offset : first.partition < second.partition;
    }

    /** Returns true if {@code order} precedes {@code other} in the database, but follows it in Kafka, and neither is a truncation. */
    public boolean precedesOnlyInDatabase(ByteReader order, ByteReader other) {
        first.read(order);
        second.read(other);
        return readKind(order) != TRUNCATION
                && readKind(other) != TRUNCATION
                && first.precedesInDatabase(second)
                && (first.partition == second.partition
                        ? first.offset > second.offset
                        : first.timestamp > second.timestamp);
    }

    private static final class DecodedOrder {
        private final ByteReader reader = new ByteReader();
        private final LogPosition logPosition = new LogPosition();
        private boolean isDeletion;
        private long timestamp;
        private long partition;
        private long offset;
        private long topicHash;

        void read(ByteReader order) {
            isDeletion = (reader.wrap(order).readByte() & 1) != 0;
            timestamp = reader.readUnsigned();
            partition = reader.readUnsigned();
            offset = reader.readUnsigned();
            logPosition.read(reader);
            topicHash = logPosition.isKnown() ? reader.readSigned() : 0;
        }

        boolean precedesInDatabase(DecodedOrder other) {
            return logPosition.precedes(other.logPosition) && topicHash == other.topicHash;
        }
    }
}
