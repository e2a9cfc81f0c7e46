package io.eventd.core.aggregate;

import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;

/** {@code avg(x)}: the quotient of an exact sum and a count. */
final class Average extends NumericFunction {
    Average() {
        super("avg");
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        return createAccumulators();
    }

    @Override
    public Accumulators createAccumulators() {
        Value count = new Value();
        return new CompositeAccumulators(new Count.CountAccumulators(), new Sum.SumAccumulators()) {
            @Override
            public void getResult(int group, Value out) {
                if (!getComponentResult(1, group, out).isNull()) {
                    Numbers.divide(out, getComponentResult(0, group, count), out);
                }
            }
        };
    }
}
