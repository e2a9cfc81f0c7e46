package io.eventd.dashboard.topn;

import io.eventd.core.topn.TopNBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A {@link TopNBuffer} with an index by group, so that a group's entry can be replaced or removed. */
final class GroupRanking {
    private final TopNBuffer<TopNEntry> buffer;
    private final Map<String, TopNEntry> entriesByGroup = new HashMap<>();

    GroupRanking(int capacity) {
        buffer = new TopNBuffer<>(capacity);
    }

    void put(TopNEntry entry) {
        String group = entry.decodeGroup();
        remove(group);
        entriesByGroup.put(group, entry);
        TopNEntry dropped = buffer.offer(entry);
        if (dropped != null) {
            entriesByGroup.remove(dropped.decodeGroup());
        }
    }

    void remove(String group) {
        TopNEntry entry = entriesByGroup.remove(group);
        if (entry != null) {
            buffer.remove(entry);
        }
    }

    boolean hasCompleteTop(int limit) {
        return buffer.hasCompleteTop(limit);
    }

    List<String> getTopGroups(int limit) {
        return buffer.getTop(limit).stream().map(TopNEntry::decodeGroup).toList();
    }
}
