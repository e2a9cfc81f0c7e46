package io.eventd.core.plan;

import io.eventd.core.Digests;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.expression.Expression;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.OperatorMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives the state names of keyed operators from their semantics and from everything upstream. The names of sources
 * and streams are no part of them. The names are stored, so a new setting may contribute only when a file uses it.
 */
final class StateNames {
    private final OperatorMetadata metadata;
    private final String suffix;

    /** @param backfill the backfill of the metrics downstream, which has its own instance of each operator; may be null */
    StateNames(OperatorMetadata metadata, @Nullable Backfill backfill) {
        this.metadata = metadata;
        suffix = backfill == null ? "" : "-" + backfill.id();
    }

    String nameTable(SourceNode source) {
        return "table-" + digestNode(source) + suffix;
    }

    String nameLookup(StreamNode input, StreamNode table, String alias, List<Expression> key) {
        return "lookup-" + digest(digestNode(input), digestNode(table), alias, digestExpressions(key)) + suffix;
    }

    String nameJoin(StreamNode left, StreamNode right, StreamConfig.Join join, JoinCondition condition) {
        return "join-"
                + digest(
                        digestNode(left),
                        digestNode(right),
                        join.alias(),
                        digestExpressions(condition.leftKey()),
                        digestExpressions(condition.rightKey()),
                        digestExpressions(
                                Stream.ofNullable(condition.residual()).toList()),
                        join.withinMillis(),
                        join.beforeMillis(),
                        join.all())
                + suffix;
    }

    String nameSequence(
            StreamNode input,
            List<Expression> by,
            @Nullable Long expireMillis,
            List<NamedExpression> fields,
            List<SequenceCall> calls) {
        String callsDigest = Digests.digestValues(calls.stream()
                .map(call -> call.visibleFieldCount() + ":" + call.call().canonical()));
        return "sequence-"
                + digest(
                        digestNode(input),
                        digestExpressions(by),
                        String.valueOf(expireMillis),
                        digestFields(fields),
                        callsDigest)
                + suffix;
    }

    /** A source's decoding settings, key and dedupe are omitted: they cannot change while the state is kept. */
    private String digestNode(StreamNode node) {
        return switch (node) {
            case SourceNode source -> digest("source", metadata.getSourceId(source.config()));
            case KeyedOperatorNode keyed -> keyed.stateName();
            case DedupeNode dedupe -> digestNode(dedupe.input());
            case UnionNode union ->
                digest("union", Digests.digestValues(union.inputs().stream().map(this::digestNode)));
            case UnnestNode unnest ->
                digest("unnest", digestNode(unnest.input()), digestFields(List.of(unnest.element())));
            case ProjectNode project -> digest("fields", digestNode(project.input()), digestFields(project.fields()));
            case FilterNode filter ->
                digest(
                        "where",
                        digestNode(filter.input()),
                        Expression.parse(filter.condition()).canonical());
        };
    }

    private static String digestFields(List<NamedExpression> fields) {
        return Digests.digestValues(fields.stream()
                .flatMap(field -> Stream.of(
                        field.name(), Expression.parse(field.expression()).canonical())));
    }

    private static String digestExpressions(List<Expression> expressions) {
        return Digests.digestValues(expressions.stream().map(Expression::canonical));
    }

    private static String digest(Object... values) {
        return Digests.digestValues(Stream.of(values));
    }
}
