package io.eventd.engine.state;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.BytesDictionary;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of the keys in the pages of a {@link PagedHashTable}, so that a new key costs no page read. The filter is
 * not stored: it is built from the pages once the lookups of absent keys have cost as much as that scan.
 */
final class PageKeyFilter {
    /** About 2% of the absent keys pass a full filter. */
    private static final int KEYS_PER_WORD = 6;

    /** Keys come from events, so the seed is random to prevent chosen false positives. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final PagedHashTable table;
    private final LongSupplier maxBytes;

    /** Every key passes until the first build. */
    private @Nullable BloomFilter filter;

    private long remainingCapacity;
    private long falsePositiveCount;

    /** @param maxBytes is read at each build */
    PageKeyFilter(PagedHashTable table, LongSupplier maxBytes) {
        this.table = table;
        this.maxBytes = maxBytes;
    }

    long estimateHeapBytes() {
        return filter == null ? 0 : filter.estimateHeapBytes();
    }

    /** Returns false only if the pages have no entry for {@code key}. */
    boolean mayContainKey(ByteReader key) {
        return table.pageEntryCount() > 0 && (filter == null || filter.mayContainHash(computeHash(key)));
    }

    /** Must be called for each key that is added to the pages. */
    void addKey(ByteReader key) {
        if (filter != null && filter.addHash(computeHash(key))) {
            remainingCapacity--;
        }
    }

    /** Visits the entries of the pages for {@code keys}, which have passed the filter. */
    void lookUpEntries(BytesDictionary keys, EntryCodec.Visitor visitor) {
        falsePositiveCount += keys.size();
        table.lookUpPageEntries(keys, (key, value) -> {
            falsePositiveCount--;
            visitor.visit(key, value);
        });
        if (remainingCapacity <= 0 && falsePositiveCount > table.pageCount()) {
            rebuildFilter();
        }
    }

    /** Leaves room for as many keys again, and drops those that have been removed from the pages. */
    private void rebuildFilter() {
        long keyCount = table.pageEntryCount();
        int maxWordCount = Math.clamp(maxBytes.getAsLong() / Long.BYTES, 1, Integer.MAX_VALUE);
        int wordCount = Math.clamp(2 * keyCount / KEYS_PER_WORD, 1, maxWordCount);
        filter = new BloomFilter(wordCount);
        table.scanPages((key, value) -> addKey(key));
        remainingCapacity = Math.min(keyCount, (long) KEYS_PER_WORD * wordCount / 2);
        falsePositiveCount = 0;
    }

    private long computeHash(ByteReader key) {
        return ByteHash.hashWithSeed(seed, key.array(), key.position(), key.remaining());
    }
}
