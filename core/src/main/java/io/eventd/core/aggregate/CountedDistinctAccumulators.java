package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.multiset.PagedMultiset;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;

/** Counts or sums the distinct values of an input that retracts, or of a trailing window. The summary is that count or sum. */
class CountedDistinctAccumulators extends CountedValueAccumulators {
    private final boolean sumsValues;
    private final ByteWriter argumentBuffer = new ByteWriter();
    private final Value summand = new Value();

    CountedDistinctAccumulators(boolean sumsValues) {
        super(1);
        this.sumsValues = sumsValues;
    }

    static CountedDistinctAccumulators forCount() {
        return new CountedDistinctAccumulators(false);
    }

    static CountedDistinctAccumulators forSum() {
        return new CountedDistinctAccumulators(true);
    }

    @Override
    void writeElement(Value[] arguments, Event event, ByteWriter out) {
        CountDistinct.writeTuple(arguments, argumentBuffer, out);
    }

    @Override
    void updateMultiset(PagedMultiset multiset, ByteReader sortedChanges, Value[] summary) {
        Value total = multiset.isEmpty() ? summary[0].setLong(0) : summary[0];
        multiset.applyChanges(sortedChanges, (element, sign) -> {
            if (sumsValues) {
                DistinctSumAccumulators.decodeNumber(element, summand);
            } else {
                summand.setLong(1);
            }
            Numbers.add(total, sign > 0 ? summand : Numbers.negate(summand, summand), total);
        });
    }

    @Override
    public void getResult(int group, Value out) {
        super.getResult(group, out);
        if (out.isNull() && !sumsValues) {
            out.setLong(0);
        }
    }
}
