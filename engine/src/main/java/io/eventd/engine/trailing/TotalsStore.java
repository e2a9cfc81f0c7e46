package io.eventd.engine.trailing;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.state.ChunkPageStore;
import io.eventd.engine.state.ChunkStore;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.WriteBackHashTable;
import org.jspecify.annotations.Nullable;

/** One entry for each group that has events: the digest of its published result, and its totals for each horizon. */
final class TotalsStore {
    private static final Slice ONLY_SLICE = Slice.of(0);

    private final SliceTableRegistry tables;
    private final long maxCacheBytesPerKeyGroup;
    private final @Nullable WriteBackHashTable[] openTables = new WriteBackHashTable[KEY_GROUP_COUNT];
    private final ChunkStore multisetPages;
    private final PagedMultiset multiset;
    private final ByteReader noTotals = new ByteReader();

    /** Receives each group when it has its new totals. */
    interface UpdateListener {
        UpdateListener NONE = (groupIndex, publishedDigest) -> publishedDigest;

        /** Returns the new digest. See {@link ChangedResultWriter}. */
        long onGroupUpdated(int groupIndex, long publishedDigest);
    }

    TotalsStore(MetricContext context, StageState stageState, long maxCacheBytes) {
        tables = context.getTableRegistry(stageState, TableKind.TRAILING_TOTALS);
        maxCacheBytesPerKeyGroup = maxCacheBytes / KEY_GROUP_COUNT;
        multisetPages = new ChunkStore(context.getTableRegistry(stageState, TableKind.COUNTED_VALUES), ONLY_SLICE);
        multiset = new PagedMultiset(new ChunkPageStore(multisetPages));
    }

    /** Adds the changes in {@code groups} to the stored totals. Afterwards {@code groups} holds the new totals. */
    void applyChanges(int keyGroup, TrailingGroupTable groups, UpdateListener listener) {
        multisetPages.openKeyGroup(keyGroup);
        openTable(keyGroup).updateEntries(groups.keys(), (groupIndex, oldValue, newValue) -> {
            long oldDigest = oldValue == null ? ChangedResultWriter.UNPUBLISHED : oldValue.readUnsigned();
            groups.mergeTotals(groupIndex, oldValue == null ? noTotals : oldValue);
            groups.applyCountedChanges(groupIndex, multiset);
            long digest = listener.onGroupUpdated(groupIndex, oldDigest);
            newValue.writeUnsigned(digest);
            groups.writeTotals(groupIndex, newValue);
            return groups.getEventCount(groupIndex) > 0 || digest != ChangedResultWriter.UNPUBLISHED;
        });
        multisetPages.closeKeyGroup();
    }

    /** Adds every stored group to {@code groups}, without its totals. */
    void addAllKeys(int keyGroup, TrailingGroupTable groups) {
        openTable(keyGroup).scanEntries((groupKey, value) -> groups.findOrAddGroup(groupKey));
    }

    /** Replaces the contents of {@code groups} with every stored group. */
    void loadAllGroups(int keyGroup, TrailingGroupTable groups) {
        groups.clear();
        openTable(keyGroup).scanEntries((groupKey, value) -> {
            value.readUnsigned();
            groups.mergeTotals(groups.findOrAddGroup(groupKey), value);
        });
    }

    void dropKeyGroup(int keyGroup) {
        openTables[keyGroup] = null;
        tables.dropTable(keyGroup, ONLY_SLICE);
    }

    private WriteBackHashTable openTable(int keyGroup) {
        WriteBackHashTable table = openTables[keyGroup];
        if (table == null) {
            table = new WriteBackHashTable(tables.openTable(keyGroup, ONLY_SLICE), maxCacheBytesPerKeyGroup);
            openTables[keyGroup] = table;
        }
        return table;
    }
}
