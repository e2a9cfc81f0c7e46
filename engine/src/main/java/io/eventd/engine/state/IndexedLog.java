package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.ToIntFunction;

/**
 * An insert-only set of records, each a key and a number, for keys that seldom repeat. A record is written once, to a chunk
 * in the log of a {@link PagedHashTable}. An index maps the key's hash to the record, and a lookup compares the whole key.
 *
 * <p>The newest records are in a {@link HeapIndex}, which a restore rebuilds from their chunks. To free memory it spills to
 * an {@link IndexRun}, so the table's log is a sequence of chunks, pages of a run, a list of all runs, and chunks again.
 */
public final class IndexedLog {
    /** The first byte of a chunk. No record therefore has offset 0, and no index entry is 0. */
    private static final int CHUNK_TAG = 0;

    private static final int RUN_LIST_TAG = 1;

    /** A smaller last chunk is extended after a barrier, so that a low rate does not produce a chunk for each record. */
    private static final int MIN_CHUNK_BYTES = 1 << 10;

    private static final int MIN_SLOT_COUNT = 16;
    private static final int OBJECT_OVERHEAD_BYTES = 1 << 10;

    private final PagedHashTable table;
    private final ToIntFunction<ByteReader> hashFunction;
    private final int maxCachedChunkCount;

    /** The oldest first. Each has at least twice the entries of the next. */
    private final List<IndexRun> runs = new ArrayList<>();

    private HeapIndex heapIndex;

    /** The batch index of the first chunk whose records are in {@link #heapIndex}. */
    private int firstHeapChunkIndex;

    /** The chunk that receives new records. The table has an earlier version of it, or ends before it. */
    private final ByteWriter tail = new ByteWriter();

    private int tailIndex;
    private boolean tailChanged;

    /** Direct-mapped by chunk index. Repeated keys are mostly recent or consecutive, so they share few chunks. */
    private CachedChunk[] cachedChunks = {};

    private long cachedChunkBytes;

    // The arguments of the current lookup, which are fields so that it allocates nothing.
    private final ByteReader searchedKey = new ByteReader();
    private long minValue;
    private long maxValue;
    private final LongPredicate recordMatcher = this::matchesRecord;

    private final ByteReader recordView = new ByteReader();
    private final ByteReader keyView = new ByteReader();

    /** Accumulates what {@link #prefetchHashes} reads, so that the JIT compiler does not eliminate the reads. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record CachedChunk(int chunkIndex, byte[] bytes) {}

    /** @param hashFunction returns {@link IndexEntry#HASH_BITS} bits, and must be the same whenever the table is opened */
    IndexedLog(PagedHashTable table, ToIntFunction<ByteReader> hashFunction, int maxCachedChunkCount) {
        this.table = table;
        this.hashFunction = hashFunction;
        this.maxCachedChunkCount = maxCachedChunkCount;
        heapIndex = createHeapIndex();
        beginTail();
        restoreIndex();
    }

    /** Returns true if a record has {@code key}, and a value from {@code minValue} through {@code maxValue}. */
    public boolean containsRecord(ByteReader key, int hash, long minValue, long maxValue) {
        searchedKey.wrap(key);
        this.minValue = minValue;
        this.maxValue = maxValue;
        boolean found = heapIndex.hasMatch(hash, recordMatcher);
        for (int runIndex = runs.size() - 1; !found && runIndex >= 0; runIndex--) {
            found = runs.get(runIndex).hasMatch(hash, recordMatcher);
        }
        // The view would keep the caller's array reachable for as long as this log is open.
        searchedKey.wrap(SortedList.NO_BYTES);
        return found;
    }

    /** Returns true if the record is the first of a chunk. */
    public boolean addRecord(ByteReader key, int hash, long value) {
        int offset = tail.size();
        heapIndex.addEntry(IndexEntry.encode(hash, tailIndex, offset));
        tail.writeBlock(key);
        tail.writeSigned(value);
        tailChanged = true;
        if (tail.size() >= IndexEntry.CHUNK_BYTES) {
            flush();
        }
        return offset == 1;
    }

    /** Overlaps the cache misses of the lookups of the first {@code hashCount} hashes. */
    public void prefetchHashes(int[] hashes, int hashCount) {
        prefetched += heapIndex.prefetchHashes(hashes, hashCount);
        for (IndexRun run : runs) {
            prefetched += run.prefetchHashes(hashes, hashCount);
        }
    }

    /** Stores all records. */
    void flush() {
        if (!tailChanged) {
            return;
        }
        if (tailIndex < table.logBatchCount()) {
            table.replaceLogBatch(tailIndex, tail.toByteArray());
        } else {
            table.appendToLog(recordView.wrap(tail));
        }
        tailChanged = false;
        if (tail.size() >= MIN_CHUNK_BYTES) {
            beginTail();
        }
    }

