package io.eventd.engine.window;

import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.state.Slice;

/**
 * Stores each value of an exact {@code count(distinct)} or {@code sum(distinct)} as a separate entry, so that a set can exceed the heap and an
 * update costs the same at any set size. The accumulators keep only counts and sums, which add up when they merge.
 */
interface DistinctValueStore {
    /**
     * Moves the distinct values from {@code groups} to state, and counts each in the windows of {@code slice} in which
     * it is new.
     *
     * @param groups receives the counts that apply to all windows of {@code slice}
     * @param subslicePartials receives the counts that apply to only some of them
     */
    void moveValuesToState(int keyGroup, Slice slice, AggregateHashTable groups, SlicePartials subslicePartials);

    /** Returns the size of the tables that {@link #moveValuesToState} updates for {@code slice}. */
    long getStoredBytes(int keyGroup, Slice slice);

    void dropWindowsBefore(long windowIndex);
}
