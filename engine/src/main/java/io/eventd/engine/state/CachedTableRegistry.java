package io.eventd.engine.state;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.engine.state.TableCachePool.OpenTable;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Accesses tables of a {@link SliceTableRegistry} as {@link WriteBackHashTable}s, which it opens on use. Each use may
 * spill or close any table of the {@link TableCachePool}, so a callback must not use one, unless a method allows it.
 */
public final class CachedTableRegistry {
    private static final Comparator<TableId> ORDER =
            Comparator.comparing(TableId::slice).thenComparingInt(TableId::keyGroup);

    private final SliceTableRegistry tables;
    private final TableCachePool pool;
    private final NavigableMap<TableId, OpenTable> openTables = new TreeMap<>(ORDER);

    private record TableId(int keyGroup, Slice slice) {}

    /** A table that has been used here must also be dropped here. */
    public CachedTableRegistry(SliceTableRegistry tables, TableCachePool pool) {
        this.tables = tables;
        this.pool = pool;
    }

    public boolean containsTable(int keyGroup, Slice slice) {
        return tables.containsTable(keyGroup, slice);
    }

    /** Includes the overwritten entries of the log, and is 0 if the table is empty. */
    public long getStoredBytes(int keyGroup, Slice slice) {
        PagedHashTable table = tables.openTable(keyGroup, slice);
        return table.pageBytes() + table.logBytes();
    }

    /** See {@link WriteBackHashTable#updateEntries}. */
    public void updateEntries(int keyGroup, Slice slice, BytesDictionary keys, PagedHashTable.EntryUpdater updater) {
        OpenTable open = openTable(keyGroup, slice);
        open.table.updateEntries(keys, updater);
        open.recordUse();
    }

    public void scanEntries(int keyGroup, Slice slice, EntryCodec.Visitor visitor) {
        OpenTable open = openTable(keyGroup, slice);
        open.table.scanEntries(visitor);
        open.recordUse();
    }

    /** Visits the entries and drops the table. {@code visitor} may use the pool's other tables. */
    public void drainTable(int keyGroup, Slice slice, EntryCodec.Visitor visitor) {
        OpenTable open = openTable(keyGroup, slice);
        open.release();
        open.table.scanEntries(visitor);
        tables.dropTable(keyGroup, slice);
    }

    public void dropTable(int keyGroup, Slice slice) {
        OpenTable open = openTables.get(new TableId(keyGroup, slice));
        if (open != null) {
            open.release();
        }
        tables.dropTable(keyGroup, slice);
    }

    /** Drops the tables whose slices end before {@code windowIndex}. */
    public void dropTablesBefore(long windowIndex) {
        TableId firstRetainedId = new TableId(0, new Slice(Long.MIN_VALUE, windowIndex));
        List.copyOf(openTables.headMap(firstRetainedId).values()).forEach(OpenTable::release);
        tables.dropTablesBefore(windowIndex);
    }

    private OpenTable openTable(int keyGroup, Slice slice) {
        return openTables.computeIfAbsent(
                new TableId(keyGroup, slice),
                id -> pool.new OpenTable(tables.openTable(keyGroup, slice), () -> openTables.remove(id)));
    }
}
