package io.eventd.audit.row;

import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What streams transform and metrics aggregate: a decoded event, and the values that steps have bound to names since.
 * It has the time and the position of its event, and is valid until the next event is decoded.
 */
public final class Row {
    private final Event event;
    private final Map<RowScope, Value> boundValues;

    Row(Event event) {
        this(event, new HashMap<>());
    }

    private Row(Event event, Map<RowScope, Value> boundValues) {
        this.event = event;
        this.boundValues = boundValues;
    }

    Event event() {
        return event;
    }

    /** Returns a copy in which the name that {@code binding} adds has {@code value}. */
    Row withValue(RowScope binding, Value value) {
        Row copy = new Row(event, new HashMap<>(boundValues));
        copy.boundValues.put(binding, value);
        return copy;
    }

    /** {@code computation} may read other values of this row, which {@link Map#computeIfAbsent} forbids. */
    Value getOrComputeValue(RowScope binding, Supplier<Value> computation) {
        Value value = boundValues.get(binding);
        if (value == null) {
            value = computation.get();
            boundValues.put(binding, value);
        }
        return value;
    }
}
