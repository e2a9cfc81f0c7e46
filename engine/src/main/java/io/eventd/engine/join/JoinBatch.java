package io.eventd.engine.join;

import io.eventd.engine.state.DrainedRows;

/**
 * The due rows and timers of one key group.
 *
 * @param previousSortKey earlier batches reached this sort key, so a right row at or before it is a correction
 * @param hasCorrection whether a row of the batch can depend on an archived row, or change its output
 */
record JoinBatch(int keyGroup, DrainedRows entries, long previousSortKey, long leftWatermark, boolean hasCorrection) {
    /** Returns true if a timer with this sort key would be part of this batch. */
    boolean covers(long sortKey) {
        return sortKey <= entries.time(entries.rowCount() - 1);
    }
}
