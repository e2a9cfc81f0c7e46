package io.eventd.engine.trailing;

import io.eventd.core.aggregate.CountedValueAccumulators;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.metric.GroupAccumulators;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.engine.metric.GroupChanges;
import io.eventd.engine.metric.GroupTable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * The groups of one key group that a barrier updates. A group's accumulators hold only its changes until its stored
 * totals are merged into them. The horizons are nested, so the greatest count is that of the one that starts first.
 */
final class TrailingGroupTable implements GroupTable, GroupChanges {
    private final CompiledMetric metric;
    private final GroupAccumulators[] accumulatorsByHorizon;
    private final List<CountedValueAccumulators> countedValues;
    private final BytesDictionary keys = new BytesDictionary();
    private final ByteReader keyView = new ByteReader();
    private final BitSet groupsWithPreviousCounts = new BitSet();
    private long[] previousEventCounts = {};
    private long[] previousRowCounts = {};

    TrailingGroupTable(CompiledMetric metric) {
        this.metric = metric;
        accumulatorsByHorizon =
                metric.listHorizons().stream().map(metric::createAccumulators).toArray(GroupAccumulators[]::new);
        countedValues = Arrays.stream(accumulatorsByHorizon)
                .flatMap(horizon -> horizon.getCountedValues().stream())
                .toList();
    }

    BytesDictionary keys() {
        return keys;
    }

    GroupAccumulators getAccumulators(int horizonIndex) {
        return accumulatorsByHorizon[horizonIndex];
    }

    int findOrAddGroup(ByteReader groupKey) {
        int groupIndex = keys.add(groupKey);
        if (groupIndex == previousEventCounts.length) {
            int capacity = Math.max(16, groupIndex * 2);
            previousEventCounts = Arrays.copyOf(previousEventCounts, capacity);
            previousRowCounts = Arrays.copyOf(previousRowCounts, capacity);
            for (GroupAccumulators horizon : accumulatorsByHorizon) {
                horizon.ensureCapacity(capacity);
            }
        }
        return groupIndex;
    }

    /** Merges what {@link #writeTotals} wrote, or nothing if {@code totals} is empty. */
    void mergeTotals(int groupIndex, ByteReader totals) {
        long maxEventCount = 0;
        long maxRowCount = 0;
        for (int index = 0; totals.hasRemaining(); index++) {
            long eventCount = totals.readUnsigned();
            if (eventCount > 0) {
                GroupAccumulators horizon = accumulatorsByHorizon[index];
                long retractionCount = horizon.readRetractionCount(totals);
                horizon.merge(groupIndex, eventCount, retractionCount, totals);
                maxEventCount = Math.max(maxEventCount, eventCount);
                maxRowCount = Math.max(maxRowCount, eventCount - 2 * retractionCount);
            }
        }
        if (!groupsWithPreviousCounts.get(groupIndex)) {
            groupsWithPreviousCounts.set(groupIndex);
            previousEventCounts[groupIndex] = maxEventCount;
            previousRowCounts[groupIndex] = maxRowCount;
        }
    }

    void applyCountedChanges(int groupIndex, PagedMultiset multiset) {
        for (int index = 0; index < countedValues.size(); index++) {
            countedValues.get(index).applyChanges(groupIndex, multiset);
        }
    }

    void writeTotals(int groupIndex, ByteWriter out) {
        for (GroupAccumulators horizon : accumulatorsByHorizon) {
            long eventCount = horizon.getEventCount(groupIndex);
            out.writeUnsigned(eventCount);
            if (eventCount > 0) {
                horizon.write(groupIndex, out);
            }
        }
    }

    /** Estimates the heap that the accumulators use beyond a few dozen bytes for each group. */
    long estimateExtraBytes() {
        long bytes = 0;
        for (GroupAccumulators horizon : accumulatorsByHorizon) {
            bytes += horizon.getExtraBytes();
        }
        return bytes;
    }

    /** Empties all groups, which keep their indexes and their previous counts. */
    void clearAccumulators() {
        for (GroupAccumulators horizon : accumulatorsByHorizon) {
            horizon.clear(size());
        }
    }

    void clear() {
        clearAccumulators();
        keys.clear();
        groupsWithPreviousCounts.clear();
    }

    @Override
    public int size() {
        return keys.size();
    }

    @Override
    public ByteReader getGroupKey(int groupIndex) {
        return keys.viewKey(groupIndex, keyView);
    }

    @Override
    public boolean evaluateGroup(int groupIndex) {
        return getRowCount(groupIndex) > 0
                && metric.computeResult(accumulatorsByHorizon, groupIndex, getGroupKey(groupIndex));
    }

    @Override
    public long getEventCount(int groupIndex) {
        long maxCount = 0;
        for (GroupAccumulators horizon : accumulatorsByHorizon) {
            maxCount = Math.max(maxCount, horizon.getEventCount(groupIndex));
        }
        return maxCount;
    }

    @Override
    public long getRowCount(int groupIndex) {
        long maxCount = 0;
        for (GroupAccumulators horizon : accumulatorsByHorizon) {
            maxCount = Math.max(maxCount, horizon.getRowCount(groupIndex));
        }
        return maxCount;
    }

    @Override
    public GroupTable table() {
        return this;
    }

    @Override
    public void forEachChangedGroup(IntConsumer action) {
        IntStream.range(0, size()).forEach(action);
    }

    @Override
    public long getAddedEventCount(int groupIndex) {
        return getEventCount(groupIndex) - previousEventCounts[groupIndex];
    }

    @Override
    public long getAddedRowCount(int groupIndex) {
        return getRowCount(groupIndex) - previousRowCounts[groupIndex];
    }
}
