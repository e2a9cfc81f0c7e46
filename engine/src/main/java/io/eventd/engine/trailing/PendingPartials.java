package io.eventd.engine.trailing;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The batches of partial aggregates that are not yet in the totals. Most wait on the heap for the next barrier. The
 * others go to a table whose slice is the metric's time when they arrived, which is how far the key group is published.
 */
final class PendingPartials {
    private static final int MAX_BUFFERED_BYTES_PER_KEY_GROUP = 256 << 10;
    private static final Slice ALL_TIMES = new Slice(Long.MIN_VALUE, Long.MAX_VALUE);

    private final SliceTableRegistry tables;
    private final long maxBytesPerKeyGroup;
    private final @Nullable ByteWriter[] buffers = new ByteWriter[KEY_GROUP_COUNT];
    private final ByteWriter paneKey = new ByteWriter();

    interface BatchVisitor {
        void visit(long paneStart, ByteReader partials);
    }

    PendingPartials(SliceTableRegistry tables, long maxHeapBytes) {
        this.tables = tables;
        maxBytesPerKeyGroup = Math.min(MAX_BUFFERED_BYTES_PER_KEY_GROUP, maxHeapBytes / KEY_GROUP_COUNT);
    }

    void addBatch(int keyGroup, long paneStart, ByteReader partials, long arrivalTime) {
        ByteWriter buffer = buffers[keyGroup];
        if (buffer == null) {
            buffer = new ByteWriter();
            buffers[keyGroup] = buffer;
        }
        paneKey.clear().writeSigned(paneStart);
        buffer.writeBlock(paneKey);
        buffer.writeBlock(partials);
        if (buffer.size() > maxBytesPerKeyGroup) {
            flush(keyGroup, arrivalTime);
        }
    }

    /** Must be called before a checkpoint, unless the key group has been drained. */
    void flush(int keyGroup, long arrivalTime) {
        ByteReader buffered = takeBuffer(keyGroup);
        if (buffered.hasRemaining()) {
            tables.openTable(keyGroup, Slice.of(arrivalTime)).appendToLog(buffered);
        }
    }

    /** Visits and removes the key group's batches. */
    void drainBatches(int keyGroup, BatchVisitor visitor) {
        EntryCodec.Visitor entryVisitor = (key, partials) -> visitor.visit(key.readSigned(), partials);
        for (Slice arrivalTime : listArrivalTimes(keyGroup)) {
            tables.openTable(keyGroup, arrivalTime).scanEntries(entryVisitor);
            tables.dropTable(keyGroup, arrivalTime);
        }
        EntryCodec.forEachEntry(takeBuffer(keyGroup), entryVisitor);
    }

    /** Considers only the flushed batches. */
    OptionalLong findFirstArrivalTime(int keyGroup) {
        return listArrivalTimes(keyGroup).stream().mapToLong(Slice::firstWindow).min();
    }

    private List<Slice> listArrivalTimes(int keyGroup) {
        return tables.findOverlappingSlices(keyGroup, ALL_TIMES);
    }

    /** The buffer is not reused, so that a burst does not pin memory in every key group. */
    private ByteReader takeBuffer(int keyGroup) {
        ByteWriter buffer = buffers[keyGroup];
        buffers[keyGroup] = null;
        return buffer == null ? new ByteReader() : new ByteReader().wrap(buffer);
    }
}
