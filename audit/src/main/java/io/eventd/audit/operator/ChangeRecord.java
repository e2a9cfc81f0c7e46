package io.eventd.audit.operator;

import io.eventd.audit.scope.EventPosition;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.LogPosition;
import io.eventd.core.event.TableChange;
import java.util.Comparator;

/**
 * One change to a table, with its positions in Kafka and in the database's log.
 *
 * @param row a truncation has no key
 * @param timestamp the Kafka timestamp, or the greatest one so far among the changes of its key in its partition
 * @param versionTime the time from which lookups see it
 * @param recordKeyHash see {@link TableChange#recordKeyHash}; 0 for a deletion that is not conditional
 */
public record ChangeRecord(
        KeyedRow row,
        String topic,
        long timestamp,
        long versionTime,
        DatabasePosition logPosition,
        long recordKeyHash) {
    /** See {@link LogPosition}. A negative {@code offset} is unknown. */
    public record DatabasePosition(long offset, long commitOffset, long timeMillis, boolean snapshotRead) {
        static final Comparator<DatabasePosition> OFFSET_ORDER =
                Comparator.comparingLong(DatabasePosition::commitOffset).thenComparingLong(DatabasePosition::offset);

        public static DatabasePosition copyOf(LogPosition position) {
            return position.isKnown()
                    ? new DatabasePosition(
                            position.offset, position.commitOffset, position.timeMillis, position.snapshotRead)
                    : new DatabasePosition(-1, 0, 0, false);
        }

        boolean isKnown() {
            return offset >= 0;
        }

        DatabasePosition computeNext() {
            return isKnown() ? new DatabasePosition(offset + 1, commitOffset, timeMillis, false) : this;
        }
    }

    static ChangeRecord read(ByteReader in) {
        return new ChangeRecord(
                KeyedRow.read(in),
                in.readString(),
                in.readSigned(),
                in.readSigned(),
                new DatabasePosition(in.readSigned(), in.readSigned(), in.readSigned(), in.readBoolean()),
                in.readUnsigned());
    }

    void write(ByteWriter out) {
        row.write(out);
        out.writeString(topic);
        out.writeSigned(timestamp);
        out.writeSigned(versionTime);
        out.writeSigned(logPosition.offset());
        out.writeSigned(logPosition.commitOffset());
        out.writeSigned(logPosition.timeMillis());
        out.writeBoolean(logPosition.snapshotRead());
        out.writeUnsigned(recordKeyHash);
    }

    EventPosition position() {
        return row.header().position();
    }

    ChangeRecord withTimestamp(long newTimestamp) {
        return new ChangeRecord(row, topic, newTimestamp, versionTime, logPosition, recordKeyHash);
    }

    ChangeRecord withRow(KeyedRow newRow) {
        return new ChangeRecord(newRow, topic, timestamp, versionTime, logPosition, recordKeyHash);
    }

    ChangeRecord withLogPosition(DatabasePosition newPosition) {
        return new ChangeRecord(row, topic, timestamp, versionTime, newPosition, recordKeyHash);
    }

    boolean isTombstone() {
        return row.deleted() && !logPosition.isKnown();
    }

    boolean hasSamePartition(ChangeRecord other) {
        return position().partitionIndex() == other.position().partitionIndex();
    }

    /** Returns true if this change comes before {@code other}, whatever their positions in Kafka. */
    boolean isSupersededBy(ChangeRecord other) {
        return precedesInDatabase(other) || isReplacedBy(other);
    }

    /** Returns true if this is the deletion and {@code other} the insert of one update of the primary key. */
    private boolean isReplacedBy(ChangeRecord other) {
        return topic.equals(other.topic)
                && !hasSamePartition(other)
                && row.deleted()
                && !other.row.deleted()
                && logPosition.isKnown()
                && !other.logPosition.snapshotRead()
                && logPosition.offset() == other.logPosition.offset()
                && logPosition.timeMillis() == other.logPosition.timeMillis();
    }

    /** Returns true if the database provably made this change before {@code other}. */
    boolean precedesInDatabase(ChangeRecord other) {
        DatabasePosition later = other.logPosition;
        return topic.equals(other.topic)
                && logPosition.isKnown()
                && later.isKnown()
                && !later.snapshotRead()
                && logPosition.offset() < later.offset()
                && logPosition.commitOffset() <= later.commitOffset()
                && logPosition.timeMillis() + (logPosition.snapshotRead() ? 1 : 0) <= later.timeMillis();
    }

    /** Orders by offset within a partition. Across partitions it orders by timestamp, and then by log position. */
    boolean precedesInKafka(ChangeRecord other) {
        int comparison = hasSamePartition(other)
                ? 0
                : Comparator.comparingLong(ChangeRecord::timestamp)
                        .thenComparing(ChangeRecord::topic)
                        .thenComparing(ChangeRecord::logPosition, DatabasePosition.OFFSET_ORDER)
                        .compare(this, other);
        return comparison == 0 ? position().compareTo(other.position()) < 0 : comparison < 0;
    }
}
