package io.eventd.core.window;

import io.eventd.core.config.WindowSpec;

/** Assigns windows of an exact length. */
record FixedWindowAssigner(WindowSpec.Fixed spec) implements WindowAssigner {
    @Override
    public long getWindowStart(long windowIndex) {
        return spec.offsetMillis() + windowIndex * spec.slideMillis();
    }

    @Override
    public long getWindowEnd(long windowIndex) {
        return getWindowStart(windowIndex) + spec.sizeMillis();
    }

    @Override
    public long findFirstWindowIndex(long time) {
        return Math.floorDiv(clampTime(time) - spec.offsetMillis() - spec.sizeMillis(), spec.slideMillis()) + 1;
    }

    @Override
    public long findLastWindowIndex(long time) {
        return Math.floorDiv(clampTime(time) - spec.offsetMillis(), spec.slideMillis());
    }

    /** Keeps window arithmetic from overflowing for times near the limits of a long. */
    static long clampTime(long time) {
        return Math.clamp(time, -(1L << 53), 1L << 53);
    }
}
