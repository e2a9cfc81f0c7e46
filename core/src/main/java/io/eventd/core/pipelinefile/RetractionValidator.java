package io.eventd.core.pipelinefile;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.expression.Expression;
import java.util.Map;
import java.util.stream.Stream;

/** Rejects what a metric cannot compute from an input that retracts rows. */
final class RetractionValidator {
    private static final String CAUSE =
            " cannot retract a row, which a table, a join or a sequence upstream may require; ";

    private static final Map<String, String> REMEDIES_BY_AGGREGATE =
            Map.of("recent", "use last or max_by", "approx_count_distinct", "use count(distinct x)");

    private RetractionValidator() {}

    static void validateMetric(ConfigNode metric, WindowSpec window) {
        if (window instanceof WindowSpec.Session) {
            metric.get("window").reportError("a session" + CAUSE + "use a window with a size");
        }
        Stream.concat(metric.get("values").getEntries().values().stream(), Stream.of(metric.get("having")))
                .forEach(node ->
                        RowExpressionValidator.validate(node, expression -> rejectAggregates(expression, node)));
    }

    private static void rejectAggregates(Expression expression, ConfigNode node) {
        if (expression instanceof Expression.Call call && !AggregateFunctions.supportsRetraction(call.name())) {
            node.reportError(call.name() + CAUSE + REMEDIES_BY_AGGREGATE.get(call.name()));
        }
        expression.children().forEach(child -> rejectAggregates(child, node));
    }
}
