package io.eventd.audit.row;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.plan.UnnestNode;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one origin, which is a source or a keyed operator. It builds the paths of stateless steps that start there,
 * and is the scope in which their names are resolved last.
 */
public abstract class OriginRows implements ExpressionCompiler.Scope {
    private final StreamNode origin;
    private final JsonValues jsonValues;
    private @Nullable Row selectedRow;

    protected OriginRows(StreamNode origin) {
        this.origin = origin;
        SourceConfig.Format format = origin.rowSources().getFirst().config().format();
        jsonValues = new JsonValues(format instanceof SourceConfig.Format.Json json ? json.nulls() : List.of());
    }

    /** Returns each path from this origin to {@code node}. A union may have several, or none. */
    public final Stream<RowPath> streamPaths(StreamNode node) {
        return switch (node) {
            case SourceNode _, KeyedOperatorNode _ -> isOrigin(node) ? Stream.of(createEmptyPath()) : Stream.empty();
            case UnionNode union -> union.inputs().stream().flatMap(this::streamPaths);
            // Duplicates are resolved by sorting, after each event has been classified.
            case DedupeNode dedupe -> streamPaths(dedupe.input());
            case UnnestNode unnest -> streamPaths(unnest.input()).map(path -> path.withUnnest(unnest.element()));
            case ProjectNode project -> streamPaths(project.input()).map(path -> path.withFields(project.fields()));
            case FilterNode filter -> streamPaths(filter.input()).map(path -> path.withFilter(filter.condition()));
        };
    }

    /** Returns the index of each of {@link #streamPaths} among the paths from all origins, in the order of {@code from}. */
    public final List<Integer> listPathIndexes(StreamNode node) {
        List<StreamNode> origins = streamPathOrigins(node).toList();
        return IntStream.range(0, origins.size())
                .filter(pathIndex -> isOrigin(origins.get(pathIndex)))
                .boxed()
                .toList();
    }

    /** Returns the index of this origin among those of {@code node}, or 0 if it has no path to it. */
    public final int findOriginIndex(StreamNode node) {
        List<StreamNode> origins = node.origins();
        return IntStream.range(0, origins.size())
                .filter(index -> isOrigin(origins.get(index)))
                .findFirst()
                .orElse(0);
    }

    /** Returns a compiler of expressions over this origin's rows with the computed {@code fields}. */
    public final ExpressionCompiler createCompiler(List<NamedExpression> fields) {
        return createEmptyPath().withFields(fields).createCompiler();
    }

    /** Returns the row of {@code event}, before any step. */
    public final Row createRow(Event event) {
        return new Row(event);
    }

    /** Makes compiled expressions read {@code row}, and returns the event to evaluate them on. */
    public final Event select(Row row) {
        selectedRow = row;
        return row.event();
    }

    @Override
    public final ExpressionEvaluator resolveAggregate(Expression.Call call) {
        throw new IllegalStateException("The aggregate " + call.name() + " is in an expression over a single row");
    }

    @Override
    public final ExpressionEvaluator resolveSequenceCall(Expression.Call call) {
        return resolveSequenceCall(call, 0);
    }

    /** Resolves a call whose arguments see the first {@code visibleFieldCount} computed fields. */
    protected ExpressionEvaluator resolveSequenceCall(Expression.Call call, int visibleFieldCount) {
        throw new IllegalStateException("The sequence function " + call.name() + " does not follow a sequence");
    }

    final Row getSelectedRow() {
        return Objects.requireNonNull(selectedRow);
    }

    final ExpressionCompiler createCompiler(ExpressionCompiler.Scope scope) {
        return new ExpressionCompiler(scope, origin.time());
    }

    final JsonValues jsonValues() {
        return jsonValues;
    }

    /** A keyed operator outlives the epoch of its node, so its state name identifies it. */
    final boolean isOrigin(StreamNode node) {
        return origin instanceof KeyedOperatorNode own
                ? node instanceof KeyedOperatorNode keyed && keyed.stateName().equals(own.stateName())
                : origin.equals(node);
    }

    private static Stream<StreamNode> streamPathOrigins(StreamNode node) {
        return node instanceof SourceNode || node instanceof KeyedOperatorNode
                ? Stream.of(node)
                : node.inputs().stream().flatMap(OriginRows::streamPathOrigins);
    }

    final RowPath createEmptyPath() {
        return new RowPath(this, this, UnaryOperator.identity());
    }
}
