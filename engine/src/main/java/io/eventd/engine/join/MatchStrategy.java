package io.eventd.engine.join;

import io.eventd.core.row.Row;

/**
 * Keeps the output of the current {@link LeftRow} equal to its matches. While a key is visited, its right rows are the
 * indexed ones, from which the batch's removed rows have been deleted, and the batch's added rows.
 */
sealed interface MatchStrategy permits EarliestMatch, AllMatches {
    /** Emits the matches of a new left row. */
    void addOutput();

    void retractOutput();

    /** Emits the differences that the batch's right rows cause. Returns false if there are none. */
    boolean updateOutput();

    /** Returns the list of {@link JoinState} that the left row belongs in. */
    int selectList();

    /** Returns a lower bound for the time of a left row whose output an added or removed right row can change. */
    long findMinAffectedTime(Row changedRow);
}
