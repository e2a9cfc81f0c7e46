package io.eventd.engine.metric;

import io.eventd.core.bytes.ByteReader;

/** The groups of one metric that are on the heap, with dense indexes from 0. */
public interface GroupTable {
    int size();

    /** Returns a view of the group's key, valid until the next call. */
    ByteReader getGroupKey(int groupIndex);

    /**
     * Computes the group's values, which the compiled metric then holds. Returns false if the group is empty or fails
     * {@code having}.
     */
    boolean evaluateGroup(int groupIndex);

    /** Counts additions and retractions alike. */
    long getEventCount(int groupIndex);

    long getRowCount(int groupIndex);
}
