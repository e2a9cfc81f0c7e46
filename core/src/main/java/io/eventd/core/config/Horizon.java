package io.eventd.core.config;

/** The period that an aggregate of a trailing window covers. Events leave it one step at a time. */
public record Horizon(long lengthMillis, long stepMillis) {
    /** Steps are aligned to the epoch. */
    public long findStep(long eventTime) {
        return Math.floorDiv(eventTime, stepMillis);
    }

    /** Returns the oldest step that is inside the horizon at {@code time}. */
    public long findFirstStep(long time) {
        return findStep(time - lengthMillis);
    }

    /** Returns the least event time that is inside the horizon at {@code time}. */
    public long getStartTime(long time) {
        return findFirstStep(time) * stepMillis;
    }

    /** Returns the first time at which {@code step} is outside the horizon. */
    public long getExpiryTime(long step) {
        return (step + 1) * stepMillis + lengthMillis;
    }
}
