package io.eventd.engine.table;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.TableNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.operator.VersionOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Emits a table's changes: as rows and retractions to its streams and metrics, and as versions to its lookups. */
final class ChangeEmitter {
    private final RowCollector output;
    private final RowDependency dependency;
    private final boolean hasTimeField;
    private final boolean hasLookups;
    private final VersionOrder versionOrder = new VersionOrder();
    private final ByteWriter order = new ByteWriter();
    private final ByteWriter entryOrder = new ByteWriter();
    private final ByteReader orderView = new ByteReader();
    private final ByteReader entryOrderView = new ByteReader();
    private final ByteWriter retimedBytes = new ByteWriter();
    private final Row retimedRow = new Row();

    ChangeEmitter(TableNode node, PipelinePlan plan, RowCollector output) {
        this.output = output;
        dependency = RowDependency.find(plan, node);
        hasTimeField = node.time().field() != null;
        hasLookups = plan.keyedOperators().stream()
                .anyMatch(operator -> operator instanceof LookupNode lookup
                        && lookup.tableNode().equals(node));
    }

    /** @param previous the entry that {@code change} replaces, if there is one */
    void emitChange(ByteReader key, @Nullable TableEntry previous, TableEntry change) {
        change.replacementTime = computeReplacementTime(previous, change);
        boolean hadRow = previous != null && previous.hasRow();
        boolean hasSameRow = previous != null && hadRow && change.hasRow() && change.hasSameData(previous);
        if (previous == null || !hasSameRow || changesDependency(previous, change)) {
            if (previous != null && hadRow) {
                emitRow(-1, previous.row, change.replacementTime);
            }
            if (change.hasRow()) {
                emitRow(1, change.row, change.replacementTime);
            }
        }
        // An equal version still matters, because one between the two may follow, unless it is the same change again.
        if (hasLookups && (previous == null || !hasSameRow || !change.hasSameLogPosition(previous))) {
            emitVersion(key, change, VersionOrder.LATEST);
        }
    }

    /** Emits a change that was read after the one that supersedes it, for the lookups of the time between them. */
    void emitSupersededChange(ByteReader key, TableEntry change, TableEntry current) {
        // A deletion also ends a redelivered row of its partition, for which current may have no later version.
        if (change.isDeletion || getVersionTime(change) != getVersionTime(current)) {
            emitVersion(key, change, VersionOrder.SUPERSEDED);
        }
    }

    /** Emits the effect of {@code truncations}, which are in order, on a change that was read after them. */
    void emitLaterTruncations(ByteReader key, TableEntry change, List<TableEntry> truncations) {
        for (TableEntry truncation : truncations) {
            emitTruncatedVersion(key, change, truncation);
            if (getVersionTime(truncation) >= getVersionTime(change)) {
                return;
            }
        }
    }

    /** Emits the effect of a truncation on an entry that precedes it. */
    void emitRemoval(ByteReader key, TableEntry entry, TableEntry truncation) {
        if (entry.hasRow()) {
            emitRow(-1, entry.row, entry.replacementTime);
        }
        emitTruncatedVersion(key, entry, truncation);
    }

    /** Emits the effect of a truncation on the key of a later entry: it ends the version before it, if there is one. */
    void emitEarlierTruncation(ByteReader key, TableEntry truncation) {
        truncation.writeOrder(VersionOrder.TRUNCATION, order);
        emitDeletion(key, truncation, getVersionTime(truncation));
    }

    /** Returns false if no lookup can see a row that {@code truncation} deletes, so that its key may be forgotten. */
    boolean mayFollowVisibleRows(TableEntry truncation) {
        return hasLookups && getVersionTime(truncation) > MIN_TIME;
    }

    /** Returns true if no lookup may see the row of {@code change}, because {@code later} applies from an earlier time. */
    boolean isHiddenBy(TableEntry change, TableEntry later) {
        return !hasTimeField && !change.isDeletion && getVersionTime(change) >= getVersionTime(later);
    }

    /** The limit keeps a time in the distant future from delaying all later changes of the key. */
    private static long computeReplacementTime(@Nullable TableEntry previous, TableEntry change) {
        long previousTime = previous == null ? MIN_TIME : previous.replacementTime;
        return change.hasRow()
                ? Math.max(
                        previousTime,
                        Math.min(change.row.time(), change.maxTimestamp + Limits.MAX_REPLACEMENT_DELAY_MILLIS))
                : previousTime;
    }

    /** A retraction and the row that replaces it share {@code dueTime}, so a lookup emits both in one checkpoint. */
    private void emitRow(int weight, Row row, long dueTime) {
        // The dependency is RECORD whenever a lookup reads the rows.
        if (dependency == RowDependency.RECORD && dueTime > row.time()) {
            row.writeWithDueTime(dueTime, retimedBytes.clear());
            output.collectRow(weight, retimedRow.wrap(retimedBytes.array(), 0, retimedBytes.size()), null);
        } else {
            output.collectRow(weight, row, null);
        }
    }

    private boolean changesDependency(TableEntry previous, TableEntry change) {
        return switch (dependency) {
            case FIELDS -> false;
            case FIELDS_AND_TIME -> previous.row.time() != change.row.time();
            case RECORD -> true;
        };
    }

    private void emitVersion(ByteReader key, TableEntry change, int kind) {
        change.writeOrder(kind, order);
        output.collectVersion(change.isDeletion ? -1 : 1, key, retimeRow(change.row, getVersionTime(change)), order);
    }

    /** The deletion takes the greater of the two orders, because they only approximate the table's order. */
    private void emitTruncatedVersion(ByteReader key, TableEntry entry, TableEntry truncation) {
        truncation.writeOrder(VersionOrder.TRUNCATION, order);
        entry.writeOrder(VersionOrder.TRUNCATION, entryOrder);
        if (versionOrder.precedes(orderView.wrap(order), entryOrderView.wrap(entryOrder))) {
            order.clear().write(entryOrderView);
        }
        emitDeletion(key, truncation, getVersionTime(truncation));
        // Only time.field can date a row after its deletion. A later Kafka timestamp must not bring it back.
        if (!hasTimeField && getVersionTime(entry) > getVersionTime(truncation)) {
            emitDeletion(key, truncation, getVersionTime(entry));
        }
    }

    private void emitDeletion(ByteReader key, TableEntry truncation, long time) {
        output.collectVersion(-1, key, retimeRow(truncation.row, time), order);
    }

    private long getVersionTime(TableEntry change) {
        return change.isInSnapshot() && !hasTimeField ? MIN_TIME : change.row.time();
    }

    private Row retimeRow(Row row, long time) {
        if (row.time() == time) {
            return row;
        }
        row.writeWithTime(time, retimedBytes.clear());
        return retimedRow.wrap(retimedBytes.array(), 0, retimedBytes.size());
    }
}
