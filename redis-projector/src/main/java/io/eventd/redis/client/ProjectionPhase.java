package io.eventd.redis.client;

import io.eventd.redis.store.StoredOffsets;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Whether Redis has caught up with the result topics since it was last empty or lost data. */
public enum ProjectionPhase {
    /** A projector has started to fill Redis for the first time. */
    FILLING,
    /** Redis has lost data, or no projector has started yet. */
    REBUILDING,
    COMPLETE;

    static ProjectionPhase of(StoredOffsets stored) {
        Optional<Long> rebuiltAtSeconds =
                stored.findLong(StoredOffsets.REBUILT_AT_FIELD).map(TimeUnit.MILLISECONDS::toSeconds);
        Optional<Long> caughtUpAtSeconds = stored.findLong(StoredOffsets.CAUGHT_UP_AT_FIELD);
        if (caughtUpAtSeconds.isPresent()) {
            // An old snapshot or a replica still has the time at which it was caught up.
            return rebuiltAtSeconds.orElse(0L) > caughtUpAtSeconds.get() ? REBUILDING : COMPLETE;
        }
        return rebuiltAtSeconds.isEmpty() && stored.hasField(StoredOffsets.FORMAT_FIELD) ? FILLING : REBUILDING;
    }
}
