package io.eventd.engine.window;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.engine.state.CachedTableRegistry;
import io.eventd.engine.state.EntryCodec;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;

/** One slice of one key group: a log of partial aggregates, and one entry for each group, into which they are merged. */
sealed interface Pane {
    /** The table whose log has the partial aggregates. */
    PagedHashTable logTable();

    long getEntryBytes();

    /** See {@link PagedHashTable#updateEntries}. */
    void updateEntries(BytesDictionary groupKeys, long expectedBytes, PagedHashTable.EntryUpdater updater);

    /** Visits the entries, and then the partial aggregates of the log. */
    void scanEntries(EntryCodec.Visitor visitor);

    /** The entries are in the pages of the table that has the log. */
    record Paged(PagedHashTable logTable) implements Pane {
        @Override
        public long getEntryBytes() {
            return logTable.pageBytes();
        }

        @Override
        public void updateEntries(BytesDictionary groupKeys, long expectedBytes, PagedHashTable.EntryUpdater updater) {
            logTable.updateEntries(groupKeys, expectedBytes, updater);
        }

        @Override
        public void scanEntries(EntryCodec.Visitor visitor) {
            logTable.scanEntries(visitor);
        }
    }

    /** The entries are in a table with a write-back cache, and {@code logTable} has no pages. */
    record Cached(PagedHashTable logTable, CachedTableRegistry entryTables, int keyGroup, Slice slice) implements Pane {
        @Override
        public long getEntryBytes() {
            return entryTables.getStoredBytes(keyGroup, slice);
        }

        @Override
        public void updateEntries(BytesDictionary groupKeys, long expectedBytes, PagedHashTable.EntryUpdater updater) {
            entryTables.updateEntries(keyGroup, slice, groupKeys, updater);
        }

        @Override
        public void scanEntries(EntryCodec.Visitor visitor) {
            entryTables.scanEntries(keyGroup, slice, visitor);
            logTable.scanEntries(visitor);
        }
    }
}
