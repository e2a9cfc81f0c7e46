package io.eventd.engine.emit;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.GroupChanges;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Merges new partial aggregates into the groups of a window, and records the previous state of each changed group. */
public final class WindowDelta implements GroupChanges {
    private final AggregateHashTable table;
    private final boolean hasHaving;
    private final AggregateHashTable previousGroup;
    private final ByteReader oldValueView = new ByteReader();
    private final BitSet changedGroups = new BitSet();
    private final BitSet groupsWithPreviousResult = new BitSet();
    private final List<byte[]> replacements = new ArrayList<>();
    private long[] previousEventCounts = {};
    private long[] previousRowCounts = {};

    public WindowDelta(CompiledMetric metric) {
        table = new AggregateHashTable(metric);
        previousGroup = new AggregateHashTable(metric);
        hasHaving = metric.metric().having() != null;
    }

    public void reset() {
        changedGroups.clear();
        groupsWithPreviousResult.clear();
    }

    public void mergePartial(ByteReader groupKey, ByteReader partial) {
        int groupIndex = table.findOrAddGroup(groupKey);
        if (!changedGroups.get(groupIndex)) {
            recordPreviousState(groupIndex);
        }
        table.merge(groupIndex, partial);
    }

    /**
     * Completes a group for which the table has only the new partial aggregates.
     *
     * @param oldValue its stored accumulators, or null for a new group
     */
    public void mergeOldValue(int groupIndex, @Nullable ByteReader oldValue) {
        long addedEventCount = table.getEventCount(groupIndex);
        long addedRowCount = table.getRowCount(groupIndex);
        boolean satisfiedHaving = oldValue != null && satisfiesHaving(table.getGroupKey(groupIndex), oldValue);
        if (oldValue != null) {
            table.merge(groupIndex, oldValue);
        }
        long previousRowCount = table.getRowCount(groupIndex) - addedRowCount;
        recordPreviousState(
                groupIndex,
                satisfiedHaving && previousRowCount > 0,
                table.getEventCount(groupIndex) - addedEventCount,
                previousRowCount);
    }

    private boolean satisfiesHaving(ByteReader groupKey, ByteReader accumulators) {
        if (!hasHaving) {
            return true;
        }
        previousGroup.clear().merge(groupKey, oldValueView.wrap(accumulators));
        return previousGroup.evaluateGroup(0);
    }

    /**
     * Records that a group's stored accumulators were replaced, which may happen several times. The table must have
     * been empty at {@link #reset}, and has the new accumulators after {@link #loadReplacements}.
     *
     * @param oldValue null for a new group
     */
    public void replaceGroup(ByteReader groupKey, @Nullable ByteReader oldValue, byte[] newValue) {
        int groupIndex = table.findOrAddGroup(groupKey);
        if (changedGroups.get(groupIndex)) {
            replacements.set(groupIndex, newValue);
            return;
        }
        if (oldValue != null) {
            table.merge(groupIndex, oldValue);
        }
        recordPreviousState(groupIndex);
        replacements.add(newValue);
    }

    public void loadReplacements() {
        table.clearAccumulators();
        for (int groupIndex = 0; groupIndex < replacements.size(); groupIndex++) {
            table.merge(groupIndex, ByteReader.of(replacements.get(groupIndex)));
        }
        replacements.clear();
    }

    private void recordPreviousState(int groupIndex) {
        long rowCount = table.getRowCount(groupIndex);
        boolean hadResult = hasHaving ? table.evaluateGroup(groupIndex) : rowCount > 0;
        recordPreviousState(groupIndex, hadResult, table.getEventCount(groupIndex), rowCount);
    }

    private void recordPreviousState(int groupIndex, boolean hadResult, long eventCount, long rowCount) {
        changedGroups.set(groupIndex);
        groupsWithPreviousResult.set(groupIndex, hadResult);
        if (groupIndex >= previousEventCounts.length) {
            previousEventCounts = Arrays.copyOf(previousEventCounts, table.size() * 2);
            previousRowCounts = Arrays.copyOf(previousRowCounts, previousEventCounts.length);
        }
        previousEventCounts[groupIndex] = eventCount;
        previousRowCounts[groupIndex] = rowCount;
    }

    @Override
    public AggregateHashTable table() {
        return table;
    }

    @Override
    public void forEachChangedGroup(IntConsumer action) {
        changedGroups.stream().forEach(action);
    }

    public boolean hadPreviousResult(int groupIndex) {
        return groupsWithPreviousResult.get(groupIndex);
    }

    @Override
    public long getAddedEventCount(int groupIndex) {
        return table.getEventCount(groupIndex) - previousEventCounts[groupIndex];
    }

    @Override
    public long getAddedRowCount(int groupIndex) {
        return table.getRowCount(groupIndex) - previousRowCounts[groupIndex];
    }
}
