package io.eventd.core.repair;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** Finds the latest repair of an event among a prefix of the repairs topic. Immutable. */
public final class RepairIndex {
    public static final RepairIndex EMPTY = new RepairIndex(Map.of());

    private record RecordPosition(String topic, int partition, long offset) {}

    private final NavigableMap<Long, Repair> repairsByTopicOffset;

    /** The repairs of each record, by event index and then by offset in the repairs topic. */
    private final Map<RecordPosition, Map<Integer, NavigableMap<Long, Repair>>> repairsByRecord = new HashMap<>();

    /** Rules out most input records without an allocation. */
    private final long[] sortedInputOffsets;

    /** @param repairsByTopicOffset the repairs by their offset in the repairs topic */
    public RepairIndex(Map<Long, Repair> repairsByTopicOffset) {
        this.repairsByTopicOffset = new TreeMap<>(repairsByTopicOffset);
        repairsByTopicOffset.forEach((topicOffset, repair) -> repairsByRecord
                .computeIfAbsent(
                        new RecordPosition(repair.topic(), repair.partition(), repair.offset()),
                        position -> new HashMap<>())
                .computeIfAbsent(repair.eventIndex(), eventIndex -> new TreeMap<>())
                .put(topicOffset, repair));
        sortedInputOffsets = repairsByRecord.keySet().stream()
                .mapToLong(RecordPosition::offset)
                .sorted()
                .toArray();
    }

    public boolean isEmpty() {
        return repairsByTopicOffset.isEmpty();
    }

    /** Returns the repairs that precede {@code endOffset} in the repairs topic. */
    public RepairIndex before(long endOffset) {
        return new RepairIndex(repairsByTopicOffset.headMap(endOffset));
    }

    /** Returns a copy with {@code repairs} after the last of these, as if they had been written. */
    public RepairIndex append(List<Repair> repairs) {
        NavigableMap<Long, Repair> extended = new TreeMap<>(repairsByTopicOffset);
        repairs.forEach(repair -> extended.put(extended.isEmpty() ? 0 : extended.lastKey() + 1, repair));
        return new RepairIndex(extended);
    }

    /** Returns true if any event of this input record has a repair. */
    public boolean hasRecord(String topic, int partition, long offset) {
        return Arrays.binarySearch(sortedInputOffsets, offset) >= 0
                && repairsByRecord.containsKey(new RecordPosition(topic, partition, offset));
    }

    public Optional<Repair> find(String topic, int partition, long offset, int eventIndex) {
        return Optional.ofNullable(
                        findRevisions(topic, partition, offset, eventIndex).lastEntry())
                .map(Map.Entry::getValue);
    }

    /** Returns all repairs of an event, by their offset in the repairs topic. */
    public NavigableMap<Long, Repair> findRevisions(String topic, int partition, long offset, int eventIndex) {
        return Collections.unmodifiableNavigableMap(repairsByRecord
                .getOrDefault(new RecordPosition(topic, partition, offset), Map.of())
                .getOrDefault(eventIndex, Collections.emptyNavigableMap()));
    }
}
