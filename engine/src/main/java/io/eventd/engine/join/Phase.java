package io.eventd.engine.join;

/**
 * The kinds of a join's pending entries, in the order in which those of one millisecond are processed. The sort key of an
 * entry, which is stored, is the clock time at which it is due followed by the two bits of {@link #code}.
 */
enum Phase {
    /** A left row, at the start of its range, so that it precedes every right row that it can match. */
    LEFT_ROW(0),
    /** A right row, at its own time. */
    RIGHT_ROW(1),
    /** A timer at the end of a left row's range. */
    TIMEOUT(2),
    /** A timer at the end of the last range that can contain a right row. */
    EVICTION(3);

    private static final int CODE_BITS = 2;

    private final int code;

    Phase(int code) {
        this.code = code;
    }

    static long toDueTime(long sortKey) {
        return sortKey >> CODE_BITS;
    }

    long toSortKey(long dueTime) {
        return dueTime << CODE_BITS | code;
    }

    boolean isPhaseOf(long sortKey) {
        return toSortKey(toDueTime(sortKey)) == sortKey;
    }
}
