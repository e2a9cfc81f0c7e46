package io.eventd.engine.state;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;
import static io.eventd.engine.state.EntryCache.NO_ENTRY;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.BitSet;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;

/**
 * A {@link PagedHashTable} whose updates go to its log and to a bounded cache on the heap. Updating the pages directly
 * would rewrite one for each key, once there are more pages than keys in a batch.
 *
 * <p>The cache has the last value of each key in the log, so the log is compacted from it, and read only by a restore.
 * Entries spill to the pages only when the cache is full. Values must not be empty, which marks a removal.
 */
public final class WriteBackHashTable {
    private static final int MAX_BATCH_BYTES = 256 << 10;

    /** What a batch costs a restore besides its size. */
    private static final int BATCH_OVERHEAD_BYTES = 512;

    private static final int MIN_COMPACTED_LOG_BYTES = 16 << 10;
    private static final int MIN_LOG_BYTES_PER_LIVE_BYTE = 3;

    /** Pages of up to this fraction of the cache's limit return to the cache. */
    private static final int RELOAD_DIVISOR = 8;

    /** The number of different cache limits among the key groups. */
    private static final int LIMIT_COUNT = 15;

    /** The filter may take this fraction of the cache's limit. */
    private static final int FILTER_DIVISOR = 4;

    private final PagedHashTable table;
    private final PageKeyFilter pageKeys;

    /**
     * Between half and all of the given limit, so that the key groups do not all spill at the same barrier. The caches
     * are then not all full at once, which leaves room for their unused capacity.
     */
    private final long maxCacheBytes;

    /** It differs between key groups, so that they do not all compact at the same barrier. */
    private final double maxLogBytesPerLiveByte;

    private final EntryCache cache = new EntryCache();
    private final ByteReader keyView = new ByteReader();
    private final ByteReader valueView = new ByteReader();

    /** No other handle of {@code table} may be used afterwards. */
    public WriteBackHashTable(PagedHashTable table, long maxCacheBytes) {
        this(table, maxCacheBytes, () -> Long.MAX_VALUE);
    }

    /** @param maxFilterBytes a further limit, which is read whenever the filter is built */
    WriteBackHashTable(PagedHashTable table, long maxCacheBytes, LongSupplier maxFilterBytes) {
        this.table = table;
        this.maxCacheBytes = maxCacheBytes - maxCacheBytes / (2 * LIMIT_COUNT) * (table.keyGroup() % LIMIT_COUNT);
        pageKeys = new PageKeyFilter(table, () -> Math.min(maxCacheBytes / FILTER_DIVISOR, maxFilterBytes.getAsLong()));
        maxLogBytesPerLiveByte = MIN_LOG_BYTES_PER_LIVE_BYTE + (double) table.keyGroup() / KEY_GROUP_COUNT;
        replayLog();
    }

    /** Returns a number between half of the entry count and the number of keys that have been stored. */
    public long estimateEntryCount() {
        return Math.max(table.pageEntryCount(), cache.entryCount());
    }

    /** Calls {@code updater} once for each of {@code keys}, in no particular order, and stores the changes. */
    public void updateEntries(BytesDictionary keys, PagedHashTable.EntryUpdater updater) {
        Update update = new Update(keys, updater);
        update.updateKeys();
        if (isCacheFull() || hasMostlyRemovals()) {
            spillCache();
            reloadSmallPages();
        } else if (needsLogCompaction()) {
            rewriteLog();
        } else if (update.logBatch.size() > 0) {
            table.appendToLog(valueView.wrap(update.logBatch));
        }
        releaseViews();
    }

    /** The views would keep a spilled cache or an update's buffers reachable. */
    private void releaseViews() {
        keyView.wrap(SortedList.NO_BYTES);
        valueView.wrap(SortedList.NO_BYTES);
    }

    /** Visits those of {@code keys} that have an entry. */
    public void lookUpEntries(BytesDictionary keys, EntryCodec.Visitor visitor) {
        BytesDictionary uncachedKeys = new BytesDictionary();
        int[] hashes = cache.prefetchKeys(keys);
        for (int keyIndex = 0; keyIndex < hashes.length; keyIndex++) {
            int slot = cache.findSlot(keys.viewKey(keyIndex, keyView), hashes[keyIndex]);
            if (slot == NO_ENTRY && pageKeys.mayContainKey(keyView)) {
                uncachedKeys.add(keyView);
            } else if (slot != NO_ENTRY && cache.viewValue(slot, valueView).hasRemaining()) {
                visitor.visit(keyView, valueView);
            }
        }
        pageKeys.lookUpEntries(uncachedKeys, visitor);
    }

    public void scanEntries(EntryCodec.Visitor visitor) {
        table.scanPages((key, value) -> {
            if (cache.findSlot(key, cache.computeHash(key)) == NO_ENTRY) {
                visitor.visit(key, value);
            }
        });
        cache.forEachEntry((key, value) -> {
            if (value.hasRemaining()) {
                visitor.visit(key, value);
            }
        });
    }

    /** See {@link PagedHashTable#removeEntries}. */
    public long removeEntries(BiPredicate<ByteReader, ByteReader> filter) {
        spillCache();
        long removedCount = table.removeEntries(filter);
        reloadSmallPages();
        return removedCount;
    }

    /** Returns the heap that {@link #spillCache} would free. */
    long estimateCacheBytes() {
        return cache.estimateHeapBytes();
    }

    long estimateHeapBytes() {
        return cache.estimateHeapBytes() + pageKeys.estimateHeapBytes();
    }

    private boolean isCacheFull() {
        return estimateHeapBytes() > maxCacheBytes;
    }

