package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledMetric;

/** A {@code where} condition, evaluated once per event for all metrics that share it. */
final class CachedPredicate {
    private final CompiledMetric metric;
    private boolean evaluated;
    private boolean matches;

    CachedPredicate(CompiledMetric metric) {
        this.metric = metric;
    }

    /** Must be called before each event. */
    void reset() {
        evaluated = false;
    }

    boolean matches(Event event) {
        if (!evaluated) {
            matches = metric.matches(event);
            evaluated = true;
        }
        return matches;
    }
}
