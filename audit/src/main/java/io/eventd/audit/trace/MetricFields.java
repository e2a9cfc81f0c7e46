package io.eventd.audit.trace;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.expression.Expression;
import java.util.List;
import java.util.stream.Stream;

/** Finds the fields that a metric reads from its rows. */
public final class MetricFields {
    private MetricFields() {}

    /** Returns those of {@code by}, of the aggregate calls and of {@code where}, in that order. */
    public static List<Expression.Field> listFields(Metric metric) {
        Stream<Expression> calls = Stream.concat(
                        metric.values().stream().map(NamedExpression::expression), Stream.ofNullable(metric.having()))
                .map(Expression::parse)
                .flatMap(MetricFields::streamNodes)
                .filter(node -> node instanceof Expression.Call call && call.isAggregate());
        return Stream.of(
                        metric.by().stream().map(Expression::parse),
                        calls,
                        Stream.ofNullable(metric.where()).map(Expression::parse))
                .flatMap(expressions -> expressions.flatMap(MetricFields::streamNodes))
                .flatMap(node -> node instanceof Expression.Field field ? Stream.of(field) : Stream.empty())
                .distinct()
                .toList();
    }

    private static Stream<Expression> streamNodes(Expression expression) {
        return Stream.concat(
                Stream.of(expression), expression.children().stream().flatMap(MetricFields::streamNodes));
    }
}
