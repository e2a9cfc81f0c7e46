package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.engine.state.Slice;
import java.util.OptionalLong;

/** The windows of one metric version in the key groups of one subtask. */
interface WindowProcessor {
    /** Adds serialized partial aggregates, one entry for each group. */
    void addPartials(int keyGroup, Slice slice, ByteReader partials);

    /** Returns the end of the last window that contains {@code eventTime}. */
    long getLastWindowEnd(long eventTime);

    /**
     * Emits the windows that changed or closed since the last call, and drops the state of those that end at or
     * before {@code latenessCutoff}.
     *
     * @param liveWatermark at or after {@code watermark}; the first sliding window that ends after it is live
     */
    void advanceWatermark(long watermark, long liveWatermark, long latenessCutoff);

    /**
     * Called instead of {@link #advanceWatermark} at each barrier until the version's backfill has been read. It must emit
     * nothing, and drop nothing that a later result depends on.
     */
    default void holdOutput(long watermark) {}

    /** Returns the time by which all windows have been emitted, if later closed ones are deferred to another barrier. */
    default OptionalLong findLaggingWatermark() {
        return OptionalLong.empty();
    }

    /** Returns false if the metric publishes nothing at {@code watermark}, which must then not be reported. */
    default boolean publishesAt(long watermark) {
        return true;
    }

    /** Emits again every result in state that was emitted before. Must be called before {@link #addPartials}. */
    void emitAllAgain(long latenessCutoff);
}
