package io.eventd.core.event;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;

/** The position of a change in its database's log. Instances are mutable and reused. */
public final class LogPosition {
    private static final long UNKNOWN = -1;

    /** PostgreSQL's LSN, or MySQL's binlog file and position. */
    public long offset = UNKNOWN;

    /** The offset of the last commit before the change's own, or 0 if the connector does not report it. */
    public long commitOffset;

    /** The database's clock at the change, or 0 if the connector does not report it. */
    public long timeMillis;

    /** Whether the row was read by a snapshot of the database, so that the position is that of the snapshot. */
    public boolean snapshotRead;

    public boolean isKnown() {
        return offset > UNKNOWN;
    }

    public void clear() {
        offset = UNKNOWN;
    }

    /** Sets this to the position directly after {@code earlier}. */
    public void moveAfter(LogPosition earlier) {
        offset = earlier.isKnown() ? earlier.offset + 1 : UNKNOWN;
        commitOffset = earlier.commitOffset;
        timeMillis = earlier.timeMillis;
        snapshotRead = false;
    }

    /**
     * Returns true only if all evidence agrees, because to ignore a new change would be permanent, whereas a redelivered
     * one is followed by the others again. The offset alone proves nothing: it restarts in a restored database, an
     * insert is logged before it waits for a conflicting deletion, and a snapshot lacks the open transactions before it.
     */
    public boolean precedes(LogPosition later) {
        return isKnown()
                && later.isKnown()
                && !later.snapshotRead
                && offset < later.offset
                && commitOffset <= later.commitOffset
                && (snapshotRead ? timeMillis < later.timeMillis : timeMillis <= later.timeMillis);
    }

    public boolean isSameAs(LogPosition other) {
        return isKnown() && offset == other.offset && timeMillis == other.timeMillis;
    }

    /** Compares by {@link #commitOffset}, and then by {@link #offset}. An unknown position is the least. */
    public int compareOffsets(LogPosition other) {
        return isKnown() && other.isKnown() && commitOffset != other.commitOffset
                ? Long.compare(commitOffset, other.commitOffset)
                : Long.compare(offset, other.offset);
    }

    public void write(ByteWriter out) {
        out.writeUnsigned(offset + 1);
        if (isKnown()) {
            out.writeSigned(offset - commitOffset);
            out.writeSigned(timeMillis);
            out.writeBoolean(snapshotRead);
        }
    }

    public void read(ByteReader in) {
        offset = in.readUnsigned() - 1;
        if (isKnown()) {
            commitOffset = offset - in.readSigned();
            timeMillis = in.readSigned();
            snapshotRead = in.readBoolean();
        }
    }
}
