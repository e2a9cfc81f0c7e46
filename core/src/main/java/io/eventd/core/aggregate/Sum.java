package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;

/** {@code sum(x)}, exact. */
final class Sum extends NumericFunction {
    Sum() {
        super("sum");
    }

    @Override
    public Accumulators createAccumulators() {
        return new SumAccumulators();
    }

    /** The count distinguishes a sum of 0 from that of no numbers. */
    @Override
    public Accumulators createRetractableAccumulators() {
        return new CompositeAccumulators(new Count.CountAccumulators(), new SumAccumulators()) {
            @Override
            public void getResult(int group, Value out) {
                if (getComponentResult(0, group, out).unscaled() == 0) {
                    out.setNull();
                } else {
                    getComponentResult(1, group, out);
                }
            }
        };
    }

    static class SumAccumulators extends SingleValueAccumulators {
        private final Value negated = new Value();

        @Override
        Value mapArgument(Value argument, int weight) {
            return weight > 0 ? argument : Numbers.negate(argument, negated);
        }

        @Override
        public final void subtract(int group, ByteReader in) {
            if (!negated.read(in).isNull()) {
                values.add(group, Numbers.negate(negated, negated));
            }
        }

        @Override
        void accumulate(ValueColumn column, int group, Value value) {
            column.add(group, value);
        }
    }
}
