package io.eventd.audit.operator;

import io.eventd.audit.scope.EventPosition;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Assigns positions that sort the versions of one key in the table's order. It reserves an index before each insert, for the
 * changes of other partitions that precede the insert although their Kafka timestamps are later.
 */
final class VersionPositions {
    private static final int MAX_RESERVATIONS = 1000;

    private record Reservation(ChangeRecord insert, int index) {}

    private final Deque<Reservation> reservations = new ArrayDeque<>();
    private int lastIndex;

    EventPosition assignNextPosition() {
        return new EventPosition(++lastIndex, 0, 0);
    }

    void reserveIndexBefore(ChangeRecord insert) {
        if (reservations.size() == MAX_RESERVATIONS) {
            reservations.removeFirst();
        }
        reservations.add(new Reservation(insert, ++lastIndex));
    }

    /** Returns a position before the first insert that supersedes {@code change}, or else before the last insert. */
    EventPosition findReservedPosition(ChangeRecord change) {
        int index = 0;
        for (Reservation reservation : reservations) {
            index = reservation.index();
            if (change.isSupersededBy(reservation.insert())) {
                break;
            }
        }
        return new EventPosition(
                index, change.logPosition().offset(), change.row().deleted() ? 0 : 1);
    }
}
