package io.eventd.core.aggregate;

import io.eventd.core.value.Value;

/** An aggregate function of one numeric argument with a numeric result. */
abstract class NumericFunction implements AggregateFunction {
    private final String name;

    NumericFunction(String name) {
        this.name = name;
    }

    @Override
    public final boolean validateArguments(Value[] arguments) {
        return AggregateArgumentChecks.checkNumber(name, arguments[0]);
    }

    @Override
    public final long maxResultBytes() {
        return AggregateArgumentChecks.MAX_NUMBER_JSON_BYTES;
    }
}
