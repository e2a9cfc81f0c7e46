package io.eventd.engine.join;

import static io.eventd.engine.join.JoinState.REJECTED;
import static io.eventd.engine.join.JoinState.RESOLVED;
import static io.eventd.engine.join.JoinState.RIGHT;
import static io.eventd.engine.join.JoinState.WAITING;
import static io.eventd.engine.state.SortedList.NO_BYTES;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowChanges;
import io.eventd.engine.operator.SortedRows;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.PendingRowBuffer;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * Applies a batch to a join's state, one key at a time. The key's right rows are applied together, so a left row is
 * updated once however many of them it can match.
 */
final class KeyJoiner {
    private static final int[] LEFT_LISTS = {WAITING, RESOLVED, REJECTED};

    private final JoinNode node;
    private final JoinState state;
    private final PendingRowBuffer timers;
    private final LeftRow left;
    private final PairMatcher matcher;
    private final MatchStrategy strategy;
    private final RowChanges changes = new RowChanges();
    private final ByteReader payload = new ByteReader();
    private final Row inputRow = new Row();

    KeyJoiner(JoinNode node, OperatorContext context, JoinState state, PendingRowBuffer timers) {
        this.node = node;
        this.state = state;
        this.timers = timers;
        left = new LeftRow(node);
        matcher = new PairMatcher(node, context);
        strategy = node.all()
                ? new AllMatches(node, left, state.getList(RIGHT), changes, matcher, context.output())
                : new EarliestMatch(node, left, state.getList(RIGHT), changes, matcher);
    }

    void processBatch(JoinBatch batch) {
        state.visitKeys(batch, keyIndex -> processKey(batch, keyIndex));
    }

    private void processKey(JoinBatch batch, int keyIndex) {
        DrainedRows entries = batch.entries();
        changes.clear();
        for (int index = entries.firstRow(keyIndex); index >= 0; index = entries.nextRow(index)) {
            if (Phase.RIGHT_ROW.isPhaseOf(entries.time(index))) {
                changes.addChange(readInputRow(entries, index), inputRow);
            }
        }
        changes.applyRetractions(state.getList(RIGHT));
        // In this order, a row that moves to a later list is one that a second update leaves unchanged.
        updateAffectedRows(batch, RESOLVED, batch.previousSortKey());
        updateAffectedRows(batch, WAITING, Long.MAX_VALUE);
        if (!changes.removed().isEmpty()) {
            updateAffectedRows(batch, REJECTED, batch.previousSortKey());
        }
        timeOutWaitingRows(batch);
        for (int index = entries.firstRow(keyIndex); index >= 0; index = entries.nextRow(index)) {
            long sortKey = entries.time(index);
            if (Phase.LEFT_ROW.isPhaseOf(sortKey)) {
                processLeftRow(batch, readInputRow(entries, index));
            } else if (Phase.EVICTION.isPhaseOf(sortKey)) {
                state.evictRightRows(Phase.toDueTime(sortKey) - node.beforeMillis() - node.withinMillis());
            }
        }
        List<Row> added = changes.added();
        for (int index = 0; index < added.size(); index++) {
            storeRightRow(batch, added.get(index));
        }
    }

    /** Points {@link #inputRow} at the entry's row, and returns its weight. */
    private int readInputRow(DrainedRows entries, int index) {
        int weight = (int) entries.viewPayload(index, payload).readSigned();
        inputRow.wrap(payload);
        return weight;
    }

