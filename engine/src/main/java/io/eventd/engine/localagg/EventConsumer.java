package io.eventd.engine.localagg;

import io.eventd.core.event.Event;

/** Consumes decoded events. It may buffer its output until {@link #flush}. */
public interface EventConsumer {
    /**
     * Processes one event, which the caller reuses afterwards.
     *
     * @param streamTime the stream time of the event's partition before this event, which decides whether it is late
     * @return false if the event was rejected and no metric aggregated it
     */
    boolean processEvent(Event event, long streamTime);

    void flush();
}
