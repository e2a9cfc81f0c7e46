package io.eventd.cli.repair;

import io.eventd.core.repair.Repair;
import io.eventd.core.repair.RepairIndex;
import io.eventd.core.result.DeadLetter;
import java.util.Comparator;
import java.util.NavigableMap;

/** Identifies an input event. Positions sort in the order of each partition's log. */
public record EventPosition(String topic, int partition, long offset, int eventIndex)
        implements Comparable<EventPosition> {
    private static final Comparator<EventPosition> ORDER = Comparator.comparing(EventPosition::topic)
            .thenComparingInt(EventPosition::partition)
            .thenComparingLong(EventPosition::offset)
            .thenComparingInt(EventPosition::eventIndex);

    public static EventPosition of(DeadLetter deadLetter) {
        return new EventPosition(
                deadLetter.topic(), deadLetter.partition(), deadLetter.offset(), deadLetter.eventIndex());
    }

    /** Returns this event's repairs, by their offset in the repairs topic. */
    NavigableMap<Long, Repair> findRevisions(RepairIndex repairs) {
        return repairs.findRevisions(topic, partition, offset, eventIndex);
    }

    @Override
    public int compareTo(EventPosition other) {
        return ORDER.compare(this, other);
    }

    @Override
    public String toString() {
        return topic + "/" + partition + " offset " + offset + (eventIndex == 0 ? "" : " event " + eventIndex);
    }
}
