package io.eventd.chaos.invariant;

/** A change that Redis's {@code MONITOR} reported. */
sealed interface RedisEvent {
    /** A key was set, or deleted if the value is empty. */
    record Write(long atMillis, String key, String value) implements RedisEvent {}

    /** Redis was flushed or restarted, so its keys may revert to older versions. */
    record DataLoss() implements RedisEvent {}

    /** The projector's offsets were deleted, so it applies every record again. */
    record OffsetLoss() implements RedisEvent {}
}
