package io.eventd.audit.aggregate;

import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.function.BiFunction;

/** A variance or a standard deviation. */
final class ReferenceDispersion extends ReferenceAggregate.Sum {
    private static final MathContext VARIANCE_PRECISION = new MathContext(60);

    private final int besselCorrection;
    private final BiFunction<BigDecimal, MathContext, BigDecimal> finisher;
    private BigDecimal sumOfSquares = BigDecimal.ZERO;

    /**
     * @param besselCorrection 1 for a sample, or 0 for a population
     * @param finisher converts the variance to the result, with the given precision
     */
    ReferenceDispersion(int besselCorrection, BiFunction<BigDecimal, MathContext, BigDecimal> finisher) {
        this.besselCorrection = besselCorrection;
        this.finisher = finisher;
    }

    @Override
    public void add(List<Value> arguments) {
        super.add(arguments);
        sumOfSquares = sumOfSquares.add(arguments.getFirst().number().pow(2));
    }

    @Override
    public BoundedValue getResult() {
        if (count <= besselCorrection) {
            return BoundedValue.ofNull();
        }
        BigDecimal n = BigDecimal.valueOf(count);
        BigDecimal variance = n.multiply(sumOfSquares)
                .subtract(sum.pow(2))
                .divide(n.multiply(BigDecimal.valueOf(count - besselCorrection)), VARIANCE_PRECISION);
        return BoundedValue.ofExact(finisher.apply(variance, MathContext.DECIMAL64));
    }
}
