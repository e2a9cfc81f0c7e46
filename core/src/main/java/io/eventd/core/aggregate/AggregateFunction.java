package io.eventd.core.aggregate;

import io.eventd.core.config.Horizon;
import io.eventd.core.value.Value;

/** An aggregate function with its constant parameters bound. Each call in a pipeline has its own instance. */
public interface AggregateFunction {
    /**
     * Validates and coerces an event's arguments before any state changes, because a metric aggregates an event
     * atomically. The values belong to this call and may be modified in place.
     *
     * @return false if the call ignores this event, as most functions do for a null
     * @throws io.eventd.core.result.RejectedException if an argument is invalid
     */
    boolean validateArguments(Value[] arguments);

    Accumulators createAccumulators();

    /**
     * Returns accumulators for an input that retracts. Their result equals that of {@link #createAccumulators} on the
     * remaining rows. It may be called only if {@link AggregateFunctions#supportsRetraction}.
     */
    default Accumulators createRetractableAccumulators() {
        throw new UnsupportedOperationException(getClass().getSimpleName() + " does not support retraction");
    }

    /** Returns accumulators that support {@link Accumulators#subtract}, for a trailing window whose input never retracts. */
    default Accumulators createTrailingAccumulators(Horizon horizon) {
        return createRetractableAccumulators();
    }

    /** The maximum size of a result as JSON. */
    long maxResultBytes();
}
