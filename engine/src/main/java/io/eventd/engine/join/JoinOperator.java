package io.eventd.engine.join;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.PendingRowBuffer;
import io.eventd.engine.watermark.NodeProgress;
import java.util.List;

/**
 * An interval join. Its clock is its watermark plus {@code within}. Rows and timers wait in one buffer, and are processed
 * in time order when the clock reaches them. The output so far is therefore that of a nested loop over the right rows up
 * to the clock, in which a left row without a match appears once its range has ended.
 */
public final class JoinOperator implements KeyedOperator {
    private final JoinNode node;
    private final int[] keyGroups;
    private final PendingRowBuffer pendingEntries;
    private final JoinState state;
    private final KeyJoiner joiner;
    private final ByteWriter payload = new ByteWriter();
    private final ByteReader payloadView = new ByteReader();
    private List<NodeProgress> previousInputs;

    /** The greatest sort key that has been processed in the current key group. */
    private long processedSortKey;

    public JoinOperator(JoinNode node, OperatorContext context) {
        this.node = node;
        keyGroups = context.keyGroups().listKeyGroups();
        pendingEntries =
                new PendingRowBuffer(context.state(), context.qualifyName("pending"), context.maxBufferBytes() / 4);
        state = new JoinState(node, context);
        joiner = new KeyJoiner(node, context, state, pendingEntries);
        previousInputs = context.restoredInputs();
    }

    /** A left row with a null key needs no special case, because no right row has its substitute key. */
    @Override
    public void processRows(int keyGroup, int inputIndex, RowBatch rows) {
        while (rows.advance()) {
            Row row = rows.row();
            payload.clear().writeSigned(rows.weight());
            payload.write(row.array(), row.offset(), row.length());
            long sortKey = inputIndex == MAIN_INPUT
                    ? Phase.LEFT_ROW.toSortKey(row.time() - node.beforeMillis())
                    : Phase.RIGHT_ROW.toSortKey(row.time());
            pendingEntries.add(keyGroup, rows.key(), sortKey, payloadView.wrap(payload));
        }
    }

    @Override
    public void advance(List<NodeProgress> inputs) {
        NodeProgress left = inputs.get(MAIN_INPUT);
        long finalTime = Math.min(left.finalTime(), inputs.get(MATCH_INPUT).finalTime() - node.withinMillis());
        for (int keyGroup : keyGroups) {
            processedSortKey = computeLastDueSortKey(previousInputs);
            pendingEntries.drain(
                    keyGroup,
                    computeLastDueSortKey(inputs),
                    entries -> processBatch(keyGroup, entries, left.watermark()));
        }
        state.expireRows(finalTime);
        pendingEntries.flush();
        previousInputs = inputs;
    }

    private long computeLastDueSortKey(List<NodeProgress> inputs) {
        long clock = Math.min(
                inputs.get(MAIN_INPUT).watermark() + node.withinMillis(),
                inputs.get(MATCH_INPUT).watermark());
        return Phase.EVICTION.toSortKey(clock);
    }

    private void processBatch(int keyGroup, DrainedRows entries, long leftWatermark) {
        joiner.processBatch(new JoinBatch(keyGroup, entries, processedSortKey, leftWatermark, hasCorrection(entries)));
        processedSortKey = Math.max(processedSortKey, entries.time(entries.rowCount() - 1));
    }

    private boolean hasCorrection(DrainedRows entries) {
        long leftWatermark = previousInputs.get(MAIN_INPUT).watermark();
        // A left row that has waited for the right watermark is behind its own, but precedes all that it can match.
        long lateLeftSortKey =
                Math.min(processedSortKey, Phase.LEFT_ROW.toSortKey(leftWatermark - node.beforeMillis()));
        boolean leftRetracts = node.left().retracts();
        for (int index = 0; index < entries.rowCount(); index++) {
            long sortKey = entries.time(index);
            if (Phase.RIGHT_ROW.isPhaseOf(sortKey) && sortKey <= processedSortKey) {
                return true;
            }
            if (Phase.LEFT_ROW.isPhaseOf(sortKey)
                    && (sortKey <= lateLeftSortKey || (leftRetracts && isRetraction(entries, index)))) {
                return true;
            }
        }
        return false;
    }

    private boolean isRetraction(DrainedRows entries, int index) {
        return entries.viewPayload(index, payloadView).readSigned() < 0;
    }
}
