package io.eventd.core.window;

import io.eventd.core.config.WindowSpec;

/** Assigns every event to one window that never closes, which is how a running total is computed. */
public final class GlobalWindowAssigner implements WindowAssigner {
    private static final long INFINITY = Long.MAX_VALUE / 4;

    public static final long WINDOW_START = -INFINITY;

    private GlobalWindowAssigner() {}

    /** Returns the global assigner if {@code spec} has no bounds. Sessions have no assigner. */
    public static WindowAssigner forWindow(WindowSpec spec) {
        return spec.hasBounds() ? WindowAssigner.of(spec) : new GlobalWindowAssigner();
    }

    @Override
    public long getWindowStart(long windowIndex) {
        return windowIndex > 0 ? INFINITY : WINDOW_START;
    }

    @Override
    public long getWindowEnd(long windowIndex) {
        return windowIndex < 0 ? -INFINITY : INFINITY;
    }

    @Override
    public long findFirstWindowIndex(long time) {
        return 0;
    }

    @Override
    public long findLastWindowIndex(long time) {
        return 0;
    }
}