    /** Stores all records, so that opening the table again reads at most one chunk. */
    void close() {
        flush();
        if (table.logBatchCount() - firstHeapChunkIndex > 1) {
            spillHeapIndex();
        }
    }

    long estimateHeapBytes() {
        return OBJECT_OVERHEAD_BYTES + tail.size() + estimateBufferBytes() + estimateFilterBytes();
    }

    /** Returns the size of the heap index and the cached chunks. */
    long estimateBufferBytes() {
        return heapIndex.estimateHeapBytes() + cachedChunkBytes;
    }

    long estimateFilterBytes() {
        long bytes = 0;
        for (IndexRun run : runs) {
            bytes += run.estimateFilterBytes();
        }
        return bytes;
    }

    /** Frees the heap index or the cached chunks, whichever is larger. */
    void shrinkBuffers() {
        if (cachedChunkBytes > heapIndex.estimateHeapBytes()) {
            cachedChunks = new CachedChunk[0];
            cachedChunkBytes = 0;
        } else {
            spillHeapIndex();
        }
    }

    void shrinkFilters() {
        runs.stream()
                .max(Comparator.comparingLong(IndexRun::estimateFilterBytes))
                .ifPresent(IndexRun::halveFilter);
    }

    /** The size differs between key groups, so that they do not all grow and spill at the same barrier. */
    private HeapIndex createHeapIndex() {
        return new HeapIndex(MIN_SLOT_COUNT + table.keyGroup() % MIN_SLOT_COUNT);
    }

    private void beginTail() {
        tail.clear().write(CHUNK_TAG);
        tailIndex = table.logBatchCount();
    }

    /** Reads the log backwards, as far as the last list of runs. */
    private void restoreIndex() {
        for (firstHeapChunkIndex = table.logBatchCount(); firstHeapChunkIndex > 0; firstHeapChunkIndex--) {
            int batchIndex = firstHeapChunkIndex - 1;
            byte[] batch = table.readLogBatch(batchIndex);
            ByteReader in = ByteReader.of(batch);
            if (in.readByte() == RUN_LIST_TAG) {
                while (in.hasRemaining()) {
                    runs.add(IndexRun.readLocation(table, in));
                }
                return;
            }
            indexRecords(in, batchIndex);
            if (batchIndex == table.logBatchCount() - 1 && batch.length < MIN_CHUNK_BYTES) {
                tail.clear().write(batch);
                tailIndex = batchIndex;
            }
        }
    }

    private void indexRecords(ByteReader records, int chunkIndex) {
        while (records.hasRemaining()) {
            int offset = records.position();
            int hash = hashFunction.applyAsInt(records.readBlock(keyView));
            records.readSigned();
            heapIndex.addEntry(IndexEntry.encode(hash, chunkIndex, offset));
        }
    }

    /** Merges the runs of similar size, so that their number and the rewrites of an entry both grow logarithmically. */
    private void spillHeapIndex() {
        flush();
        long[] entries = heapIndex.sortEntries();
        List<IndexRun> mergedRuns = new ArrayList<>();
        long entryCount = entries.length;
        while (!runs.isEmpty() && runs.getLast().entryCount() < 2 * entryCount) {
            entryCount += runs.getLast().entryCount();
            mergedRuns.add(runs.removeLast());
        }
        runs.add(IndexRun.mergeEntries(table, entries, mergedRuns));

        ByteWriter runList = new ByteWriter();
        runList.write(RUN_LIST_TAG);
        runs.forEach(run -> run.writeLocation(runList));
        table.appendToLog(recordView.wrap(runList));
        heapIndex = createHeapIndex();
        firstHeapChunkIndex = table.logBatchCount();
        beginTail();
    }

    private boolean matchesRecord(long entry) {
        int chunkIndex = IndexEntry.getChunkIndex(entry);
        if (chunkIndex == tailIndex) {
            recordView.wrap(tail);
        } else {
            byte[] chunk = readChunk(chunkIndex);
            recordView.wrap(chunk, 0, chunk.length);
        }
        recordView.skip(IndexEntry.getOffset(entry));
        recordView.readBlock(keyView);
        long value = recordView.readSigned();
        return minValue <= value && value <= maxValue && keyView.hasSameBytes(searchedKey);
    }

    private byte[] readChunk(int chunkIndex) {
        if (cachedChunks.length == 0) {
            cachedChunks = new CachedChunk[maxCachedChunkCount];
        }
        int slot = chunkIndex % cachedChunks.length;
        CachedChunk cached = cachedChunks[slot];
        if (cached != null && cached.chunkIndex() == chunkIndex) {
            return cached.bytes();
        }
        byte[] chunk = table.readLogBatch(chunkIndex);
        cachedChunkBytes += chunk.length - (cached == null ? 0 : cached.bytes().length);
        cachedChunks[slot] = new CachedChunk(chunkIndex, chunk);
        return chunk;
    }
}
