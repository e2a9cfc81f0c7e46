package io.eventd.engine.state;

import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * A named set of {@link PagedHashTable}s, one for each key group and slice. Only the index of existing tables is on the
 * heap.
 */
public final class SliceTableRegistry {
    private final StageState stageState;
    private final String name;
    private final NavigableMap<Slice, BitSet> keyGroupsBySlice = new TreeMap<>();
    private long maxSliceWidth;

    SliceTableRegistry(StageState stageState, String name) {
        this.stageState = stageState;
        this.name = name;
    }

    public boolean containsTable(int keyGroup, Slice slice) {
        BitSet keyGroups = keyGroupsBySlice.get(slice);
        return keyGroups != null && keyGroups.get(keyGroup);
    }

    public boolean isEmpty() {
        return keyGroupsBySlice.isEmpty();
    }

    public boolean containsKeyGroup(int keyGroup) {
        return keyGroupsBySlice.values().stream().anyMatch(keyGroups -> keyGroups.get(keyGroup));
    }

    /**
     * Returns a handle to the table, which is empty if it was never written. At most one handle per table may be in
     * use.
     */
    public PagedHashTable openTable(int keyGroup, Slice slice) {
        ByteWriter stateKey = new ByteWriter();
        stateKey.writeString(name);
        stateKey.writeSigned(slice.firstWindow());
        stateKey.writeSigned(slice.lastWindow());
        return new PagedHashTable(
                stageState,
                keyGroup,
                stateKey.toByteArray(),
                containsTable(keyGroup, slice),
                () -> registerTable(keyGroup, slice));
    }

    /** Returns the key group's slices that belong to any of {@code windows}. */
    public List<Slice> findOverlappingSlices(int keyGroup, Slice windows) {
        List<Slice> slices = new ArrayList<>();
        for (Map.Entry<Slice, BitSet> entry : keyGroupsBySlice
                .tailMap(new Slice(Long.MIN_VALUE, windows.firstWindow()))
                .entrySet()) {
            if (entry.getKey().lastWindow() - maxSliceWidth > windows.lastWindow()) {
                break;
            }
            if (entry.getValue().get(keyGroup) && entry.getKey().overlaps(windows)) {
                slices.add(entry.getKey());
            }
        }
        return slices;
    }

    /** Drops the tables whose slices end before {@code windowIndex}. */
    public void dropTablesBefore(long windowIndex) {
        dropTablesBefore(windowIndex, Long.MAX_VALUE, table -> 0);
    }

    /** Like {@link #dropTablesBefore(long)}, but stops once the dropped tables, oldest first, have cost {@code maxCost}. */
    public void dropTablesBefore(long windowIndex, long maxCost, ToLongFunction<PagedHashTable> costFunction) {
        NavigableMap<Slice, BitSet> expired = keyGroupsBySlice.headMap(new Slice(Long.MIN_VALUE, windowIndex), false);
        for (long cost = 0; cost < maxCost && !expired.isEmpty(); ) {
            Map.Entry<Slice, BitSet> oldest = expired.firstEntry();
            int keyGroup = oldest.getValue().nextSetBit(0);
            PagedHashTable table = openTable(keyGroup, oldest.getKey());
            cost += costFunction.applyAsLong(table);
            table.drop();
            unregisterTable(keyGroup, oldest.getKey(), oldest.getValue());
        }
    }

    public void dropTable(int keyGroup, Slice slice) {
        BitSet keyGroups = keyGroupsBySlice.get(slice);
        if (keyGroups != null && keyGroups.get(keyGroup)) {
            openTable(keyGroup, slice).drop();
            unregisterTable(keyGroup, slice, keyGroups);
        }
    }

    private void unregisterTable(int keyGroup, Slice slice, BitSet keyGroups) {
        keyGroups.clear(keyGroup);
        if (keyGroups.isEmpty()) {
            keyGroupsBySlice.remove(slice);
        }
    }

    void registerTable(int keyGroup, Slice slice) {
        keyGroupsBySlice.computeIfAbsent(slice, newSlice -> new BitSet()).set(keyGroup);
        maxSliceWidth = Math.max(maxSliceWidth, slice.lastWindow() - slice.firstWindow());
    }
}
