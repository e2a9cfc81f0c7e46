package io.eventd.engine.emit;

import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.output.Firing;

/** Emits one key group's share of a tumbling window, a sliding window or a running total. */
public interface WindowEmitter {
    /** Emits a window whose end the watermark has just passed. */
    void emitClosedWindow(int keyGroup, long windowIndex, AggregateHashTable groups);

    /**
     * Emits a live update or a correction of a window that was emitted before.
     *
     * @return false if the emitter needs all groups of the window, in which case {@link #emitAllGroups} is called
     */
    boolean emitChangedGroups(int keyGroup, long windowIndex, Phase phase, WindowDelta delta);

    /** Emits all groups of a window that was emitted before. */
    void emitAllGroups(int keyGroup, long windowIndex, Firing firing, AggregateHashTable groups);

    default void dropWindowsBefore(long windowIndex) {}

    /** The state of a window relative to the current barrier. */
    enum Phase {
        OPEN,
        /** The watermark has passed the window, so {@link #emitClosedWindow} follows, now or at a later barrier. */
        CLOSING,
        /** The window closed at an earlier barrier, so a change is a correction. */
        CLOSED;

        public Firing toFiring() {
            return switch (this) {
                case OPEN -> Firing.EARLY;
                case CLOSING -> Firing.ON_TIME;
                case CLOSED -> Firing.LATE;
            };
        }
    }
}
