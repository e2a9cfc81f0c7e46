package io.eventd.engine.topn;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.topn.RankOrder;
import java.util.ArrayList;
import java.util.List;

/** The top N and the event count of one key group, for one top-N result. The entries are deserialized on demand. */
final class PartialTopN {
    private static final int FLAG_CLOSED = 1;
    private static final int FLAG_EMPTY = 2;

    final byte[] serialized;
    final int keyGroup;
    final boolean closed;

    /** False if all rows were retracted. Without entries there may still be rows, whose groups fail {@code having}. */
    final boolean hasRows;

    final long eventCount;
    private final int entriesOffset;

    PartialTopN(byte[] serialized) {
        this.serialized = serialized;
        ByteReader in = ByteReader.of(serialized);
        keyGroup = in.readSize();
        int flags = in.readByte();
        closed = (flags & FLAG_CLOSED) != 0;
        hasRows = (flags & FLAG_EMPTY) == 0;
        eventCount = in.readUnsigned();
        entriesOffset = in.position();
    }

    static void write(int keyGroup, boolean closed, LocalTopNState state, int limit, ByteWriter out) {
        out.writeUnsigned(keyGroup);
        out.write((closed ? FLAG_CLOSED : 0) | (state.rowCount == 0 ? FLAG_EMPTY : 0));
        out.writeUnsigned(state.eventCount);
        state.buffer.getTop(limit).forEach(entry -> entry.write(out));
    }

    List<TopNEntry> readEntries(RankOrder order) {
        ByteReader in = ByteReader.of(serialized);
        in.skip(entriesOffset);
        List<TopNEntry> entries = new ArrayList<>();
        while (in.hasRemaining()) {
            entries.add(TopNEntry.read(in, order));
        }
        return entries;
    }
}
