package io.eventd.engine.sequence;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.metric.PartialAggregator;
import io.eventd.core.value.Value;
import java.util.Arrays;

/**
 * Evaluates an aggregate over the last rows, whose operands are their partial aggregates. It merges each block of
 * consecutive rows once, so a result takes one merge for each whole block in its range and one for each other row.
 */
final class MovingAggregate implements CallEvaluator {
    /** About the square root of the greatest row count, which minimizes the number of merges. */
    private static final int ROWS_PER_BLOCK = 32;

    private final PartialAggregator aggregator;
    private final int precedingRowCount;

    /** A ring buffer of partial aggregates. Blocks and rows are numbered as in {@link OperandHistory#getEndIndex}. */
    private final ByteWriter[] blocks;

    private final ByteReader blockView = new ByteReader();
    private long nextBlockIndex;

    MovingAggregate(PartialAggregator aggregator, int precedingRowCount) {
        this.aggregator = aggregator;
        this.precedingRowCount = precedingRowCount;
        blocks = new ByteWriter[precedingRowCount / ROWS_PER_BLOCK + 1];
        Arrays.setAll(blocks, index -> new ByteWriter());
    }

    @Override
    public int precedingRowCount() {
        return precedingRowCount;
    }

    @Override
    public Value evaluate(Event row, ByteWriter operand, OperandHistory history) {
        aggregator.writePartial(row, operand);
        long endIndex = history.getEndIndex();
        long startIndex = endIndex - history.size();
        long firstBlockIndex = Math.ceilDiv(startIndex, ROWS_PER_BLOCK);
        long endBlockIndex = Math.max(firstBlockIndex, endIndex / ROWS_PER_BLOCK);
        nextBlockIndex = Math.max(nextBlockIndex, firstBlockIndex);
        for (; nextBlockIndex < endBlockIndex; nextBlockIndex++) {
            aggregator.clear();
            mergeRows(history, nextBlockIndex * ROWS_PER_BLOCK, (nextBlockIndex + 1) * ROWS_PER_BLOCK);
            aggregator.writeMerged(getBlock(nextBlockIndex).clear());
        }

        aggregator.clear();
        mergeRows(history, startIndex, Math.min(firstBlockIndex * ROWS_PER_BLOCK, endIndex));
        for (long blockIndex = firstBlockIndex; blockIndex < endBlockIndex; blockIndex++) {
            aggregator.mergePartial(blockView.wrap(getBlock(blockIndex)));
        }
        mergeRows(history, endBlockIndex * ROWS_PER_BLOCK, endIndex);
        return aggregator.getResult();
    }

    private ByteWriter getBlock(long blockIndex) {
        return blocks[(int) (blockIndex % blocks.length)];
    }

    private void mergeRows(OperandHistory history, long startIndex, long endIndex) {
        for (long rowIndex = startIndex; rowIndex < endIndex; rowIndex++) {
            aggregator.mergePartial(history.viewOperand((int) (history.getEndIndex() - 1 - rowIndex)));
        }
    }
}
