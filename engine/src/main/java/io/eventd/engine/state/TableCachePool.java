package io.eventd.engine.state;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;

/**
 * One limit on the heap of many {@link WriteBackHashTable}s. They do not have equal shares, because one key group or
 * window may have most of the entries.
 */
public final class TableCachePool {
    /** Bounds the transient memory of one spill. */
    private static final long MAX_TABLE_BYTES = 96 << 20;

    /** The objects of an open table that has no entries. */
    private static final int TABLE_OVERHEAD_BYTES = 1024;

    /** An eviction frees this fraction of the limit, which amortizes its sort. */
    private static final int EVICTED_DIVISOR = 16;

    private final long maxHeapBytes;

    /** The least recently used table is first. */
    private final SequencedSet<OpenTable> openTables = new LinkedHashSet<>();

    private long heapBytes;
    private long barrierCount;

    /** With their unused capacity, the caches can take twice {@code maxHeapBytes}. */
    public TableCachePool(long maxHeapBytes) {
        this.maxHeapBytes = maxHeapBytes;
    }

    /** A table is idle once it has been unused for a whole interval between two calls. */
    public void completeBarrier() {
        barrierCount++;
    }

    /** The filters may take half of the limit. */
    private long computeMaxFilterBytes() {
        return maxHeapBytes / 2 / Math.max(1, openTables.size());
    }

    /** Key groups are used in turn, so closing the least recently used table would lose the filter that is needed next. */
    private void evictUntil(long targetBytes) {
        while (heapBytes > targetBytes && openTables.getFirst().lastUseBarrier < barrierCount - 1) {
            openTables.getFirst().close();
        }
        if (heapBytes > targetBytes) {
            spillLargestCaches(targetBytes);
        }
        while (heapBytes > targetBytes) {
            openTables.getFirst().close();
        }
    }

    private void spillLargestCaches(long targetBytes) {
        List<OpenTable> tables = new ArrayList<>(openTables);
        tables.sort(Comparator.comparingLong(open -> open.table.estimateCacheBytes()));
        while (heapBytes > targetBytes && !tables.isEmpty()) {
            OpenTable largest = tables.removeLast();
            largest.table.spillCache();
            largest.measureHeap();
        }
    }

    /** A table whose cache counts towards the pool's limit. */
    final class OpenTable {
        final WriteBackHashTable table;
        private final Runnable onRelease;
        private long measuredHeapBytes;
        private long lastUseBarrier;

        /** @param onRelease runs when the table must no longer be used */
        OpenTable(PagedHashTable storedTable, Runnable onRelease) {
            this.onRelease = onRelease;
            table = new WriteBackHashTable(
                    storedTable, Math.min(maxHeapBytes, MAX_TABLE_BYTES), TableCachePool.this::computeMaxFilterBytes);
        }

        /** Must follow each use. It may spill or close any table of the pool, so no other may be in use. */
        void recordUse() {
            lastUseBarrier = barrierCount;
            openTables.addLast(this);
            measureHeap();
            if (heapBytes > maxHeapBytes) {
                evictUntil(maxHeapBytes - maxHeapBytes / EVICTED_DIVISOR);
            }
        }

        /** Moves all entries to the pages, so that the next use has no log to replay. */
        void close() {
            table.spillCache();
            release();
        }

        void release() {
            openTables.remove(this);
            heapBytes -= measuredHeapBytes;
            onRelease.run();
        }

        private void measureHeap() {
            heapBytes -= measuredHeapBytes;
            measuredHeapBytes = TABLE_OVERHEAD_BYTES + table.estimateHeapBytes();
            heapBytes += measuredHeapBytes;
        }
    }
}
