package io.eventd.engine.join;

import io.eventd.core.plan.JoinNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.RowChanges;
import io.eventd.engine.operator.SortedRows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Joins a left row with its first match in position order. */
final class EarliestMatch implements MatchStrategy {
    private final JoinNode node;
    private final LeftRow left;
    private final SortedRows indexedRows;
    private final RowChanges changes;
    private final PairMatcher matcher;

    EarliestMatch(JoinNode node, LeftRow left, SortedRows indexedRows, RowChanges changes, PairMatcher matcher) {
        this.node = node;
        this.left = left;
        this.indexedRows = indexedRows;
        this.changes = changes;
        this.matcher = matcher;
    }

    @Override
    public void addOutput() {
        left.setEarliestMatch(findEarlierAddedMatch(findIndexedMatch()));
        emitOutput(1);
    }

    @Override
    public void retractOutput() {
        emitOutput(-1);
    }

    @Override
    public boolean updateOutput() {
        Row oldMatch = left.getEarliestMatch();
        Row newMatch =
                findEarlierAddedMatch(oldMatch != null && changes.isRemoved(oldMatch) ? findIndexedMatch() : oldMatch);
        if (oldMatch == null ? newMatch == null : newMatch != null && SortedRows.compareRows(oldMatch, newMatch) == 0) {
            return false;
        }
        emitOutput(-1);
        left.setEarliestMatch(newMatch);
        emitOutput(1);
        return true;
    }

    @Override
    public int selectList() {
        return left.matchCount > 0 || left.timedOut ? JoinState.RESOLVED : JoinState.WAITING;
    }

    /** Without a residual condition, a left row whose range contains the preceding right row keeps its match. */
    @Override
    public long findMinAffectedTime(Row changedRow) {
        long minTime = changedRow.time() - node.withinMillis();
        return matcher.matchesEveryPair() && indexedRows.seekPredecessor(changedRow)
                ? Math.max(minTime, indexedRows.time() + node.beforeMillis() + 1)
                : minTime;
    }

    private @Nullable Row findIndexedMatch() {
        for (boolean found = indexedRows.seekCeiling(left.rangeStart);
                found && indexedRows.time() <= left.rangeEnd;
                found = indexedRows.next()) {
            Row candidate = indexedRows.row();
            if (matcher.matches(left.row, candidate)) {
                return candidate;
            }
        }
        return null;
    }

    /** Returns {@code knownMatch} unless an added row matches and precedes it. */
    private @Nullable Row findEarlierAddedMatch(@Nullable Row knownMatch) {
        List<Row> added = changes.added();
        for (int index = RowChanges.findCeilingIndex(added, left.rangeStart); index < added.size(); index++) {
            Row candidate = added.get(index);
            if (candidate.time() > left.rangeEnd || (knownMatch != null && Row.compare(candidate, knownMatch) >= 0)) {
                break;
            }
            if (matcher.matches(left.row, candidate)) {
                return candidate;
            }
        }
        return knownMatch;
    }

    private void emitOutput(int weight) {
        Row match = left.getEarliestMatch();
        if (match == null) {
            matcher.emitIfUnmatched(weight, left);
        } else {
            matcher.emitMatch(weight, left.row, match);
        }
    }
}
