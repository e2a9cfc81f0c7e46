package io.eventd.engine.state;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A hash table in keyed state, for one slice of one key group. It has two parts. The log accepts batches of entries
 * without reading anything. The pages hold one entry per key, so an update reads and writes only the pages of its keys.
 */
public final class PagedHashTable {
    private static final int PAGE_BYTES = 2048;
    private static final int LOG_KEY_TAG = 0;
    private static final int PAGE_KEY_TAG = 1;

    private final StageState stageState;
    private final int keyGroup;
    private final byte[] tableKey;
    private final Runnable onCreate;
    private boolean exists;
    private int logBatchCount;
    private long logBytes;
    private int pageCount;
    private long pageEntryCount;
    private long pageBytes;

    /** Computes the new value of one key. */
    public interface EntryUpdater {
        /**
         * Writes the value to {@code newValue}.
         *
         * @param keyIndex the index in the dictionary that was passed to {@link PagedHashTable#updateEntries}
         * @param oldValue null if the key has no entry
         * @return false to remove the entry
         */
        boolean updateEntry(int keyIndex, @Nullable ByteReader oldValue, ByteWriter newValue);
    }

    PagedHashTable(StageState stageState, int keyGroup, byte[] tableKey, boolean exists, Runnable onCreate) {
        this.stageState = stageState;
        this.keyGroup = keyGroup;
        this.tableKey = tableKey;
        this.exists = exists;
        this.onCreate = onCreate;
        if (exists) {
            ByteReader header = ByteReader.of(stageState.catalogStore().getRequired(keyGroup, tableKey));
            logBatchCount = header.readSize();
            logBytes = header.readUnsigned();
            pageCount = header.readSize();
            pageEntryCount = header.readUnsigned();
            pageBytes = header.readUnsigned();
        }
    }

    int keyGroup() {
        return keyGroup;
    }

    public long logBytes() {
        return logBytes;
    }

    int pageCount() {
        return pageCount;
    }

    long pageEntryCount() {
        return pageEntryCount;
    }

    public long pageBytes() {
        return pageBytes;
    }

    /** Appends the remaining bytes of {@code batch}, which are in the format of {@link EntryCodec}. */
    public void appendToLog(ByteReader batch) {
        byte[] bytes = batch.copyRemaining();
        stageState.contentStore().put(keyGroup, toStateKey(LOG_KEY_TAG, logBatchCount++), bytes);
        logBytes += bytes.length;
        writeHeader();
    }

    /** Visits the entries of the log and clears it. */
    public void drainLog(EntryCodec.Visitor visitor) {
        if (logBatchCount > 0) {
            scanLog(visitor);
            clearLog();
        }
    }

    /** Appends the batches of the log to that of {@code target}, and clears it. */
    public void moveLogTo(PagedHashTable target) {
        for (int batchIndex = 0; batchIndex < logBatchCount; batchIndex++) {
            target.appendToLog(ByteReader.of(readLogBatch(batchIndex)));
        }
        clearLog();
    }

    /** Visits the entries of the pages, then those of the log. */
    public void scanEntries(EntryCodec.Visitor visitor) {
        scanPages(visitor);
        scanLog(visitor);
    }

    void scanPages(EntryCodec.Visitor visitor) {
        for (int pageIndex = 0; pageIndex < pageCount; pageIndex++) {
            EntryCodec.forEachEntry(readPage(pageIndex), visitor);
        }
    }

    /** Like {@link #scanEntries}, but only for {@code keys}. */
    public void lookUpEntries(BytesDictionary keys, EntryCodec.Visitor visitor) {
        lookUpPageEntries(keys, visitor);
        scanLog(filterByKeys(keys, visitor));
    }

    private static EntryCodec.Visitor filterByKeys(BytesDictionary keys, EntryCodec.Visitor visitor) {
        return (key, value) -> {
            if (keys.indexOf(key) >= 0) {
                visitor.visit(key, value);
            }
        };
    }

