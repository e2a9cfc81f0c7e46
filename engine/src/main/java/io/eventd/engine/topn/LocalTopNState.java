package io.eventd.engine.topn;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.topn.TopNBuffer;

/** The top-N buffer and the event count of one key group, for one top-N result. */
final class LocalTopNState {
    private static final int FLAG_HAS_THRESHOLD = 1;

    /** Set if the row count differs from the event count, and is then stored too. */
    private static final int FLAG_HAS_ROW_COUNT = 2;

    final TopNBuffer<TopNEntry> buffer;

    /** The events of all groups, including those outside the buffer. */
    long eventCount;

    /** The rows of all groups that were added and not retracted. */
    long rowCount;

    LocalTopNState(int capacity) {
        this(new TopNBuffer<>(capacity), 0, 0);
    }

    private LocalTopNState(TopNBuffer<TopNEntry> buffer, long eventCount, long rowCount) {
        this.buffer = buffer;
        this.eventCount = eventCount;
        this.rowCount = rowCount;
    }

    static LocalTopNState read(ByteReader in, int capacity, RankOrder order) {
        long eventCount = in.readUnsigned();
        int flags = in.readByte();
        long rowCount = (flags & FLAG_HAS_ROW_COUNT) != 0 ? in.readUnsigned() : eventCount;
        TopNBuffer<TopNEntry> buffer =
                new TopNBuffer<>(capacity, (flags & FLAG_HAS_THRESHOLD) != 0 ? TopNEntry.read(in, order) : null);
        while (in.hasRemaining()) {
            buffer.offer(TopNEntry.read(in, order));
        }
        return new LocalTopNState(buffer, eventCount, rowCount);
    }

    /** Returns true if all events have left a trailing window. */
    boolean isExpired() {
        return eventCount == 0;
    }

    void write(ByteWriter out) {
        TopNEntry threshold = buffer.threshold();
        out.writeUnsigned(eventCount);
        out.write((threshold != null ? FLAG_HAS_THRESHOLD : 0) | (rowCount != eventCount ? FLAG_HAS_ROW_COUNT : 0));
        if (rowCount != eventCount) {
            out.writeUnsigned(rowCount);
        }
        if (threshold != null) {
            threshold.write(out);
        }
        buffer.getTop(buffer.size()).forEach(entry -> entry.write(out));
    }
}
