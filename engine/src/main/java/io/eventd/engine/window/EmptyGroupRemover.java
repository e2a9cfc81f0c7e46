package io.eventd.engine.window;

import io.eventd.core.bytes.BytesDictionary;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.EventCountOffsets;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SortedList;
import java.util.HashMap;
import java.util.Map;

/**
 * Removes the entries whose rows have all been retracted, and the tables that are left without any. That is a step of its
 * own, because the retraction of a result must first be emitted from the entry.
 */
final class EmptyGroupRemover {
    private final boolean enabled;
    private final PaneTables panes;
    private final EventCountOffsets offsets;
    private final AggregateHashTable storedGroup;
    private final Map<Integer, Map<Slice, BytesDictionary>> candidatesByKeyGroup = new HashMap<>();

    EmptyGroupRemover(MetricContext context, PaneTables panes, EventCountOffsets offsets) {
        this.panes = panes;
        this.offsets = offsets;
        enabled = context.removesEmptyGroups();
        storedGroup = new AggregateHashTable(context.compiled());
    }

    boolean isEnabled() {
        return enabled;
    }

    /** Must be called with each group that is written to the pages of {@code slice}. */
    void recordIfEmpty(int keyGroup, Slice slice, AggregateHashTable groups, int groupIndex) {
        if (enabled && groups.getRowCount(groupIndex) == 0) {
            candidatesByKeyGroup
                    .computeIfAbsent(keyGroup, newKeyGroup -> new HashMap<>())
                    .computeIfAbsent(slice, newSlice -> new BytesDictionary())
                    .add(groups.getGroupKey(groupIndex));
        }
    }

    /** Removes the recorded groups that are still empty. They are not in keyed state, so it must precede the next snapshot. */
    void removeGroups(int keyGroup) {
        Map<Slice, BytesDictionary> candidates = enabled ? candidatesByKeyGroup.remove(keyGroup) : null;
        if (candidates != null) {
            candidates.forEach((slice, groupKeys) -> removeGroups(keyGroup, slice, groupKeys));
        }
    }

    private void removeGroups(int keyGroup, Slice slice, BytesDictionary groupKeys) {
        long[] removedEventCount = {0};
        Pane pane = panes.openPane(keyGroup, slice);
        pane.updateEntries(groupKeys, 0, (keyIndex, oldValue, newValue) -> {
            if (oldValue == null) {
                return false;
            }
            newValue.write(oldValue);
            storedGroup.clear().merge(SortedList.NO_BYTES, oldValue);
            if (storedGroup.getRowCount(0) > 0) {
                return true;
            }
            removedEventCount[0] += storedGroup.getEventCount(0);
            return false;
        });
        offsets.increaseOffset(keyGroup, removedEventCount[0]);
        if (pane.getEntryBytes() == 0 && pane.logTable().logBytes() == 0) {
            panes.dropPane(keyGroup, slice);
        }
    }
}
