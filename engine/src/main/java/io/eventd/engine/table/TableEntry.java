package io.eventd.engine.table;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.LogPosition;
import io.eventd.core.event.TableChange;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowPosition;
import io.eventd.core.value.Value;
import io.eventd.engine.operator.VersionOrder;
import java.util.Arrays;
import java.util.List;

/**
 * A reusable view of one change of a table, and the order between changes. A key's last change is its entry in keyed
 * state: one byte of flags, {@link #maxTimestamp} relative to the row's own, {@link #replacementTime} relative to the
 * row's time, any {@link #deletionPartitions} and {@link #recordKeys}, the index of its topic, and the row without the topic's name, which can be
 * half of a small row. The row's first two fields are the Kafka timestamp and {@link TableChange#encodeMetadata}.
 */
final class TableEntry {
    private static final int DELETION_FLAG = 1;
    private static final int DELETION_PARTITIONS_FLAG = 2;
    private static final int TRUNCATED_FLAG = 4;
    private static final int RECORD_KEYS_FLAG = 8;

    final Row row = new Row();
    boolean isDeletion;

    /** Whether a truncation follows this change. Its fields stay, for the changes that a lagging partition still has. */
    boolean isTruncated;

    /**
     * The partitions in which the key's last change is a deletion with a log position. A tombstone there repeats that
     * deletion, but has no position by which to order it.
     */
    final PartitionSet deletionPartitions = new PartitionSet();

    final RecordKeys recordKeys = new RecordKeys();

    /** The greatest Kafka timestamp of the key in this partition. It makes the order independent of the read order. */
    long maxTimestamp;

    /** When this change replaces the key's previous row in the output of lookups. It never decreases for a key. */
    long replacementTime;

    private final RowPosition positionCodec = new RowPosition();
    private final Event position = new Event(0);
    private final TableChange metadata = new TableChange();
    private final ByteReader fieldReader = new ByteReader();
    private final Value field = new Value();
    private final ByteWriter rewrittenRow = new ByteWriter();
    private long timestamp;
    private int metadataOffset;
    private int dataOffset;

    /** Appends a change for {@link #readChange}. */
    static void writeChange(boolean isDeletion, Row row, ByteWriter out) {
        out.writeBoolean(isDeletion);
        out.write(row.array(), row.offset(), row.length());
    }

    /** Points this view at a new change, whose bytes must stay valid while it is in use. */
    TableEntry readChange(ByteReader change) {
        isDeletion = change.readBoolean();
        isTruncated = false;
        return readRow(change, 0, 0);
    }

    /** @param topics those of the key group's entries, to which this entry's is appended if it is new */
    void writeEntry(List<String> topics, ByteWriter out) {
        out.write((isDeletion ? DELETION_FLAG : 0)
                | (deletionPartitions.isEmpty() ? 0 : DELETION_PARTITIONS_FLAG)
                | (isTruncated ? TRUNCATED_FLAG : 0)
                | (recordKeys.isEmpty() ? 0 : RECORD_KEYS_FLAG));
        out.writeUnsigned(maxTimestamp - timestamp);
        out.writeSigned(replacementTime - row.time());
        if (!deletionPartitions.isEmpty()) {
            deletionPartitions.write(out);
        }
        if (!recordKeys.isEmpty()) {
            recordKeys.write(out);
        }
        out.writeUnsigned(registerTopic(topics));
        positionCodec.writeRowWithoutTopic(row, getTopic(), out);
    }

    private int registerTopic(List<String> topics) {
        int topicIndex = topics.indexOf(getTopic());
        if (topicIndex >= 0) {
            return topicIndex;
        }
        topics.add(getTopic());
        return topics.size() - 1;
    }

    /** @param topics as for {@link #writeEntry} */
    long computePartitionId(List<String> topics) {
        return (long) registerTopic(topics) << Integer.SIZE | position.partition;
    }

    /** Copies what {@link #writeEntry} wrote. */
    TableEntry readEntry(List<String> topics, ByteReader entry) {
        int flags = entry.readByte();
        isDeletion = (flags & DELETION_FLAG) != 0;
        isTruncated = (flags & TRUNCATED_FLAG) != 0;
        long timestampDifference = entry.readUnsigned();
        long timeDifference = entry.readSigned();
        deletionPartitions.clear();
        if ((flags & DELETION_PARTITIONS_FLAG) != 0) {
            deletionPartitions.readIds(entry);
        }
        recordKeys.clear();
        if ((flags & RECORD_KEYS_FLAG) != 0) {
            recordKeys.read(entry);
        }
        String topic = topics.get(entry.readSize());
        positionCodec.restoreRow(entry, topic, rewrittenRow.clear());
        return readRow(fieldReader.wrap(rewrittenRow), timestampDifference, timeDifference);
    }