    void lookUpPageEntries(BytesDictionary keys, EntryCodec.Visitor visitor) {
        EntryCodec.Visitor filteringVisitor = filterByKeys(keys, visitor);
        BitSet pagesToRead = new BitSet();
        for (int keyIndex = 0, selectedPageCount = 0;
                keyIndex < keys.size() && selectedPageCount < pageCount;
                keyIndex++) {
            int pageIndex = toPageIndex(keys.computeStableHash(keyIndex));
            selectedPageCount += pagesToRead.get(pageIndex) ? 0 : 1;
            pagesToRead.set(pageIndex);
        }
        pagesToRead.stream().forEach(pageIndex -> EntryCodec.forEachEntry(readPage(pageIndex), filteringVisitor));
    }

    /**
     * Calls {@code updater} once for each of {@code keys}, and stores the results in the pages.
     *
     * @param expectedBytes an estimate of the size of the updated entries, which sizes the table
     */
    public void updateEntries(BytesDictionary keys, long expectedBytes, EntryUpdater updater) {
        growPages(Math.min(Math.max(pageBytes, expectedBytes) / PAGE_BYTES, Math.max(pageEntryCount, keys.size())));
        // Each element is a page index in the upper 32 bits and a key index in the lower, so sorting groups by page.
        long[] keysByPage = new long[keys.size()];
        Arrays.setAll(keysByPage, keyIndex -> (long) toPageIndex(keys.computeStableHash(keyIndex)) << 32 | keyIndex);
        Arrays.sort(keysByPage);
        PageEditor editor = new PageEditor(keys, updater);
        for (int index = 0; index < keysByPage.length; ) {
            int pageIndex = (int) (keysByPage[index] >>> 32);
            editor.loadPage(readPage(pageIndex));
            for (; index < keysByPage.length && keysByPage[index] >>> 32 == pageIndex; index++) {
                editor.addIfAbsent((int) keysByPage[index]);
            }
            writePage(pageIndex, editor.editedPage);
            pageBytes += editor.editedPage.size();
        }
        writeHeader();
    }

    /** Removes the entries of the pages whose key and value match {@code filter}, and returns their count. */
    long removeEntries(BiPredicate<ByteReader, ByteReader> filter) {
        long oldEntryCount = pageEntryCount;
        ByteWriter keptEntries = new ByteWriter();
        ByteReader key = new ByteReader();
        ByteReader value = new ByteReader();
        for (int pageIndex = 0; pageIndex < pageCount; pageIndex++) {
            byte[] page = readPage(pageIndex);
            keptEntries.clear();
            for (ByteReader entries = ByteReader.of(page); entries.hasRemaining(); ) {
                int start = entries.position();
                if (filter.test(entries.readBlock(key), entries.readBlock(value))) {
                    pageEntryCount--;
                } else {
                    keptEntries.write(page, start, entries.position() - start);
                }
            }
            if (keptEntries.size() < page.length) {
                pageBytes -= page.length - keptEntries.size();
                writePage(pageIndex, keptEntries);
            }
        }
        if (pageEntryCount < oldEntryCount) {
            writeHeader();
        }
        return oldEntryCount - pageEntryCount;
    }

    public int logBatchCount() {
        return logBatchCount;
    }

    byte[] readLogBatch(int batchIndex) {
        return stageState.contentStore().getRequired(keyGroup, toStateKey(LOG_KEY_TAG, batchIndex));
    }

    /** Does not update {@link #logBytes}. */
    void replaceLogBatch(int batchIndex, byte[] batch) {
        stageState.contentStore().put(keyGroup, toStateKey(LOG_KEY_TAG, batchIndex), batch);
    }

    void drop() {
        removeAll(LOG_KEY_TAG, logBatchCount);
        removeAll(PAGE_KEY_TAG, pageCount);
        stageState.catalogStore().remove(keyGroup, tableKey);
    }

    private void scanLog(EntryCodec.Visitor visitor) {
        for (int batchIndex = 0; batchIndex < logBatchCount; batchIndex++) {
            EntryCodec.forEachEntry(readLogBatch(batchIndex), visitor);
        }
    }

    void clearPages() {
        removeAll(PAGE_KEY_TAG, pageCount);
        pageCount = 0;
        pageEntryCount = 0;
        pageBytes = 0;
        writeHeader();
    }

    void clearLog() {
        removeAll(LOG_KEY_TAG, logBatchCount);
        logBatchCount = 0;
        logBytes = 0;
        writeHeader();
    }

