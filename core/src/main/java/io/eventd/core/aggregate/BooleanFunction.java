package io.eventd.core.aggregate;

import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;

/** {@code bool_and(x)} and {@code bool_or(x)}, which are the minimum and the maximum of booleans. */
record BooleanFunction(ExtremumKind kind) implements AggregateFunction {
    @Override
    public boolean validateArguments(Value[] arguments) {
        return !arguments[0].isNull();
    }

    @Override
    public Accumulators createAccumulators() {
        return MinMaxFunction.createAccumulators(kind, ValueComparator::compare);
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        Count.CountAccumulators counts = new Count.CountAccumulators();
        Count.CountAccumulators trueCounts = new Count.CountAccumulators() {
            @Override
            public void add(int group, Value[] arguments, Event event) {
                add(group, arguments[0].isTrue() ? event.weight : 0);
            }
        };
        return new CompositeAccumulators(counts, trueCounts) {
            @Override
            public void getResult(int group, Value out) {
                long count = counts.getCount(group);
                if (count == 0) {
                    out.setNull();
                } else {
                    out.setBoolean(trueCounts.getCount(group) >= (kind == ExtremumKind.MIN ? count : 1));
                }
            }
        };
    }

    @Override
    public long maxResultBytes() {
        return "false".length();
    }
}
