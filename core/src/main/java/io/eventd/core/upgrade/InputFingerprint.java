package io.eventd.core.upgrade;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.OperatorNode;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.plan.UnnestNode;
import io.eventd.core.upgrade.ComputedFields.Definition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a metric's results depend on upstream of it: its sources and, on each path from one, the unnests, the filters
 * and the computed fields that it reads. A keyed operator stands for everything upstream of it. The names of sources and streams are no part of it.
 */
final class InputFingerprint {
    /** The canonical text of each path, by the least topic of the path's source. */
    private final Map<String, List<String>> pathsByTopic = new TreeMap<>();

    private final Map<String, String> settings = new TreeMap<>();
    private final List<Expression.Field> metricFields;

    InputFingerprint(MetricNode node) {
        metricFields = listEventFields(node.metric());
        addPaths(node.input(), new ArrayDeque<>());
    }

    /** Returns true if the metric reads the decoded fields of one source, which is all that eventd 0.1 could express. */
    boolean isDirect() {
        return List.copyOf(pathsByTopic.values()).equals(List.of(List.of("")));
    }

    /** It is part of a stored digest. */
    String toText() {
        return pathsByTopic.toString();
    }

    /** Names what differs, for the user. Both must be fingerprints of plans that have the same sources. */
    Optional<String> describeChangeSince(InputFingerprint previous) {
        if (pathsByTopic.equals(previous.pathsByTopic)) {
            return Optional.empty();
        }
        if (!pathsByTopic.keySet().equals(previous.pathsByTopic.keySet())) {
            return Optional.of("its sources");
        }
        List<String> changed = listSettingsNotIn(previous);
        List<String> causes = changed.isEmpty() ? previous.listSettingsNotIn(this) : changed;
        return Optional.of(causes.isEmpty() ? "its streams" : String.join(", ", causes));
    }

    private List<String> listSettingsNotIn(InputFingerprint other) {
        return settings.entrySet().stream()
                .filter(setting -> !other.settings.containsValue(setting.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void addPaths(StreamNode node, Deque<OperatorNode> downstream) {
        switch (node) {
            case SourceNode source -> addPath(source, formatPath(downstream));
            case KeyedOperatorNode keyed -> {
                addUpstreamSettings(keyed);
                String path = keyed.stateName() + ";" + formatPath(downstream);
                keyed.sources().forEach(source -> addPath(source, path));
            }
            case UnionNode union -> union.inputs().forEach(input -> addPaths(input, downstream));
            case OperatorNode operator -> {
                downstream.addFirst(operator);
                addPaths(operator.input(), downstream);
                downstream.removeFirst();
            }
        }
    }

    private void addPath(SourceNode source, String path) {
        pathsByTopic
                .computeIfAbsent(Collections.min(source.topics()), topic -> new ArrayList<>())
                .add(path);
    }

    /** A state name covers all of these settings, but cannot tell the user which of them changed. */
    private void addUpstreamSettings(StreamNode node) {
        node.inputs().forEach(this::addUpstreamSettings);
        switch (node) {
            case SourceNode source -> {}
            case UnionNode union -> {}
            case DedupeNode dedupe -> {}
            case UnnestNode unnest ->
                addSetting(
                        "unnest",
                        unnest.streamName(),
                        unnest.element().name(),
                        unnest.element().expression());
            case ProjectNode project ->
                project.fields()
                        .forEach(field -> addSetting(
                                "field " + field.name(), project.streamName(), field.name(), field.expression()));
            case FilterNode filter -> addSetting("where", filter.streamName(), "", filter.condition());
            case KeyedOperatorNode keyed ->
                settings.put(
                        keyed.describeStep() + " of " + keyed.streamName(),
                        keyed.describeStep() + listParameters(keyed));
        }
    }

    private void addSetting(String setting, String streamName, String fieldName, String expression) {
        settings.put(
                setting + " of " + streamName,
                setting + ":" + fieldName + "=" + Expression.parse(expression).canonical());
    }

    private static List<Object> listParameters(KeyedOperatorNode operator) {
        return switch (operator) {
            case TableNode table -> List.of();
            case LookupNode lookup -> List.of(lookup.key());
            case JoinNode join -> List.of(join.condition(), join.withinMillis(), join.beforeMillis(), join.all());
            case SequenceNode sequence -> Arrays.asList(sequence.by(), sequence.expireMillis(), sequence.calls());
        };
    }

    private String formatPath(Iterable<OperatorNode> operators) {
        ComputedFields fields = new ComputedFields();
        List<Definition> steps = new ArrayList<>();
        int unnestCount = 0;
        for (OperatorNode operator : operators) {
            switch (operator) {
                // A source's dedupe cannot change while the state is kept.
                case DedupeNode dedupe -> {}
                case ProjectNode project -> fields.addFields(project.streamName(), project.fields());
                case UnnestNode unnest ->
                    steps.add(fields.addField(
                            "unnest of " + unnest.streamName(), "element" + unnestCount++, unnest.element()));
                case FilterNode filter ->
                    steps.add(fields.define(
                            "where of " + filter.streamName(), "where", Expression.parse(filter.condition())));
            }
        }
        Map<String, Definition> readFields = fields.findDefinitions(metricFields.stream());
        Stream.concat(steps.stream(), readFields.values().stream())
                .forEach(definition -> settings.putAll(definition.settings()));
        return steps.stream().map(step -> step.digest() + ";").collect(Collectors.joining())
                + ComputedFields.formatDigests(readFields);
    }

    private static List<Expression.Field> listEventFields(Metric metric) {
        Stream<Expression> rowExpressions = Stream.concat(Stream.ofNullable(metric.where()), metric.by().stream())
                .map(Expression::parse);
        Stream<Expression> aggregateOperands = Stream.concat(
                        Stream.ofNullable(metric.having()),
                        metric.values().stream().map(NamedExpression::expression))
                .map(Expression::parse)
                .flatMap(InputFingerprint::findAggregateOperands);
        return Stream.concat(rowExpressions, aggregateOperands)
                .flatMap(Expression::referencedFields)
                .toList();
    }

    /** Outside an aggregate, a name refers to another value or to an expression of {@code by}. */
    private static Stream<Expression> findAggregateOperands(Expression expression) {
        return switch (expression) {
            case Expression.Call call
            when call.isAggregate() -> Stream.concat(call.arguments().stream(), Stream.ofNullable(call.filter()));
            case Expression.Call call -> call.arguments().stream().flatMap(InputFingerprint::findAggregateOperands);
            case Expression.Operation operation ->
                operation.operands().stream().flatMap(InputFingerprint::findAggregateOperands);
            case Expression.Field field -> Stream.empty();
            case Expression.Literal literal -> Stream.empty();
        };
    }
}
