package io.eventd.engine.state;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.BytesDictionary;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows that wait for a watermark. It is an external merge sort by time and then by arrival: rows stay on the heap until
 * the barrier or a memory limit, and then go to a {@link SegmentStore}. A row that is drained before that is never
 * stored.
 */
public final class PendingRowBuffer {
    private final SortedListStore store;
    private final ChunkStore chunks;
    private final long maxHeapBytes;
    private final @Nullable KeyGroupRows[] keyGroups = new KeyGroupRows[KEY_GROUP_COUNT];
    private final BytesDictionary drainedKeys = new BytesDictionary();
    private RowBuffer spareRows = new RowBuffer();
    private long heapBytes;

    private static final class KeyGroupRows {
        final SegmentStore segments;
        RowBuffer heapRows = new RowBuffer();

        KeyGroupRows(SegmentStore segments) {
            this.segments = segments;
        }
    }

    /** @param name the prefix of the names of its table registries */
    public PendingRowBuffer(StageState stageState, String name, long maxHeapBytes) {
        store = new SortedListStore(stageState, name, 1, SortedListStore.SINGLE_KEY_CACHE_BYTES);
        chunks = new ChunkStore(stageState.getTableRegistry(name + "-segments"), Slice.of(0));
        this.maxHeapBytes = maxHeapBytes;
    }

    /** Copies {@code key} and {@code payload} without advancing them. */
    public void add(int keyGroup, ByteReader key, long time, ByteReader payload) {
        KeyGroupRows rows = getRows(keyGroup);
        heapBytes -= rows.heapRows.estimateHeapBytes();
        rows.heapRows.addRow(time, rows.segments.allocateSequenceNumber(), key, payload);
        heapBytes += rows.heapRows.estimateHeapBytes();
        if (heapBytes > maxHeapBytes) {
            flush();
        }
    }

    /**
     * Removes the rows whose time is at most {@code throughTime}, and passes them to {@code consumer} in batches of
     * bounded size. No row of a batch sorts before a row of an earlier batch, unless {@code consumer} added it.
     * It must not drain this buffer.
     */
    public void drain(int keyGroup, long throughTime, Consumer<DrainedRows> consumer) {
        boolean hasDueRows = true;
        while (hasDueRows) {
            hasDueRows = drainBatch(keyGroup, throughTime, consumer);
        }
    }

    /** Like {@link #drain}, for one batch. Returns false if no row was due. */
    boolean drainBatch(int keyGroup, long throughTime, Consumer<DrainedRows> consumer) {
        KeyGroupRows rows = getRows(keyGroup);
        boolean hasDueRows = rows.segments.hasRowsThrough(throughTime)
                || (rows.heapRows.rowCount() > 0 && rows.heapRows.minTime() <= throughTime);
        if (hasDueRows) {
            drainBatch(rows, throughTime, consumer);
        }
        return hasDueRows;
    }

    /** Stores the rows that are on the heap. It must be called before each snapshot. */
    public void flush() {
        for (KeyGroupRows rows : keyGroups) {
            if (rows != null && rows.heapRows.rowCount() > 0) {
                rows.segments.writeRows(rows.heapRows);
                heapBytes -= rows.heapRows.estimateHeapBytes();
                rows.heapRows = recycleBuffer(rows.heapRows);
            }
        }
    }

    private void drainBatch(KeyGroupRows rows, long throughTime, Consumer<DrainedRows> consumer) {
        RowBuffer candidates = rows.heapRows;
        heapBytes -= candidates.estimateHeapBytes();
        rows.heapRows = spareRows;
        if (rows.segments.hasRowsThrough(throughTime)) {
            rows.segments.takeSegments(throughTime, maxHeapBytes / 2, candidates);
        }
        int[] sortedRows = candidates.sortRows();
        int dueCount = 0;
        while (dueCount < sortedRows.length
                && candidates.getTime(sortedRows[dueCount]) <= throughTime
                && rows.segments.precedesStoredRows(candidates, sortedRows[dueCount])) {
            dueCount++;
        }
        for (int index = dueCount; index < sortedRows.length; index++) {
            rows.heapRows.copyRow(candidates, sortedRows[index]);
        }
        heapBytes += rows.heapRows.estimateHeapBytes();
        if (heapBytes > maxHeapBytes) {
            flush();
        }
        consumer.accept(new DrainedRows(candidates, sortedRows, dueCount, drainedKeys));
        spareRows = recycleBuffer(candidates);
    }

    /** Buffers live from one barrier to the next, so new ones would keep filling the old generation. */
    private RowBuffer recycleBuffer(RowBuffer buffer) {
        return buffer.recycle(maxHeapBytes / KEY_GROUP_COUNT);
    }

    private KeyGroupRows getRows(int keyGroup) {
        KeyGroupRows rows = keyGroups[keyGroup];
        if (rows == null) {
            rows = new KeyGroupRows(new SegmentStore(store, chunks, keyGroup));
            keyGroups[keyGroup] = rows;
        }
        return rows;
    }
}
