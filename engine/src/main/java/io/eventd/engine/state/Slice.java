package io.eventd.engine.state;

import java.util.Comparator;

/**
 * An inclusive range of window indexes. Events that are in the same pane and late for the same windows belong to the
 * same range, and share one partial aggregate, so a sliding window costs one update per event.
 */
public record Slice(long firstWindow, long lastWindow) implements Comparable<Slice> {
    private static final Comparator<Slice> ORDER =
            Comparator.comparingLong(Slice::lastWindow).thenComparingLong(Slice::firstWindow);

    public static final Slice ALL_WINDOWS = new Slice(Long.MIN_VALUE, Long.MAX_VALUE);

    public static Slice of(long windowIndex) {
        return new Slice(windowIndex, windowIndex);
    }

    public boolean overlaps(Slice other) {
        return firstWindow <= other.lastWindow && other.firstWindow <= lastWindow;
    }

    public boolean contains(Slice other) {
        return firstWindow <= other.firstWindow && other.lastWindow <= lastWindow;
    }

    @Override
    public int compareTo(Slice other) {
        return ORDER.compare(this, other);
    }
}
