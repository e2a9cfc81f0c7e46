package io.eventd.audit.operator;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Receives the changes of one key in one partition, in order, and omits those that have no effect. */
final class PartitionChangeFilter {
    private @Nullable ChangeRecord lastWithPosition;
    private @Nullable ChangeRecord lastRowWithRecordKey;

    /** Returns empty for a redelivered change, and for a conditional deletion of a row with another record key. */
    Optional<ChangeRecord> filterChange(ChangeRecord change) {
        if (lastWithPosition != null && change.precedesInDatabase(lastWithPosition)) {
            return Optional.empty();
        }
        ChangeRecord effective = change;
        if (change.recordKeyHash() != 0 && !change.row().deleted()) {
            lastRowWithRecordKey = change;
        } else if (change.recordKeyHash() != 0) {
            if (lastRowWithRecordKey == null || lastRowWithRecordKey.recordKeyHash() != change.recordKeyHash()) {
                return Optional.empty();
            }
            // It deletes only that row, and so precedes every later one.
            effective =
                    change.withLogPosition(lastRowWithRecordKey.logPosition().computeNext());
        }
        if (effective.logPosition().isKnown()) {
            lastWithPosition = effective;
        }
        return Optional.of(effective);
    }
}
