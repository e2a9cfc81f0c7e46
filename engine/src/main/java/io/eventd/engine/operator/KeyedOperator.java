package io.eventd.engine.operator;

import io.eventd.engine.watermark.NodeProgress;
import java.util.List;

/**
 * A table, lookup, join or sequence, for the key groups of one subtask. It may emit rows from any of these methods, but
 * not from its constructor.
 */
public interface KeyedOperator {
    /** The input whose rows the operator emits. */
    int MAIN_INPUT = 0;

    /** The right side of a join, or the versions of a lookup's table. */
    int MATCH_INPUT = 1;

    /** Processes a batch of one input. The rows of one key from one upstream subtask arrive in order. */
    void processRows(int keyGroup, int inputIndex, RowBatch rows);

    /**
     * Called at each barrier, after all rows that {@code inputs} cover. The operator emits the rows that are due, and
     * writes all buffered changes to state.
     *
     * @param inputs by input index; their times never decrease. The watermark of a lookup's table is the time through
     *     which the table is complete
     */
    void advance(List<NodeProgress> inputs);
}