    private boolean hasPages() {
        return table.pageEntryCount() > 0;
    }

    /** Applying the removals then costs about as much as making them did, and frees the entries that they hide. */
    private boolean hasMostlyRemovals() {
        return hasPages() && cache.emptyValueCount() >= Math.max(table.pageEntryCount(), cache.entryCount() / 2);
    }

    /** The log may have been written with a larger cache. */
    private void replayLog() {
        boolean fitsInCache = true;
        for (int batchIndex = 0; batchIndex < table.logBatchCount(); batchIndex++) {
            EntryCodec.forEachEntry(table.readLogBatch(batchIndex), this::cacheEntry);
            if (isCacheFull()) {
                moveCacheToPages();
                fitsInCache = false;
            }
        }
        if (!fitsInCache) {
            spillCache();
        }
    }

    private void cacheEntry(ByteReader key, ByteReader value) {
        int hash = cache.computeHash(key);
        cacheEntry(cache.findSlot(key, hash), key, hash, value);
    }

    /** A removal stays in the cache only if it may have to hide an entry of the pages. */
    private void cacheEntry(int slot, ByteReader key, int hash, ByteReader value) {
        if (value.hasRemaining() || hasPages()) {
            cache.putEntry(slot, key, hash, value);
        } else if (slot != NO_ENTRY) {
            cache.removeEntry(slot);
        }
    }

    private boolean needsLogCompaction() {
        long logBytes = table.logBytes() + (long) BATCH_OVERHEAD_BYTES * table.logBatchCount();
        return logBytes
                > (cache.entryCount() == 0 ? 0 : MIN_COMPACTED_LOG_BYTES) + maxLogBytesPerLiveByte * cache.liveBytes();
    }

    private void rewriteLog() {
        table.clearLog();
        ByteWriter batch = new ByteWriter();
        cache.forEachEntry((key, value) -> {
            if (batch.size() >= MAX_BATCH_BYTES) {
                table.appendToLog(valueView.wrap(batch));
                batch.clear();
            }
            batch.writeBlock(key);
            batch.writeBlock(value);
        });
        if (batch.size() > 0) {
            table.appendToLog(valueView.wrap(batch));
        }
    }

    void spillCache() {
        moveCacheToPages();
        if (table.logBatchCount() > 0) {
            table.clearLog();
        }
    }

    private void moveCacheToPages() {
        if (cache.entryCount() > 0) {
            BytesDictionary keys = new BytesDictionary();
            cache.forEachEntry((key, value) -> keys.add(key));
            table.updateEntries(keys, cache.liveBytes(), (keyIndex, oldValue, newValue) -> {
                keys.viewKey(keyIndex, keyView);
                newValue.write(cache.viewValue(cache.findSlot(keyView, cache.computeHash(keyView)), valueView));
                if (oldValue == null && newValue.size() > 0) {
                    pageKeys.addKey(keyView);
                }
                return newValue.size() > 0;
            });
        }
        cache.clear();
        releaseViews();
    }

    /** Otherwise the entries would stay in the pages for ever after one spike. The cache must be empty. */
    private void reloadSmallPages() {
        if (hasPages()
                && table.pageBytes() + 2 * Long.BYTES * table.pageEntryCount() <= maxCacheBytes / RELOAD_DIVISOR) {
            table.scanPages(this::cacheEntry);
            table.clearPages();
            rewriteLog();
        }
    }

    /** One call of {@link #updateEntries}. */
    private final class Update {
        final ByteWriter logBatch = new ByteWriter();
        private final BytesDictionary keys;
        private final PagedHashTable.EntryUpdater updater;
        private final int[] hashes;
        private final ByteWriter newValue = new ByteWriter();
        private final ByteReader oldValueView = new ByteReader();
        private final ByteReader newValueView = new ByteReader();

        Update(BytesDictionary keys, PagedHashTable.EntryUpdater updater) {
            this.keys = keys;
            this.updater = updater;
            hashes = cache.prefetchKeys(keys);
        }

        void updateKeys() {
            BytesDictionary uncachedKeys = new BytesDictionary();
            BitSet remainingKeys = new BitSet();
            for (int keyIndex = 0; keyIndex < hashes.length; keyIndex++) {
                int slot = cache.findSlot(keys.viewKey(keyIndex, keyView), hashes[keyIndex]);
                if (slot == NO_ENTRY && pageKeys.mayContainKey(keyView)) {
                    uncachedKeys.add(keyView);
                    remainingKeys.set(keyIndex);
                } else {
                    updateKey(
                            keyIndex, slot, slot == NO_ENTRY ? SortedList.NO_BYTES : cache.viewValue(slot, valueView));
                }
            }
            pageKeys.lookUpEntries(uncachedKeys, (key, value) -> {
                int keyIndex = keys.indexOf(key);
                remainingKeys.clear(keyIndex);
                updateKey(keyIndex, NO_ENTRY, value);
            });
            remainingKeys.stream().forEach(keyIndex -> updateKey(keyIndex, NO_ENTRY, SortedList.NO_BYTES));
        }

        /** @param oldValue empty if the key has no entry */
        private void updateKey(int keyIndex, int slot, ByteReader oldValue) {
            ByteReader argument = oldValue.hasRemaining() ? oldValueView.wrap(oldValue) : null;
            if (!updater.updateEntry(keyIndex, argument, newValue.clear())) {
                newValue.clear();
            }
            if (!oldValue.hasSameBytes(newValueView.wrap(newValue))) {
                cacheEntry(slot, keys.viewKey(keyIndex, keyView), hashes[keyIndex], newValueView);
                logBatch.writeBlock(keyView);
                logBatch.writeBlock(newValue);
            }
        }
    }
}
