package io.eventd.engine.join;

import static io.eventd.core.Limits.MAX_JOIN_MATCHES;

import io.eventd.core.plan.JoinNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.RowChanges;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.operator.SortedRows;
import java.util.List;
import java.util.function.Consumer;

/**
 * Joins a left row with each of its matches, or with none if they exceed the limit. Matches are counted before they are
 * emitted, and every scan stops above the limit.
 */
final class AllMatches implements MatchStrategy {
    private final JoinNode node;
    private final LeftRow left;
    private final SortedRows indexedRows;
    private final RowChanges changes;
    private final PairMatcher matcher;
    private final RowCollector output;
    private final Consumer<Row> emitMatch;
    private final Consumer<Row> retractMatch;

    AllMatches(
            JoinNode node,
            LeftRow left,
            SortedRows indexedRows,
            RowChanges changes,
            PairMatcher matcher,
            RowCollector output) {
        this.node = node;
        this.left = left;
        this.indexedRows = indexedRows;
        this.changes = changes;
        this.matcher = matcher;
        this.output = output;
        emitMatch = match -> matcher.emitMatch(1, left.row, match);
        retractMatch = match -> matcher.emitMatch(-1, left.row, match);
    }

    @Override
    public void addOutput() {
        left.matchCount =
                visitIndexedMatches(AllMatches::skipMatch) + visitMatches(changes.added(), AllMatches::skipMatch);
        if (exceedsLimit()) {
            rejectOnce();
        } else {
            visitIndexedMatches(emitMatch);
            visitMatches(changes.added(), emitMatch);
            matcher.emitIfUnmatched(1, left);
        }
    }

    @Override
    public void retractOutput() {
        if (!exceedsLimit()) {
            visitIndexedMatches(retractMatch);
            visitMatches(changes.added(), retractMatch);
            matcher.emitIfUnmatched(-1, left);
        }
    }

    @Override
    public boolean updateOutput() {
        if (exceedsLimit()) {
            if (visitMatches(changes.removed(), AllMatches::skipMatch) > 0) {
                addOutput();
            }
            return !exceedsLimit();
        }
        int removedCount = visitMatches(changes.removed(), retractMatch);
        int addedCount = visitMatches(changes.added(), AllMatches::skipMatch);
        if (removedCount == 0 && addedCount == 0) {
            return false;
        }
        matcher.emitIfUnmatched(-1, left);
        left.matchCount += addedCount - removedCount;
        if (exceedsLimit()) {
            visitIndexedMatches(retractMatch);
            rejectOnce();
        } else {
            visitMatches(changes.added(), emitMatch);
            matcher.emitIfUnmatched(1, left);
        }
        return true;
    }

    @Override
    public int selectList() {
        if (exceedsLimit()) {
            return JoinState.REJECTED;
        }
        return left.timedOut ? JoinState.RESOLVED : JoinState.WAITING;
    }

    @Override
    public long findMinAffectedTime(Row changedRow) {
        return changedRow.time() - node.withinMillis();
    }

    private boolean exceedsLimit() {
        return left.matchCount > MAX_JOIN_MATCHES;
    }

    private void rejectOnce() {
        if (!left.wasRejected) {
            left.wasRejected = true;
            String detail = "the join " + node.alias() + " has more than " + MAX_JOIN_MATCHES + " matches for this row";
            output.rejectRow(1, left.row, new RejectedException(RejectionReason.TOO_LARGE, detail));
        }
    }

    /** The action of a scan that only counts. */
    private static void skipMatch(Row match) {}

    /** Returns the number of matches visited. */
    private int visitIndexedMatches(Consumer<Row> action) {
        int count = 0;
        for (boolean found = indexedRows.seekCeiling(left.rangeStart);
                found && indexedRows.time() <= left.rangeEnd && count <= MAX_JOIN_MATCHES;
                found = indexedRows.next()) {
            count += visitCandidate(indexedRows.row(), action);
        }
        return count;
    }

    private int visitMatches(List<Row> rows, Consumer<Row> action) {
        int count = 0;
        for (int index = RowChanges.findCeilingIndex(rows, left.rangeStart);
                index < rows.size() && rows.get(index).time() <= left.rangeEnd && count <= MAX_JOIN_MATCHES;
                index++) {
            count += visitCandidate(rows.get(index), action);
        }
        return count;
    }

    private int visitCandidate(Row candidate, Consumer<Row> action) {
        if (!matcher.matches(left.row, candidate)) {
            return 0;
        }
        action.accept(candidate);
        return 1;
    }
}
