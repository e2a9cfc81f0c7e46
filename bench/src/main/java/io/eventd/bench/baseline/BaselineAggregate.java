package io.eventd.bench.baseline;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/**
 * The aggregates that the baselines implement: each as a pipeline expression, as Flink SQL, and from an accumulator.
 * The cast affects only Protobuf, whose amounts are doubles.
 */
enum BaselineAggregate {
    COUNT("count(*)", "COUNT(*)"),
    SUM("sum(amount)", "SUM(CAST(amount AS DECIMAL(18, 2)))"),
    AVERAGE("avg(amount)", "QUOTIENT(SUM(CAST(amount AS DECIMAL(18, 2))), COUNT(*))"),
    LATENCY("floor(avg(_timestamp - _time))", "SUM(latencyMillis) / COUNT(*)"),
    USERS("count(distinct userId)", "COUNT(DISTINCT userId)");

    private final String expression;
    private final String sql;

    BaselineAggregate(String expression, String sql) {
        this.expression = expression;
        this.sql = sql;
    }

    static BaselineAggregate of(String expression) {
        return Arrays.stream(values())
                .filter(aggregate -> aggregate.expression.equals(expression))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("The baselines cannot compute " + expression));
    }

    String sql() {
        return sql;
    }

    String formatJson(BaselineAccumulator accumulator) {
        return switch (this) {
            case COUNT, USERS -> Long.toString(accumulator.count);
            case SUM -> BigDecimal.valueOf(accumulator.cents, 2).toPlainString();
            case AVERAGE -> formatQuotient(BigDecimal.valueOf(accumulator.cents, 2), accumulator.count);
            case LATENCY -> Long.toString(accumulator.latencyMillis / accumulator.count);
        };
    }

    static String formatQuotient(BigDecimal sum, long count) {
        return sum.divide(BigDecimal.valueOf(count), MathContext.DECIMAL64).toPlainString();
    }
}