    private TableEntry readRow(ByteReader rowBytes, long timestampDifference, long timeDifference) {
        positionCodec.read(row.wrap(rowBytes), position);
        replacementTime = row.time() + timeDifference;
        row.openFields(fieldReader).readSize();
        timestamp = FieldCodec.read(fieldReader, field).isNull() ? -1 : field.unscaled();
        maxTimestamp = timestamp + timestampDifference;
        metadataOffset = fieldReader.position() - row.offset();
        metadata.decodeMetadata(FieldCodec.read(fieldReader, field));
        dataOffset = fieldReader.position() - row.offset();
        return this;
    }

    String getTopic() {
        return position.topic;
    }

    LogPosition getLogPosition() {
        return metadata.logPosition;
    }

    long getRecordKeyHash() {
        return metadata.recordKeyHash;
    }

    boolean isConditionalDeletion() {
        return metadata.isConditionalDeletion;
    }

    boolean isInSnapshot() {
        return metadata.inSnapshot;
    }

    boolean hasRow() {
        return !isDeletion && !isTruncated;
    }

    boolean isTombstone() {
        return isDeletion && !getLogPosition().isKnown();
    }

    /** Replaces the contents of {@code out} with a {@link VersionOrder}. */
    void writeOrder(int kind, ByteWriter out) {
        VersionOrder.writeOrder(kind, position, getLogPosition(), isDeletion, maxTimestamp, out);
    }

    /** Points {@code view} at the fields that follow the first two. */
    ByteReader openData(ByteReader view) {
        return view.wrap(row.array(), row.offset() + dataOffset, row.length() - dataOffset);
    }

    /** Applies to a new change. {@code data} must have as many fields as those that it replaces. */
    void replaceData(ByteWriter data) {
        rewrittenRow.clear().write(row.array(), row.offset(), dataOffset);
        rewrittenRow.write(data.array(), 0, data.size());
        row.wrap(rewrittenRow.array(), 0, rewrittenRow.size());
    }

    /** Applies to a new change, which gets the log position directly after {@code earlier}. */
    void moveAfter(LogPosition earlier) {
        metadata.logPosition.moveAfter(earlier);
        openData(fieldReader);
        rewrittenRow.clear().write(row.array(), row.offset(), metadataOffset);
        FieldCodec.write(metadata.encodeMetadata(), rewrittenRow);
        dataOffset = rewrittenRow.size();
        rewrittenRow.write(fieldReader);
        row.wrap(rewrittenRow.array(), 0, rewrittenRow.size());
    }

    boolean hasSameData(TableEntry other) {
        return Arrays.equals(
                row.array(),
                row.offset() + dataOffset,
                row.offset() + row.length(),
                other.row.array(),
                other.row.offset() + other.dataOffset,
                other.row.offset() + other.row.length());
    }

    boolean hasSamePartition(TableEntry other) {
        return position.partition == other.position.partition && hasSameTopic(other);
    }

    boolean hasSameLogPosition(TableEntry other) {
        return getLogPosition().isSameAs(other.getLogPosition()) && hasSameTopic(other);
    }

    /** Returns true if this change comes after {@code earlierRead}, which was read before it. */
    boolean supersedes(TableEntry earlierRead) {
        if (hasSamePartition(earlierRead)) {
            return !precedesInDatabase(earlierRead);
        }
        if (!hasSameTopic(earlierRead)) {
            return maxTimestamp == earlierRead.maxTimestamp
                    ? getTopic().compareTo(earlierRead.getTopic()) > 0
                    : maxTimestamp > earlierRead.maxTimestamp;
        }
        int comparison = VersionOrder.compareAcrossPartitions(
                getLogPosition(),
                isDeletion,
                maxTimestamp,
                earlierRead.getLogPosition(),
                earlierRead.isDeletion,
                earlierRead.maxTimestamp);
        return comparison == 0 ? position.partition > earlierRead.position.partition : comparison > 0;
    }

    boolean precedesInDatabase(TableEntry other) {
        return getLogPosition().precedes(other.getLogPosition()) && hasSameTopic(other);
    }

    /** Each topic may come from another database, so only the log positions of one topic are comparable. */
    private boolean hasSameTopic(TableEntry other) {
        return getTopic().equals(other.getTopic());
    }
}
