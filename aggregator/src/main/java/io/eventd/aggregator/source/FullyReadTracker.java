package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

/**
 * Finds the last wall clock time whose records a partition has all read. It keeps one end offset as its target until
 * that is reached, so the time also advances in a partition that is never without lag.
 */
final class FullyReadTracker {
    private long fullyReadTime = MIN_TIME;
    private long targetOffset;
    private long targetTime = MIN_TIME;

    /** @param checkStartMillis a time before {@code endOffset} was requested */
    void recordEndOffset(long endOffset, long checkStartMillis, long nextOffset) {
        if (nextOffset >= targetOffset) {
            fullyReadTime = getFullyReadTime(nextOffset);
            targetOffset = endOffset;
            targetTime = checkStartMillis;
        }
    }

    long getFullyReadTime(long nextOffset) {
        return nextOffset >= targetOffset ? Math.max(fullyReadTime, targetTime) : fullyReadTime;
    }
}
