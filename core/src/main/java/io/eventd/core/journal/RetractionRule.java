package io.eventd.core.journal;

import java.io.Serializable;

/**
 * Selects results of a metric to retract. Each is retracted by a record of this generation with no events.
 *
 * @param minTimestamp windowed results with an earlier Kafka timestamp have expired, and are not retracted
 */
public record RetractionRule(String metric, int generation, Scope scope, long bound, long minTimestamp)
        implements Serializable {

    /** Which results to retract, evaluated on the last version of each. */
    public enum Scope {
        /** Totals, and windows that are not closed. */
        OPEN,
        /** Those of {@link #OPEN}, and windows that start after {@code bound}. */
        STARTING_AFTER,
        /** Results published by a checkpoint whose id is greater than {@code bound}. */
        PUBLISHED_AFTER
    }
}
