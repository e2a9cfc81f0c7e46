package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.Function;

/**
 * {@code percentile(x, q)}: within 0.8% of the number at rank {@code ceil(q * count)}. The minimum and the maximum are
 * exact, and bound every result.
 */
final class Percentile extends NumericFunction {
    private final Value fraction;

    private Percentile(String name, Value fraction) {
        super(name);
        this.fraction = new Value().set(fraction);
    }

    static Percentile of(Value fraction) {
        if (!Numbers.coerce(fraction)
                || Numbers.signum(fraction) < 0
                || fraction.number().compareTo(BigDecimal.ONE) > 0) {
            throw new IllegalArgumentException(
                    "percentile takes a fraction from 0 to 1, as in percentile(x, 0.99), not "
                            + ValueText.describe(fraction));
        }
        return new Percentile("percentile", fraction);
    }

    static Percentile ofMedian() {
        return new Percentile("median", new Value().setCompact(5, 1));
    }

    @Override
    public Accumulators createAccumulators() {
        return createAccumulators(Percentile::createExtremum);
    }

    @Override
    public Accumulators createTrailingAccumulators(Horizon horizon) {
        return createAccumulators(kind -> new SuffixAccumulators(() -> createExtremum(kind), horizon));
    }

    private static Accumulators createExtremum(ExtremumKind kind) {
        return MinMaxFunction.createAccumulators(kind, Numbers::compare);
    }

    private Accumulators createAccumulators(Function<ExtremumKind, Accumulators> extremumFactory) {
        DdSketchAccumulators histogram = new DdSketchAccumulators();
        Value min = new Value();
        Value max = new Value();
        return new CompositeAccumulators(
                histogram, extremumFactory.apply(ExtremumKind.MIN), extremumFactory.apply(ExtremumKind.MAX)) {
            @Override
            public void getResult(int group, Value out) {
                computeResult(
                        histogram, group, getComponentResult(1, group, min), getComponentResult(2, group, max), out);
            }
        };
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        DdSketchAccumulators histogram = new DdSketchAccumulators();
        CountedValueAccumulators extrema = new CountedExtremumAccumulators(ExtremumKind.MIN, ExtremumKind.MAX) {
            @Override
            void writeElement(Value[] arguments, Event event, ByteWriter out) {
                codec.writeLastValue(arguments[0], out);
            }
        };
        return new CompositeAccumulators(histogram, extrema) {
            @Override
            public CountedValueAccumulators getCountedValues() {
                return extrema;
            }

            @Override
            public void getResult(int group, Value out) {
                Value[] minAndMax = extrema.readSummary(group);
                computeResult(histogram, group, minAndMax[0], minAndMax[1], out);
            }
        };
    }

    private void computeResult(DdSketchAccumulators histogram, int group, Value min, Value max, Value out) {
        histogram.getResult(group, out);
        long count = out.unscaled();
        Numbers.round(Numbers.multiply(out, fraction, out), 0, RoundingMode.CEILING, out);
        long rank = out.unscaled();
        if (rank <= 1 || rank == count) {
            out.set(rank <= 1 ? min : max);
            return;
        }
        out.setNumber(histogram.estimateValueAtRank(group, rank));
        if (Numbers.compare(out, min) < 0) {
            out.set(min);
        } else if (Numbers.compare(out, max) > 0) {
            out.set(max);
        }
    }
}
