package io.eventd.engine.table;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.LogPosition;
import io.eventd.core.event.TableChange;

/**
 * For each partition, the {@link TableChange#recordKeyHash} and the log position of a key's last row there. All changes with one
 * record key are in one partition, so what a conditional deletion finds here does not depend on the read order. Reusable.
 */
final class RecordKeys {
    private final ByteWriter items = new ByteWriter();
    private final ByteWriter otherItems = new ByteWriter();
    private final ByteReader reader = new ByteReader();
    private final LogPosition logPosition = new LogPosition();
    private long hash;
    private int itemStart;

    boolean isEmpty() {
        return items.size() == 0;
    }

    void clear() {
        items.clear();
    }

    /** Returns true if the partition has an item, which {@link #getHash} and {@link #getLogPosition} then describe. */
    boolean seekPartition(long partitionId) {
        for (reader.wrap(items); reader.hasRemaining(); ) {
            itemStart = reader.position();
            long itemPartitionId = reader.readUnsigned();
            hash = reader.readUnsigned();
            logPosition.read(reader);
            if (itemPartitionId == partitionId) {
                return true;
            }
        }
        return false;
    }

    long getHash() {
        return hash;
    }

    LogPosition getLogPosition() {
        return logPosition;
    }

    void put(long partitionId, long recordKeyHash, LogPosition position) {
        if (seekPartition(partitionId)) {
            otherItems.clear().write(items.array(), 0, itemStart);
            otherItems.write(reader);
            items.clear().write(otherItems.array(), 0, otherItems.size());
        }
        items.writeUnsigned(partitionId);
        items.writeUnsigned(recordKeyHash);
        position.write(items);
    }

    void copyFrom(RecordKeys other) {
        items.clear().write(other.items.array(), 0, other.items.size());
    }

    void write(ByteWriter out) {
        out.writeBlock(items);
    }

    void read(ByteReader in) {
        items.clear().write(in.readBlock(reader));
    }
}
