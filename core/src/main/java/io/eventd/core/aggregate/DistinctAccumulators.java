package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Accumulators that count or sum distinct values. The values may exceed memory, so the owner can drain them, store them
 * externally, and add back the totals of those that were new.
 */
public interface DistinctAccumulators extends Accumulators {
    /** A mask stays a positive int. Stored state depends on this number. */
    int MAX_SHARING_CALLS = 31;

    interface DistinctValueConsumer {
        /** Bit {@code i} of {@code mask} is set if the accumulators whose {@link #getBitIndex} is {@code i} have the value */
        void accept(int group, ByteReader value, int mask);
    }

    /**
     * Stores each value only once for these accumulators and {@code previous}, unless those already share their values with
     * the maximum number of calls. It must precede every other method, and each method must then be applied to all of
     * them in order.
     *
     * @param previous of a call that differs only in its filter
     */
    void shareValuesWith(DistinctAccumulators previous);

    /** Returns how many accumulators precede these among those that share their values. */
    int getBitIndex();

    /**
     * Passes the values of every group to the consumer and removes them. They no longer count in the result. The
     * accumulators with bit 0 pass all shared values, and the others none.
     */
    void drainDistinctValues(DistinctValueConsumer consumer);

    /**
     * Adds the totals of externally stored values. These totals are summed when accumulators merge.
     *
     * @param sum used only by {@link DistinctSumAccumulators}; null means 0
     */
    void addExternalTotals(int group, long count, @Nullable Value sum);
}
