package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import org.jspecify.annotations.Nullable;

/** The accumulators of one aggregate call for many groups, which are indexed from 0. */
public interface Accumulators {
    /** Allocates the groups below {@code capacity}, which must not decrease. New groups are empty. */
    void ensureCapacity(int capacity);

    /**
     * Accumulates arguments that {@link AggregateFunction#validateArguments} accepted. Never throws. Only retractable
     * accumulators may receive a negative {@link Event#weight}.
     */
    void add(int group, Value[] arguments, Event event);

    /** Merges an accumulator that {@link #write} serialized, and consumes exactly its bytes. */
    void merge(int group, ByteReader in);

    /**
     * Removes a partial aggregate of one step of a trailing window, and consumes exactly its bytes. All parts of that
     * step, and all older steps, must be removed before the next result. Only retractable and trailing accumulators
     * support it.
     */
    default void subtract(int group, ByteReader in) {
        throw new UnsupportedOperationException(getClass().getName() + " does not support subtraction");
    }

    void write(int group, ByteWriter out);

    void getResult(int group, Value out);

    /** Resets the groups below {@code groupCount}, which must include every group that was used. */
    void clear(int groupCount);

    /** Returns the part of these accumulators that has a multiset, or null if merging alone gives the result. */
    default @Nullable CountedValueAccumulators getCountedValues() {
        return null;
    }

    /** Estimates, in constant time, the heap used beyond a few dozen bytes per group. */
    default long estimateExtraBytes() {
        return 0;
    }
}
