package io.eventd.engine.metric;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.SortedList;
import io.eventd.engine.state.StageState;

/**
 * What each key group of one metric adds to the {@code events} of all its results: the events of the entries that it has
 * removed. A group that returns therefore has a greater version than it had, although nothing of it is stored.
 */
public final class EventCountOffsets {
    private static final Slice ONLY_SLICE = Slice.of(0);

    private final SliceTableRegistry tables;
    private final long[] offsets = new long[KEY_GROUP_COUNT];

    public EventCountOffsets(MetricContext context, StageState stageState) {
        tables = context.getTableRegistry(stageState, TableKind.EVENT_COUNT_OFFSETS);
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            tables.openTable(keyGroup, ONLY_SLICE)
                    .scanEntries((key, value) -> offsets[keyGroup] = value.readUnsigned());
        }
    }

    public long getOffset(int keyGroup) {
        return offsets[keyGroup];
    }

    /** {@code eventCount} must be even, so that {@code events} exceeds the number of rows by whole retractions. */
    public void increaseOffset(int keyGroup, long eventCount) {
        if (eventCount == 0) {
            return;
        }
        offsets[keyGroup] += eventCount;
        ByteWriter value = new ByteWriter();
        value.writeUnsigned(offsets[keyGroup]);
        ByteWriter entry = new ByteWriter();
        entry.writeBlock(SortedList.NO_BYTES);
        entry.writeBlock(value);
        tables.dropTable(keyGroup, ONLY_SLICE);
        tables.openTable(keyGroup, ONLY_SLICE).appendToLog(new ByteReader().wrap(entry));
    }
}
