package io.eventd.core.aggregate;

import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * The variance or the standard deviation, to 16 significant digits. That of a sample is null for fewer than two
 * numbers. The sums are exact, so the textbook formula suffers no cancellation.
 */
final class Dispersion extends NumericFunction {
    enum Measure {
        VARIANCE,
        STANDARD_DEVIATION
    }

    private static final MathContext WORKING_PRECISION = MathContext.DECIMAL128;

    /** The digits that are correct after one step of Newton's method from a double, less a safety margin. */
    private static final MathContext NEWTON_STEP_PRECISION = new MathContext(28, RoundingMode.HALF_EVEN);

    private static final BigDecimal HALF = new BigDecimal("0.5");

    private final Measure measure;

    /** The number that is subtracted from the count in the divisor. */
    private final int besselCorrection;

    private Dispersion(String name, Measure measure, int besselCorrection) {
        super(name);
        this.measure = measure;
        this.besselCorrection = besselCorrection;
    }

    static Dispersion ofSample(String name, Measure measure) {
        return new Dispersion(name, measure, 1);
    }

    static Dispersion ofPopulation(String name, Measure measure) {
        return new Dispersion(name, measure, 0);
    }

    @Override
    public Accumulators createAccumulators() {
        return new CompositeAccumulators(new Count.CountAccumulators(), new Sum.SumAccumulators(), new SumOfSquares()) {
            @Override
            public void getResult(int group, Value out) {
                long count = getComponentResult(0, group, out).unscaled();
                if (count <= besselCorrection) {
                    out.setNull();
                    return;
                }
                BigDecimal n = BigDecimal.valueOf(count);
                BigDecimal sum = getComponentResult(1, group, out).number();
                BigDecimal scaledVariance =
                        n.multiply(getComponentResult(2, group, out).number()).subtract(sum.multiply(sum));
                BigDecimal divisor = n.multiply(BigDecimal.valueOf(count - besselCorrection));
                out.setNumber(
                        switch (measure) {
                            case VARIANCE -> scaledVariance.divide(divisor, Numbers.QUOTIENT_CONTEXT);
                            case STANDARD_DEVIATION ->
                                computeSquareRoot(scaledVariance.divide(divisor, WORKING_PRECISION));
                        });
            }
        };
    }

    @Override
    public Accumulators createRetractableAccumulators() {
        return createAccumulators();
    }

    /** {@link BigDecimal#sqrt} costs several times as much, and there may be a result for every few events. */
    private static BigDecimal computeSquareRoot(BigDecimal variance) {
        if (variance.signum() == 0) {
            return BigDecimal.ZERO;
        }
        BigDecimal estimate = BigDecimal.valueOf(Math.sqrt(variance.doubleValue()));
        return estimate.add(variance.divide(estimate, WORKING_PRECISION))
                .multiply(HALF, NEWTON_STEP_PRECISION)
                .round(Numbers.QUOTIENT_CONTEXT);
    }

    private static final class SumOfSquares extends Sum.SumAccumulators {
        private final Value square = new Value();

        @Override
        Value mapArgument(Value argument, int weight) {
            return super.mapArgument(Numbers.multiply(argument, argument, square), weight);
        }
    }
}