    /** The page count is a power of two, so each old page splits into a disjoint set of new pages. */
    private void growPages(long requestedPageCount) {
        int oldPageCount = pageCount;
        pageCount = Math.max(oldPageCount, Integer.highestOneBit(Math.clamp(requestedPageCount, 1, Integer.MAX_VALUE)));
        if (oldPageCount == 0 || pageCount == oldPageCount) {
            return;
        }
        ByteWriter[] newPages = new ByteWriter[pageCount / oldPageCount];
        Arrays.setAll(newPages, index -> new ByteWriter());
        for (int pageIndex = 0; pageIndex < oldPageCount; pageIndex++) {
            EntryCodec.forEachEntry(readPage(pageIndex), (key, value) -> {
                ByteWriter newPage =
                        newPages[toPageIndex(ByteHash.of(key.array(), key.position(), key.remaining())) / oldPageCount];
                newPage.writeBlock(key);
                newPage.writeBlock(value);
            });
            for (int index = 0; index < newPages.length; index++) {
                writePage(index * oldPageCount + pageIndex, newPages[index]);
                newPages[index].clear();
            }
        }
    }

    private int toPageIndex(long hash) {
        return (int) hash & (pageCount - 1);
    }

    private byte[] readPage(int pageIndex) {
        byte[] entries = pageEntryCount == 0
                ? null
                : stageState.contentStore().get(keyGroup, toStateKey(PAGE_KEY_TAG, pageIndex));
        return entries == null ? new byte[0] : entries;
    }

    private void writePage(int pageIndex, ByteWriter entries) {
        if (entries.size() == 0) {
            stageState.contentStore().remove(keyGroup, toStateKey(PAGE_KEY_TAG, pageIndex));
        } else {
            stageState.contentStore().put(keyGroup, toStateKey(PAGE_KEY_TAG, pageIndex), entries.toByteArray());
        }
    }

    private void removeAll(int tag, int count) {
        for (int index = 0; index < count; index++) {
            stageState.contentStore().remove(keyGroup, toStateKey(tag, index));
        }
    }

    private byte[] toStateKey(int tag, int index) {
        ByteWriter stateKey = new ByteWriter();
        stateKey.write(tableKey);
        stateKey.write(tag);
        stateKey.writeUnsigned(index);
        return stateKey.toByteArray();
    }

    private void writeHeader() {
        ByteWriter header = new ByteWriter();
        header.writeUnsigned(logBatchCount);
        header.writeUnsigned(logBytes);
        header.writeUnsigned(pageCount);
        header.writeUnsigned(pageEntryCount);
        header.writeUnsigned(pageBytes);
        stageState.catalogStore().put(keyGroup, tableKey, header.toByteArray());
        if (!exists) {
            exists = true;
            onCreate.run();
        }
    }

    /** Rewrites one page at a time with updated entries. */
    private final class PageEditor {
        private final BytesDictionary keys;
        private final EntryUpdater updater;
        private final BitSet updatedKeys = new BitSet();
        private final ByteWriter editedPage = new ByteWriter();
        private final ByteWriter newValue = new ByteWriter();

        PageEditor(BytesDictionary keys, EntryUpdater updater) {
            this.keys = keys;
            this.updater = updater;
        }

        void loadPage(byte[] entries) {
            editedPage.clear();
            pageBytes -= entries.length;
            EntryCodec.forEachEntry(entries, (key, oldValue) -> {
                int keyIndex = keys.indexOf(key);
                if (keyIndex < 0) {
                    editedPage.writeBlock(key);
                    editedPage.writeBlock(oldValue);
                } else {
                    pageEntryCount--;
                    updateEntry(keyIndex, oldValue);
                }
            });
        }

        void addIfAbsent(int keyIndex) {
            if (!updatedKeys.get(keyIndex)) {
                updateEntry(keyIndex, null);
            }
        }

        private void updateEntry(int keyIndex, @Nullable ByteReader oldValue) {
            updatedKeys.set(keyIndex);
            if (updater.updateEntry(keyIndex, oldValue, newValue.clear())) {
                keys.writeBlock(keyIndex, editedPage);
                editedPage.writeBlock(newValue);
                pageEntryCount++;
            }
        }
    }
}
