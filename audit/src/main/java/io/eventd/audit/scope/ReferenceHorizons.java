package io.eventd.audit.scope;

import io.eventd.core.config.WindowSpec;
import java.util.List;

/** The ranges of event time that a trailing window covers, computed independently of the engine. */
public record ReferenceHorizons(WindowSpec.Trailing window, List<Long> lengthsMillis) {
    private static final int DEFAULT_STEP_COUNT = 60;
    private static final long MIN_DEFAULT_STEP_MILLIS = 1000;

    /** Returns the least event time that a horizon of {@code lengthMillis} covers as of {@code time}. */
    public long computeStartTime(long lengthMillis, long time) {
        long stepMillis = window.stepMillis() > 0
                ? window.stepMillis()
                : Math.max(MIN_DEFAULT_STEP_MILLIS, lengthMillis / DEFAULT_STEP_COUNT);
        return time - lengthMillis - Math.floorMod(time - lengthMillis, stepMillis);
    }

    /** Returns the least event time that any horizon covers as of {@code time}. */
    public long computeMinStartTime(long time) {
        return lengthsMillis.stream()
                .mapToLong(lengthMillis -> computeStartTime(lengthMillis, time))
                .reduce(computeStartTime(window.horizonMillis(), time), Math::min);
    }
}
