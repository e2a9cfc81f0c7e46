package io.eventd.engine.table;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnnestNode;
import java.util.Comparator;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the consumers of a table's rows depend on. An update that changes none of it is not emitted. */
enum RowDependency {
    FIELDS,
    FIELDS_AND_TIME,
    /** The record's own position or timestamp, which every update changes. */
    RECORD;

    static RowDependency find(PipelinePlan plan, TableNode table) {
        return findGreatest(plan.metrics().stream()
                .filter(node -> hasRowsOf(node.input(), table))
                .flatMap(node -> Stream.of(findInMetric(node), findInSteps(node.input(), table))));
    }

    private static boolean hasRowsOf(StreamNode node, TableNode table) {
        return node.rowSources().contains(table.source());
    }

    private static RowDependency findInMetric(MetricNode node) {
        Metric metric = node.metric();
        // A total that also reads a stream may have a cutover time, which selects rows by their time.
        boolean ignoresTime = metric.window() instanceof WindowSpec.Total
                && node.input().rowSources().stream().allMatch(SourceNode::isTable);
        Stream<String> texts = Stream.of(
                        metric.values().stream().map(NamedExpression::expression),
                        metric.by().stream(),
                        Stream.ofNullable(metric.where()),
                        Stream.ofNullable(metric.having()))
                .flatMap(Function.identity());
        return findGreatest(Stream.concat(
                texts.map(Expression::parse).map(RowDependency::findInExpression),
                Stream.of(ignoresTime ? FIELDS : FIELDS_AND_TIME)));
    }

    private static RowDependency findInSteps(StreamNode node, TableNode table) {
        if (node instanceof TableNode || !hasRowsOf(node, table)) {
            return FIELDS;
        }
        if (node instanceof KeyedOperatorNode) {
            return RECORD;
        }
        Stream<String> texts = switch (node) {
            case ProjectNode project -> project.fields().stream().map(NamedExpression::expression);
            case UnnestNode unnest -> Stream.of(unnest.element().expression());
            case FilterNode filter -> Stream.of(filter.condition());
            default -> Stream.empty();
        };
        return findGreatest(Stream.concat(
                texts.map(Expression::parse).map(RowDependency::findInExpression),
                node.inputs().stream().map(input -> findInSteps(input, table))));
    }

    private static RowDependency findInExpression(Expression expression) {
        if (expression.equals(EventScope.TIME)) {
            return FIELDS_AND_TIME;
        }
        if (expression.equals(EventScope.TIMESTAMP)
                || expression.equals(Expression.Field.named("_topic"))
                || (expression instanceof Expression.Call call && AggregateFunctions.readsEventPosition(call.name()))) {
            return RECORD;
        }
        return findGreatest(expression.children().stream().map(RowDependency::findInExpression));
    }

    private static RowDependency findGreatest(Stream<RowDependency> dependencies) {
        return dependencies.max(Comparator.naturalOrder()).orElse(FIELDS);
    }
}
