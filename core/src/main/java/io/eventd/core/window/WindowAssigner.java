package io.eventd.core.window;

import io.eventd.core.config.WindowSpec;

/** Assigns tumbling or sliding windows, indexed in order of their start. Window ends never decrease with the index. */
public interface WindowAssigner {
    /** Returns a thread-safe assigner for fixed or calendar windows. It clamps times to plus or minus 2^53. */
    static WindowAssigner of(WindowSpec spec) {
        return switch (spec) {
            case WindowSpec.Fixed fixed -> new FixedWindowAssigner(fixed);
            case WindowSpec.Calendar calendar -> new CalendarWindowAssigner(calendar);
            case WindowSpec.Session session ->
                throw new IllegalArgumentException("Session windows have no fixed bounds: " + session);
            case WindowSpec.Total() -> throw new IllegalArgumentException("A running total has no window bounds");
            case WindowSpec.Trailing trailing ->
                throw new IllegalArgumentException("A trailing window has no fixed bounds: " + trailing);
        };
    }

    long getWindowStart(long windowIndex);

    long getWindowEnd(long windowIndex);

    /** Returns the index of the first window that ends after {@code time}. */
    long findFirstWindowIndex(long time);

    /**
     * Returns the index of the last window that starts at or before {@code time}. It is less than {@link
     * #findFirstWindowIndex} if no window contains that time.
     */
    long findLastWindowIndex(long time);
}
