package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * The stored rows of one key group of a {@link PendingRowBuffer}. They are written as sorted runs, which are cut into
 * segments. Each segment is a chunk, whose id is in one {@link SortedList} under the time and sequence number of its first
 * row.
 */
final class SegmentStore {
    private static final int SEGMENT_BYTES = 16 << 10;

    private final SortedListStore store;
    private final ChunkStore chunks;
    private final int keyGroup;
    private final BytesDictionary singleKey = new BytesDictionary();
    private final ListCursor cursor = new ListCursor();

    /** Greater than the sequence number of every pending row. It is stored as the list's header. */
    private long nextSequenceNumber;

    private boolean hasSegments;
    private long firstTime;
    private long firstSequenceNumber;

    SegmentStore(SortedListStore store, ChunkStore chunks, int keyGroup) {
        this.chunks = chunks;
        this.store = store;
        this.keyGroup = keyGroup;
        singleKey.add(SortedList.NO_BYTES);
        store.readKeys(keyGroup, singleKey, (keyIndex, state) -> {
            nextSequenceNumber = state.header().readUnsigned();
            seekFirstSegment(state.list(0));
        });
    }

    long allocateSequenceNumber() {
        return nextSequenceNumber++;
    }

    boolean hasRowsThrough(long time) {
        return hasSegments && firstTime <= time;
    }

    /** Returns true if {@code row} of {@code rows} sorts before every stored row. */
    boolean precedesStoredRows(RowBuffer rows, int row) {
        return !hasSegments || rows.isBefore(row, firstTime, firstSequenceNumber);
    }

    void writeRows(RowBuffer rows) {
        int[] sortedRows = rows.sortRows();
        ByteWriter segment = new ByteWriter();
        updateSegments(segments -> {
            for (int index = 0; index < sortedRows.length; ) {
                int firstRow = sortedRows[index];
                segment.clear();
                for (int previousRow = -1; index < sortedRows.length && segment.size() < SEGMENT_BYTES; index++) {
                    rows.writeRow(sortedRows[index], previousRow, segment);
                    previousRow = sortedRows[index];
                }
                byte[] tieBreak = ByteBuffer.allocate(Long.BYTES)
                        .putLong(rows.getSequenceNumber(firstRow))
                        .array();
                ByteWriter chunkId = new ByteWriter();
                chunkId.writeUnsigned(chunks.writeChunk(ChunkStore.NO_CHUNK, segment));
                segments.put(rows.getTime(firstRow), ByteReader.of(tieBreak), new ByteReader().wrap(chunkId));
            }
        });
    }

    /**
     * Moves the first segments that start at or before {@code throughTime} to {@code target}, until it has grown by more than
     * {@code maxBytes}.
     */
    void takeSegments(long throughTime, long maxBytes, RowBuffer target) {
        long maxTargetBytes = target.estimateHeapBytes() + maxBytes;
        updateSegments(segments -> {
            while (target.estimateHeapBytes() <= maxTargetBytes
                    && cursor.seekFirst(segments)
                    && cursor.time() <= throughTime) {
                int chunkId = cursor.value().readSize();
                target.readRows(chunks.readChunk(chunkId));
                chunks.freeChunk(chunkId);
                segments.remove(cursor.time(), cursor.tieBreak());
            }
        });
    }

    private void updateSegments(Consumer<SortedList> update) {
        store.updateKeys(keyGroup, singleKey, (keyIndex, state) -> {
            chunks.openKeyGroup(keyGroup);
            update.accept(state.list(0));
            chunks.closeKeyGroup();
            seekFirstSegment(state.list(0));
            ByteWriter header = new ByteWriter();
            if (hasSegments) {
                header.writeUnsigned(nextSequenceNumber);
            }
            state.setHeader(header);
        });
    }

    private void seekFirstSegment(SortedList segments) {
        hasSegments = cursor.seekFirst(segments);
        if (hasSegments) {
            firstTime = cursor.time();
            firstSequenceNumber =
                    ByteBuffer.wrap(cursor.tieBreak().copyRemaining()).getLong();
        }
    }
}
