package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of {@link IndexEntry}s in keyed state. Its pages are consecutive batches of a table's log, and each has
 * one range of hashes. The page count is a power of two, so a page's range lies within one page of any smaller run.
 */
final class IndexRun {
    private static final int MIN_ENTRIES_PER_PAGE = 256;

    /** About 1% of the absent hashes pass the filter. */
    private static final int ENTRIES_PER_FILTER_WORD = 5;

    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final PagedHashTable table;
    private final int firstBatchIndex;
    private final long entryCount;
    private final int pageCount;

    /** It is not stored. In a restored run it is built from the pages, once the lookups have cost as much as that scan. */
    private @Nullable BloomFilter filter;

    private long pageReadCount;

    private IndexRun(PagedHashTable table, int firstBatchIndex, long entryCount) {
        this.table = table;
        this.firstBatchIndex = firstBatchIndex;
        this.entryCount = entryCount;
        pageCount = Integer.highestOneBit((int) Math.max(1, entryCount / MIN_ENTRIES_PER_PAGE));
    }

    /** Appends a run of {@code sortedEntries} and the entries of {@code sources} to {@code table}, and deletes the sources. */
    static IndexRun mergeEntries(PagedHashTable table, long[] sortedEntries, List<IndexRun> sources) {
        long sourceEntryCount = sources.stream().mapToLong(IndexRun::entryCount).sum();
        IndexRun run = new IndexRun(table, table.logBatchCount(), sortedEntries.length + sourceEntryCount);
        run.writePages(sortedEntries, sources);
        return run;
    }

    static IndexRun readLocation(PagedHashTable table, ByteReader in) {
        return new IndexRun(table, in.readSize(), in.readUnsigned());
    }

    void writeLocation(ByteWriter out) {
        out.writeUnsigned(firstBatchIndex);
        out.writeUnsigned(entryCount);
    }

    long entryCount() {
        return entryCount;
    }

    long estimateFilterBytes() {
        return filter == null ? 0 : filter.estimateHeapBytes();
    }

    void halveFilter() {
        if (filter != null) {
            filter.halveSize();
        }
    }

    /** Returns true if {@code matcher} accepts an entry that has {@code hash}. */
    boolean hasMatch(int hash, LongPredicate matcher) {
        return (filter == null || filter.mayContainHash(toFilterHash(hash))) && hasMatchInPage(hash, matcher);
    }

    /** Loads the filter's words for the hashes into the CPU cache, and returns their sum. */
    long prefetchHashes(int[] hashes, int hashCount) {
        long sum = 0;
        for (int index = 0; filter != null && index < hashCount; index++) {
            sum += filter.readWord(toFilterHash(hashes[index]));
        }
        return sum;
    }

    private boolean hasMatchInPage(int hash, LongPredicate matcher) {
        if (filter == null && ++pageReadCount > pageCount) {
            filter = createFilter();
            for (int pageIndex = 0; pageIndex < pageCount; pageIndex++) {
                addToFilter(readPage(pageIndex), filter);
            }
        }
        for (long entry : readPage(IndexEntry.toRangeIndex(hash, pageCount))) {
            if (IndexEntry.getHash(entry) == hash && matcher.test(entry)) {
                return true;
            }
        }
        return false;
    }

    private void writePages(long[] sortedEntries, List<IndexRun> sources) {
        filter = createFilter();
        long[][] sourcePages = new long[sources.size()][];
        int nextIndex = 0;
        for (int pageIndex = 0; pageIndex < pageCount; pageIndex++) {
            LongStream.Builder page = LongStream.builder();
            while (nextIndex < sortedEntries.length && toPageIndex(sortedEntries[nextIndex]) == pageIndex) {
                page.accept(sortedEntries[nextIndex++]);
            }
            for (int sourceIndex = 0; sourceIndex < sourcePages.length; sourceIndex++) {
                IndexRun source = sources.get(sourceIndex);
                int pagesPerSourcePage = pageCount / source.pageCount;
                if (pageIndex % pagesPerSourcePage == 0) {
                    sourcePages[sourceIndex] = source.removePage(pageIndex / pagesPerSourcePage);
                }
                for (long entry : sourcePages[sourceIndex]) {
                    if (toPageIndex(entry) == pageIndex) {
                        page.accept(entry);
                    }
                }
            }
            long[] entries = page.build().toArray();
            appendPage(entries);
            addToFilter(entries, filter);
        }
    }

    private int toPageIndex(long entry) {
        return IndexEntry.toRangeIndex(IndexEntry.getHash(entry), pageCount);
    }

    private void appendPage(long[] entries) {
        ByteBuffer page = ByteBuffer.allocate(entries.length * Long.BYTES);
        page.asLongBuffer().put(entries);
        table.appendToLog(ByteReader.of(page.array()));
    }

    private long[] readPage(int pageIndex) {
        byte[] page = table.readLogBatch(firstBatchIndex + pageIndex);
        long[] entries = new long[page.length / Long.BYTES];
        ByteBuffer.wrap(page).asLongBuffer().get(entries);
        return entries;
    }

    /** An empty batch remains, so that the later batches keep their indexes. */
    private long[] removePage(int pageIndex) {
        long[] entries = readPage(pageIndex);
        table.replaceLogBatch(firstBatchIndex + pageIndex, new byte[0]);
        return entries;
    }

    private BloomFilter createFilter() {
        return new BloomFilter((int) Math.ceilDiv(entryCount, ENTRIES_PER_FILTER_WORD));
    }

    private static void addToFilter(long[] entries, BloomFilter filter) {
        for (long entry : entries) {
            filter.addHash(toFilterHash(IndexEntry.getHash(entry)));
        }
    }

    /** The upper bits keep the order of the hashes, so that a page's entries are in adjacent words of the filter. */
    private static long toFilterHash(int hash) {
        return (long) hash << (Long.SIZE - IndexEntry.HASH_BITS) | (hash * GOLDEN_RATIO) >>> 40;
    }
}
