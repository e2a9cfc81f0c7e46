package io.eventd.audit.operator;

import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.WatermarkRange;
import io.eventd.audit.sort.PeekingIterator;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.Limits;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.result.RejectedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds to each left row its earliest match, or each match. Only one key's right rows in one time range are in memory. */
final class ReferenceJoin extends MatchingOperator {
    private final JoinNode node;
    private final @Nullable CompiledExpression residual;

    /** The right rows of the current key that have been read, from the start of the current row's range. */
    private final List<KeyedRow> candidates = new ArrayList<>();

    ReferenceJoin(JoinNode node, SpillDirectory spillDirectory) {
        super(node, node.alias(), node.condition().leftKey(), node.condition().rightKey(), spillDirectory);
        this.node = node;
        Expression condition = node.condition().residual();
        residual = condition == null ? null : createCompiler(List.of()).compileCondition(condition);
    }

    @Override
    WatermarkRange computeMatchWatermark(WatermarkRange leftWatermark, WatermarkRange rightWatermark) {
        return leftWatermark.plus(node.withinMillis()).takeMinimum(rightWatermark);
    }

    @Override
    void emitRowsOfKey(
            String key,
            PeekingIterator<KeyedRow> leftRows,
            PeekingIterator<KeyedRow> rightRows,
            WatermarkRange matchWatermark) {
        candidates.clear();
        while (leftRows.hasNext(next -> next.key().equals(key))) {
            KeyedRow row = leftRows.next();
            long minTime = row.time() - node.beforeMillis();
            long maxTime = row.time() + node.withinMillis();
            candidates.removeIf(candidate -> candidate.time() < minTime);
            while (rightRows.hasNext(next -> next.key().equals(key) && next.time() < minTime)) {
                rightRows.next();
            }
            List<KeyedRow> matches = findMatches(row, rightRows, matchWatermark);
            inheritUncertainty(
                    row,
                    inputs().getLast(),
                    minTime,
                    node.all() || matches.isEmpty()
                            ? maxTime
                            : matches.getFirst().time());
            if (matches.size() > Limits.MAX_JOIN_MATCHES) {
                rejectRow(row);
            } else if (!matches.isEmpty()) {
                emitMatches(row, matches);
            } else if (isReleased(row, maxTime, matchWatermark)) {
                loadMatch(null);
                emitRow(row.header(), row);
            }
        }
    }

    /** Stops at the first match that is not needed, or that exceeds the limit. */
    private List<KeyedRow> findMatches(KeyedRow row, PeekingIterator<KeyedRow> rightRows, WatermarkRange watermark) {
        long maxTime = row.time() + node.withinMillis();
        int maxMatchCount = node.all() ? Limits.MAX_JOIN_MATCHES + 1 : 1;
        List<KeyedRow> matches = new ArrayList<>();
        for (int index = 0; matches.size() < maxMatchCount; index++) {
            if (index == candidates.size()
                    && rightRows.hasNext(next -> next.key().equals(row.key()) && next.time() <= maxTime)) {
                candidates.add(readCandidate(rightRows));
            }
            if (index == candidates.size()
                    || !isReleased(row, candidates.get(index).time(), watermark)) {
                break;
            }
            if (isMatchOrInvalid(row, candidates.get(index))) {
                matches.add(candidates.get(index));
            }
        }
        return matches;
    }

    private boolean isMatchOrInvalid(KeyedRow row, KeyedRow candidate) {
        try {
            return evaluateResidual(row, candidate);
        } catch (RejectedException e) {
            return true;
        }
    }

    private boolean evaluateResidual(KeyedRow row, KeyedRow candidate) {
        loadMatch(candidate);
        return residual == null || residual.isTrue(loadRow(row));
    }

    private KeyedRow readCandidate(PeekingIterator<KeyedRow> rightRows) {
        KeyedRow candidate = rightRows.next();
        if (rightRows.hasNext(candidate::hasAmbiguousOrderWith)) {
            inputs().getLast().uncertainTimes().addTime(candidate.time(), UnverifiableReason.DEDUPE_RACE);
        }
        return candidate;
    }

    /** A match whose residual condition cannot be evaluated gives a dead letter in place of its row. */
    private void emitMatches(KeyedRow row, List<KeyedRow> matches) {
        for (int index = 0; index < matches.size(); index++) {
            try {
                evaluateResidual(row, matches.get(index));
            } catch (RejectedException e) {
                rejectRow(row);
                continue;
            }
            emitRow(node.all() ? row.header().appendToLineage(index) : row.header(), row);
        }
    }
}
