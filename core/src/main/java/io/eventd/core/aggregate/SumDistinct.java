package io.eventd.core.aggregate;

/** {@code sum(distinct x)}, exact. */
final class SumDistinct extends NumericFunction {
    SumDistinct() {
        super("sum(distinct)");
    }

    @Override
    public Accumulators createAccumulators() {
        return new DistinctSumAccumulators();
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        return CountedDistinctAccumulators.forSum();
    }
}