    /** Visits once each row of the list that a changed right row, up to {@code maxSortKey}, can affect. */
    private void updateAffectedRows(JoinBatch batch, int list, long maxSortKey) {
        SortedRows rows = state.getList(list);
        if (rows.list().isEmpty()) {
            return;
        }
        long minUnvisitedTime = Long.MIN_VALUE;
        for (Row changedRow = changes.findFirstChange(Long.MIN_VALUE);
                changedRow != null && Phase.RIGHT_ROW.toSortKey(changedRow.time()) <= maxSortKey;
                changedRow = changes.findFirstChange(changedRow.time() + 1)) {
            long minTime = Math.max(minUnvisitedTime, strategy.findMinAffectedTime(changedRow));
            long maxTime = changedRow.time() + node.beforeMillis();
            for (boolean found = rows.seekCeiling(minTime); found && rows.time() <= maxTime; found = rows.next()) {
                loadLeftRow(rows);
                if (strategy.updateOutput()) {
                    saveLeftRow(batch, list);
                }
            }
            minUnvisitedTime = maxTime + 1;
        }
    }

    private void timeOutWaitingRows(JoinBatch batch) {
        SortedRows rows = state.getList(WAITING);
        for (boolean found = rows.seekCeiling(Long.MIN_VALUE);
                found && batch.covers(Phase.TIMEOUT.toSortKey(rows.time() + node.withinMillis()));
                found = rows.next()) {
            loadLeftRow(rows);
            saveLeftRow(batch, WAITING);
        }
    }

    /** A retraction of an unknown row is ignored, since the row may precede the upgrade that added the join. */
    private void processLeftRow(JoinBatch batch, int weight) {
        if (weight > 0) {
            left.reset(inputRow);
            strategy.addOutput();
            timeOutIfDue(batch);
            insertLeftRow(batch);
        } else if (!retractLeftRow(SortedRows::seekIdenticalRow)) {
            retractLeftRow(SortedRows::seekPosition);
        }
    }

    private boolean retractLeftRow(BiPredicate<SortedRows, Row> seek) {
        for (int list : LEFT_LISTS) {
            SortedRows rows = state.getList(list);
            if (seek.test(rows, inputRow)) {
                loadLeftRow(rows);
                strategy.retractOutput();
                rows.removeRow();
                return true;
            }
        }
        return false;
    }

    private void loadLeftRow(SortedRows rows) {
        left.reset(rows.row());
        left.readAttachment(rows.attachment());
    }

    /** Writes back the row at the cursor of {@code list}. */
    private void saveLeftRow(JoinBatch batch, int list) {
        timeOutIfDue(batch);
        if (strategy.selectList() == list) {
            state.getList(list).replaceAttachment(left.encodeAttachment());
        } else {
            state.getList(list).removeRow();
            insertLeftRow(batch);
        }
    }

    private void timeOutIfDue(JoinBatch batch) {
        if (!left.timedOut && batch.covers(Phase.TIMEOUT.toSortKey(left.rangeEnd))) {
            left.timedOut = true;
            matcher.emitIfUnmatched(1, left);
        }
    }

    private void insertLeftRow(JoinBatch batch) {
        int list = strategy.selectList();
        if (list == WAITING) {
            state.getList(WAITING).insert(left.row, left.encodeAttachment());
            timers.add(batch.keyGroup(), state.currentKey(), Phase.TIMEOUT.toSortKey(left.rangeEnd), NO_BYTES);
        } else {
            state.retireRow(list, left.row, left.encodeAttachment());
        }
    }

    /**
     * The row stays indexed while a left row that is not late can match it. With {@code all} it stays until those rows
     * time out, because one that exceeds the limit retracts its matches.
     */
    private void storeRightRow(JoinBatch batch, Row row) {
        long maxLeftTime = row.time() + node.beforeMillis();
        long evictionSortKey = Phase.EVICTION.toSortKey(maxLeftTime + node.withinMillis());
        if (batch.covers(evictionSortKey) || (!node.all() && maxLeftTime <= batch.leftWatermark())) {
            state.retireRow(RIGHT, row, NO_BYTES);
        } else {
            state.getList(RIGHT).insert(row, NO_BYTES);
            timers.add(batch.keyGroup(), state.currentKey(), evictionSortKey, NO_BYTES);
        }
    }
}
