package io.eventd.engine.metric;

import io.eventd.core.aggregate.DistinctAccumulators;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.EvaluatedRow;
import io.eventd.core.metric.GroupAccumulators;
import io.eventd.core.multiset.PagedMultiset;
import java.util.Arrays;
import java.util.List;

/**
 * An in-memory hash table from group key ({@code dimensionValue}) to the accumulators of one metric. Groups get dense
 * indexes in insertion order.
 */
public final class AggregateHashTable implements GroupTable {
    private static final int BYTES_PER_VALUE = 24;

    private final CompiledMetric metric;
    private final GroupAccumulators accumulators;
    private final boolean tracksTimeRange;
    private final boolean ungrouped;
    private final BytesDictionary keys = new BytesDictionary();
    private final ByteWriter accumulatorBuffer = new ByteWriter();
    private final ByteReader keyView = new ByteReader();
    private int capacity;

    /** The event time range of each group. Used only for session windows. */
    private long[] minEventTime = {};

    private long[] maxEventTime = {};

    public AggregateHashTable(CompiledMetric metric) {
        this.metric = metric;
        accumulators = metric.createAccumulators();
        tracksTimeRange = metric.metric().window() instanceof WindowSpec.Session;
        ungrouped = metric.metric().by().isEmpty();
    }

    @Override
    public int size() {
        return keys.size();
    }

    public BytesDictionary keys() {
        return keys;
    }

    @Override
    public ByteReader getGroupKey(int groupIndex) {
        return keys.viewKey(groupIndex, keyView);
    }

    /** Returns the index of the group. A new group has no events. */
    public int findOrAddGroup(ByteReader groupKey) {
        return ensureCapacity(keys.add(groupKey));
    }

    public int findOrAddGroup(EvaluatedRow row) {
        return ungrouped && size() == 1 ? 0 : ensureCapacity(keys.add(row.groupKey()));
    }

    public int findOrAddGroup(EvaluatedRow row, int slotHash) {
        return ensureCapacity(keys.add(row.groupKey(), slotHash));
    }

    public void addRow(int groupIndex, EvaluatedRow row) {
        if (tracksTimeRange) {
            extendTimeRange(groupIndex, row.eventTime(), row.eventTime());
        }
        accumulators.add(groupIndex, row);
    }

    /** Merges one serialized partial aggregate into its group. */
    public void merge(ByteReader groupKey, ByteReader partial) {
        merge(findOrAddGroup(groupKey), partial);
    }

    public void merge(int groupIndex, ByteReader partial) {
        long eventCount = partial.readUnsigned();
        if (tracksTimeRange) {
            long minTime = partial.readSigned();
            extendTimeRange(groupIndex, minTime, minTime + partial.readUnsigned());
        }
        accumulators.merge(groupIndex, eventCount, partial);
    }

    public void writeAccumulators(int groupIndex, ByteWriter out) {
        out.writeUnsigned(getEventCount(groupIndex));
        if (tracksTimeRange) {
            out.writeSigned(minEventTime[groupIndex]);
            out.writeUnsigned(maxEventTime[groupIndex] - minEventTime[groupIndex]);
        }
        accumulators.write(groupIndex, out);
    }

    /** Writes the group's key and accumulators as one entry of a shuffle message or a state table. */
    public void writeEntry(int groupIndex, ByteWriter out) {
        keys.writeBlock(groupIndex, out);
        writeAccumulators(groupIndex, accumulatorBuffer.clear());
        out.writeBlock(accumulatorBuffer);
    }

    public byte[] serializeEntries() {
        ByteWriter entries = new ByteWriter();
        for (int groupIndex = 0; groupIndex < size(); groupIndex++) {
            writeEntry(groupIndex, entries);
        }
        return entries.toByteArray();
    }

    @Override
    public boolean evaluateGroup(int groupIndex) {
        return getRowCount(groupIndex) > 0 && metric.computeResult(accumulators, groupIndex, getGroupKey(groupIndex));
    }

    @Override
    public long getEventCount(int groupIndex) {
        return accumulators.getEventCount(groupIndex);
    }

    @Override
    public long getRowCount(int groupIndex) {
        return accumulators.getRowCount(groupIndex);
    }

    /** Returns true if a group can be evaluated only after {@link #applyCountedChanges}. */
    public boolean hasCountedValues() {
        return !accumulators.getCountedValues().isEmpty();
    }

    public void applyCountedChanges(int groupIndex, PagedMultiset multiset) {
        accumulators.getCountedValues().forEach(values -> values.applyChanges(groupIndex, multiset));
    }

    public List<DistinctAccumulators> getDistinctAccumulators() {
        return accumulators.getDistinctAccumulators();
    }

    public long estimateHeapBytes() {
        return keys.estimateHeapBytes()
                + (long) size() * BYTES_PER_VALUE * metric.getAggregateCalls().size()
                + accumulators.getExtraBytes();
    }

    /** Empties all groups, which keep their indexes. */
    public void clearAccumulators() {
        accumulators.clear(size());
    }

    public AggregateHashTable clear() {
        clearAccumulators();
        keys.clear();
        return this;
    }

    /** The event count and the event time range, which a session's serialized accumulators start with. */
    public record SessionRange(long eventCount, long minEventTime, long maxEventTime) {
        public static SessionRange of(byte[] accumulators) {
            ByteReader in = ByteReader.of(accumulators);
            long eventCount = in.readUnsigned();
            long minEventTime = in.readSigned();
            return new SessionRange(eventCount, minEventTime, minEventTime + in.readUnsigned());
        }
    }

    private void extendTimeRange(int groupIndex, long minTime, long maxTime) {
        boolean isEmpty = getEventCount(groupIndex) == 0;
        minEventTime[groupIndex] = isEmpty ? minTime : Math.min(minEventTime[groupIndex], minTime);
        maxEventTime[groupIndex] = isEmpty ? maxTime : Math.max(maxEventTime[groupIndex], maxTime);
    }

    private int ensureCapacity(int groupIndex) {
        if (groupIndex == capacity) {
            capacity = Math.max(4, groupIndex * 2);
            if (tracksTimeRange) {
                minEventTime = Arrays.copyOf(minEventTime, capacity);
                maxEventTime = Arrays.copyOf(maxEventTime, capacity);
            }
            accumulators.ensureCapacity(capacity);
        }
        return groupIndex;
    }
}
