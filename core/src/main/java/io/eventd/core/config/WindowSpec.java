package io.eventd.core.config;

import java.io.Serializable;
import java.time.Duration;
import java.time.Period;
import java.time.ZoneId;

/** The type and size of a metric's windows. A tumbling window is one whose slide equals its size. */
public sealed interface WindowSpec extends Serializable {
    /**
     * Windows of an exact length that start at {@code offsetMillis} plus a multiple of the slide. The offset includes
     * the time zone's.
     */
    record Fixed(long sizeMillis, long slideMillis, long offsetMillis) implements WindowSpec {}

    /**
     * Windows of whole days or whole months, whose bounds are local midnights moved by {@code offsetMillis} of local
     * time. Slides count from 1970-01-01, or from Monday 1970-01-05 if {@code fromMonday}.
     */
    record Calendar(Period size, Period slide, boolean fromMonday, long offsetMillis, ZoneId zone)
            implements WindowSpec {}

    record Session(long gapMillis) implements WindowSpec {}

    record Total() implements WindowSpec {}

    /**
     * One result for each group, over the last {@code horizonMillis}.
     *
     * @param stepMillis the step of every horizon, or {@link #DEFAULT_STEP} if each has a step that suits its length
     */
    record Trailing(long horizonMillis, long stepMillis) implements WindowSpec {
        public static final long DEFAULT_STEP = 0;

        private static final int DEFAULT_STEP_COUNT = 60;
        private static final long MIN_DEFAULT_STEP_MILLIS = 1000;

        public Horizon getHorizon() {
            return getHorizon(horizonMillis);
        }

        /** Returns the horizon of an aggregate with {@code over (last ...)}. */
        public Horizon getHorizon(long lengthMillis) {
            long defaultStepMillis = Math.max(MIN_DEFAULT_STEP_MILLIS, lengthMillis / DEFAULT_STEP_COUNT);
            return new Horizon(lengthMillis, stepMillis == DEFAULT_STEP ? defaultStepMillis : stepMillis);
        }
    }

    /** Returns false if a group has one result, which has no window start and never closes. */
    default boolean hasBounds() {
        return !(this instanceof Total || this instanceof Trailing);
    }

    /** Returns an upper bound on how far after an event its own windows end, or 0 for a running total. */
    @SuppressWarnings("JavaPeriodGetDays") // The months are added separately.
    default long getMaxLengthMillis() {
        return switch (this) {
            case Fixed fixed -> fixed.sizeMillis();
            // The extra day covers changes of the zone's offset.
            case Calendar calendar ->
                Duration.ofDays(calendar.size().toTotalMonths() * 31
                                + calendar.size().getDays()
                                + 1)
                        .toMillis();
            case Session session -> session.gapMillis();
            case Total() -> 0;
            case Trailing trailing ->
                trailing.horizonMillis() + trailing.getHorizon().stepMillis();
        };
    }

    /** Returns true if one event can belong to several windows. */
    default boolean overlaps() {
        return switch (this) {
            case Fixed fixed -> fixed.slideMillis() < fixed.sizeMillis();
            case Calendar calendar -> !calendar.slide().equals(calendar.size());
            case Session session -> false;
            case Total() -> false;
            case Trailing trailing -> false;
        };
    }
}
