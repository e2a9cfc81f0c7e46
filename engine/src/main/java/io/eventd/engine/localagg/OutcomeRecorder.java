package io.eventd.engine.localagg;

import io.eventd.core.event.Event;
import io.eventd.core.result.RejectedException;
import java.util.List;

/** Receives the outcome of each event, or of each row of a keyed operator, from {@link LocalAggregation}. */
public interface OutcomeRecorder {
    /** Records an event that nothing rejected. It is {@code aggregated} if a metric or a keyed operator accepted it. */
    void recordAccepted(boolean aggregated);

    void recordRejected(Event event, RejectedException rejection, List<String> metricNames, boolean partlyAggregated);

    /** Records an event of bounded input that would have been late in a stream. */
    void recordLateInStream();
}
