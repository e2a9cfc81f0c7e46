package io.eventd.core.plan;

import io.eventd.core.config.Metric;
import io.eventd.core.config.MetricInput;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.expression.Expression;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.OperatorMetadata;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Resolves the names of sources and streams to nodes. Equal nodes are one operator of the plan, and so are keyed
 * operators with the same state name. */
public final class PlanBuilder {
    private final OperatorMetadata metadata;
    private final List<SourceNode> sources;
    private final Set<OperatorNode> operators = new LinkedHashSet<>();
    private final Map<String, KeyedOperatorNode> keyedOperatorsByStateName = new LinkedHashMap<>();
    private final List<MetricNode> metrics = new ArrayList<>();
    private StateNames stateNames;

    public PlanBuilder(List<SourceConfig> configs, OperatorMetadata metadata) {
        this.metadata = metadata;
        stateNames = new StateNames(metadata, null);
        sources = configs.stream().map(SourceNode::new).toList();
        sources.forEach(this::addDedupe);
    }

    public MetricNode addMetric(Metric metric, MetricInput input) {
        return addMetric(metric, input, null);
    }

    /** Metrics share a keyed operator only if they have the same {@code backfill}. */
    MetricNode addMetric(Metric metric, MetricInput input, @Nullable Backfill backfill) {
        stateNames = new StateNames(metadata, backfill);
        metrics.add(new MetricNode(metric, addUnion(metric.from(), input)));
        return metrics.getLast();
    }

    PipelinePlan build() {
        return new PipelinePlan(
                sources, List.copyOf(operators), List.copyOf(keyedOperatorsByStateName.values()), metrics, metadata);
    }

    /** Returns the node that produces the rows of all of {@code names}, which {@code input} must define. */
    public StreamNode addUnion(List<String> names, MetricInput input) {
        List<StreamNode> nodes =
                names.stream().map(name -> addNamed(name, input)).toList();
        return nodes.size() == 1 ? nodes.getFirst() : new UnionNode(nodes);
    }

    private StreamNode addNamed(String name, MetricInput input) {
        for (MetricInput.SourceReference reference : input.sources()) {
            if (reference.name().equals(name)) {
                SourceNode source = findSource(reference);
                StreamNode rows = source.isTable()
                        ? addKeyed(new TableNode(stateNames.nameTable(source), source))
                        : addDedupe(source);
                return addFields(rows, name, reference.fields());
            }
        }
        StreamConfig stream = input.streams().stream()
                .filter(candidate -> candidate.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No source or stream is named " + name));
        StreamNode node = addUnion(stream.from(), input);
        if (stream.unnest() != null) {
            node = addOperator(new UnnestNode(node, name, stream.unnest()));
        }
        for (StreamConfig.Lookup lookup : stream.lookups()) {
            node = addLookup(node, addNamed(lookup.table(), input), name, lookup);
        }
        for (StreamConfig.Join join : stream.joins()) {
            node = addJoin(node, addUnion(join.from(), input), name, join);
        }
        if (stream.sequence() != null) {
            node = addSequence(node, stream, stream.sequence());
        }
        node = addFields(node, name, stream.fields());
        return stream.where() == null ? node : addOperator(new FilterNode(node, name, stream.where()));
    }

    private StreamNode addLookup(StreamNode input, StreamNode table, String streamName, StreamConfig.Lookup lookup) {
        List<Expression> key = lookup.key().stream().map(Expression::parse).toList();
        String stateName = stateNames.nameLookup(input, table, lookup.alias(), key);
        return addKeyed(new LookupNode(stateName, streamName, input, table, lookup.alias(), key));
    }

    private StreamNode addJoin(StreamNode left, StreamNode right, String streamName, StreamConfig.Join join) {
        JoinCondition condition = JoinCondition.split(Expression.parse(join.match()), join.alias());
        String stateName = stateNames.nameJoin(left, right, join, condition);
        return addKeyed(new JoinNode(
                stateName,
                streamName,
                left,
                right,
                join.alias(),
                condition,
                join.withinMillis(),
                join.beforeMillis(),
                join.all()));
    }

    private StreamNode addSequence(StreamNode input, StreamConfig stream, StreamConfig.Sequence sequence) {
        List<Expression> by = sequence.by().stream().map(Expression::parse).toList();
        List<SequenceCall> calls = SequenceCall.findAll(stream);
        int fieldCount =
                calls.stream().mapToInt(SequenceCall::visibleFieldCount).max().orElse(0);
        List<NamedExpression> fields = stream.fields().subList(0, fieldCount);
        String stateName = stateNames.nameSequence(input, by, sequence.expireMillis(), fields, calls);
        return addKeyed(new SequenceNode(stateName, stream.name(), input, by, sequence.expireMillis(), fields, calls));
    }

    private StreamNode addKeyed(KeyedOperatorNode operator) {
        return keyedOperatorsByStateName.computeIfAbsent(operator.stateName(), stateName -> operator);
    }

    private SourceNode findSource(MetricInput.SourceReference reference) {
        return sources.stream()
                .filter(source -> source.config().readsAnyOf(reference.topics()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("No source reads the topics " + reference.topics()));
    }

    private StreamNode addDedupe(SourceNode source) {
        SourceConfig.Dedupe dedupe = source.config().dedupe();
        return dedupe == null ? source : addOperator(new DedupeNode(source, dedupe.fields(), dedupe.withinMillis()));
    }

    private StreamNode addFields(StreamNode input, String streamName, List<NamedExpression> fields) {
        return fields.isEmpty() ? input : addOperator(new ProjectNode(input, streamName, fields));
    }

    private OperatorNode addOperator(OperatorNode operator) {
        operators.add(operator);
        return operator;
    }
}
