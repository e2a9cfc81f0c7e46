package io.eventd.engine.lookup;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.plan.LookupNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.state.PendingRowBuffer;
import io.eventd.engine.watermark.NodeProgress;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Emits each row with the table's version as of the row's time, once the table is complete for that time. Rows are
 * matched at the barrier, so that they see all versions of their checkpoint. If they exceed the buffer, those that the
 * previous barrier's progress covers are matched earlier.
 */
public final class LookupOperator implements KeyedOperator {
    private final int[] keyGroups;
    private final long maxBufferedBytes;
    private final VersionStore versions;
    private final PendingRowBuffer pendingRows;
    private final PendingRowBuffer delayedRows;

    /** By key group, starting at the subtask's first. */
    private final RowMatcher[] matchers;

    /** Null if the input does not retract. */
    private final @Nullable MatchHistory history;

    private long bufferedBytes;

    /** The table is complete through this time. */
    private long completeTime;

    /** No row before this time is pending, and only that of a table can still arrive. */
    private long cutoffTime;

    public LookupOperator(LookupNode node, OperatorContext context) {
        keyGroups = context.keyGroups().listKeyGroups();
        long heapBytes = context.maxBufferBytes();
        maxBufferedBytes = heapBytes / 4;
        versions = new VersionStore(node, context, heapBytes / 8);
        pendingRows = new PendingRowBuffer(context.state(), context.qualifyName("pending-rows"), heapBytes / 8);
        delayedRows = new PendingRowBuffer(context.state(), context.qualifyName("delayed-rows"), heapBytes / 16);
        Row match = new Row();
        MatchCollector output = (keyGroup, key, weight, row, version) ->
                context.output().collectRow(weight, row, version.hasRemaining() ? match.wrap(version) : null);
        history = node.retracts() ? new MatchHistory(node, context, heapBytes / 8, output) : null;
        MatchCollector matcherOutput = history == null ? output : history;
        long maxCacheBytes = heapBytes / 2 / keyGroups.length;
        matchers = Arrays.stream(keyGroups)
                .mapToObj(keyGroup ->
                        new RowMatcher(keyGroup, versions, pendingRows, delayedRows, maxCacheBytes, matcherOutput))
                .toArray(RowMatcher[]::new);
        updateCompleteTime(context.restoredInputs());
        updateCutoffTime(context.restoredInputs());
    }

    @Override
    public void processRows(int keyGroup, int inputIndex, RowBatch rows) {
        if (inputIndex == MATCH_INPUT) {
            versions.bufferVersions(keyGroup, rows);
            return;
        }
        matchers[keyGroup - keyGroups[0]].bufferRows(rows.remainingEntries());
        bufferedBytes += rows.remainingEntries().remaining();
        if (bufferedBytes > maxBufferedBytes) {
            matchRows();
        }
    }

    @Override
    public void advance(List<NodeProgress> inputs) {
        updateCompleteTime(inputs);
        matchRows();
        updateCutoffTime(inputs);
        versions.pruneVersions(cutoffTime);
        if (history != null) {
            history.removeMatchesBefore(cutoffTime);
        }
        versions.flush();
        pendingRows.flush();
        delayedRows.flush();
    }

    private void updateCompleteTime(List<NodeProgress> inputs) {
        long tableWatermark = inputs.get(MATCH_INPUT).watermark();
        // A row from a table's snapshot has MIN_TIME, and must wait too while the table has no watermark.
        completeTime = tableWatermark > MIN_TIME ? tableWatermark : Long.MIN_VALUE;
    }

    private void updateCutoffTime(List<NodeProgress> inputs) {
        cutoffTime = Math.min(completeTime, inputs.get(MAIN_INPUT).finalTime());
    }

    private void matchRows() {
        for (int keyGroup : keyGroups) {
            matchers[keyGroup - keyGroups[0]].matchRows(completeTime, cutoffTime);
            if (history != null) {
                history.emitMatches(keyGroup);
            }
        }
        bufferedBytes = 0;
    }
}
