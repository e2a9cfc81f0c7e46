package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.metric.AggregateHashTable.SessionRange;
import java.util.ArrayList;
import java.util.List;

/** One session of one group: its accumulators, and what has been emitted for it. */
final class SessionState {
    static final long NO_TABLE = -1;

    // The bits of one stored byte. State format 2 has only the first.
    private static final int EMITTED_AS_CLOSED_FLAG = 1;
    private static final int DISTINCT_TABLE_FLAG = 2;

    byte[] accumulators;
    SessionRange range;

    /** The table of the session's distinct values, or {@link #NO_TABLE} if they are inside the accumulators. */
    long distinctTableId = NO_TABLE;

    /** The event count of the last emitted version, or 0 if none was emitted. */
    long emittedEventCount;

    boolean emittedAsClosed;

    /** The windows under which this session, or a session merged into it, currently has a result. */
    final List<Bounds> emittedWindows = new ArrayList<>(1);

    record Bounds(long start, long end) {}

    SessionState(byte[] accumulators) {
        this.accumulators = accumulators;
        range = SessionRange.of(accumulators);
    }

    static SessionState read(ByteReader in) {
        SessionState session = new SessionState(in.readBlock());
        session.emittedEventCount = in.readUnsigned();
        int flags = in.readByte();
        session.emittedAsClosed = (flags & EMITTED_AS_CLOSED_FLAG) != 0;
        session.distinctTableId = (flags & DISTINCT_TABLE_FLAG) != 0 ? in.readUnsigned() : NO_TABLE;
        for (int count = in.readSize(); count > 0; count--) {
            long start = in.readSigned();
            session.emittedWindows.add(new Bounds(start, start + in.readUnsigned()));
        }
        return session;
    }

    void write(ByteWriter out) {
        out.writeBlock(accumulators);
        out.writeUnsigned(emittedEventCount);
        boolean hasTable = distinctTableId != NO_TABLE;
        out.write((emittedAsClosed ? EMITTED_AS_CLOSED_FLAG : 0) | (hasTable ? DISTINCT_TABLE_FLAG : 0));
        if (hasTable) {
            out.writeUnsigned(distinctTableId);
        }
        out.writeUnsigned(emittedWindows.size());
        for (Bounds bounds : emittedWindows) {
            out.writeSigned(bounds.start());
            out.writeUnsigned(bounds.end() - bounds.start());
        }
    }
}
