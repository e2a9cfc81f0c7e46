package io.eventd.audit.row;

import io.eventd.core.config.NamedExpression;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.plan.UnnestNode;
import java.util.List;
import java.util.stream.Stream;

/**
 * A path from an origin to a node that drops no row, and continues through the first input of each keyed operator.
 *
 * @param conditions the filters before the first keyed operator, which can be evaluated on the rows of {@code path}
 * @param operators the keyed operators on the path, in order. The fields that they add cannot be evaluated
 */
public record UnfilteredPath(RowPath path, List<Condition> conditions, List<KeyedOperatorNode> operators) {
    public record Condition(Expression expression, CompiledExpression compiled) {}

    public static Stream<UnfilteredPath> streamPaths(OriginRows origin, StreamNode node) {
        if (origin.isOrigin(node)) {
            return Stream.of(new UnfilteredPath(origin.createEmptyPath(), List.of(), List.of()));
        }
        return switch (node) {
            case SourceNode _, TableNode _ -> Stream.empty();
            case UnionNode union -> union.inputs().stream().flatMap(input -> streamPaths(origin, input));
            default -> streamPaths(origin, node.inputs().getFirst()).map(path -> path.appendStep(node));
        };
    }

    /** Returns true if a join or a sequence is on the path. */
    public boolean isOrdered() {
        return operators.stream().anyMatch(operator -> !(operator instanceof LookupNode));
    }

    private UnfilteredPath appendStep(StreamNode step) {
        return switch (step) {
            case SourceNode _, TableNode _, UnionNode _, DedupeNode _ -> this;
            case UnnestNode unnest -> withPath(path.withUnnest(unnest.element()));
            case ProjectNode project -> withFields(project.fields());
            case FilterNode filter -> operators.isEmpty() ? withCondition(Expression.parse(filter.condition())) : this;
            case LookupNode lookup -> withOperator(lookup, path.withUnavailableField(lookup.alias()));
            case JoinNode join -> withOperator(join, path.withUnavailableField(join.alias()));
            case SequenceNode sequence -> withOperator(sequence, path);
        };
    }

    private UnfilteredPath withFields(List<NamedExpression> fields) {
        RowPath extended = path;
        for (NamedExpression field : fields) {
            extended = !operators.isEmpty() && hasSequenceCall(Expression.parse(field.expression()))
                    ? extended.withUnavailableField(field.name())
                    : extended.withFields(List.of(field));
        }
        return withPath(extended);
    }

    private static boolean hasSequenceCall(Expression expression) {
        return (expression instanceof Expression.Call call && call.isSequenceFunction())
                || expression.children().stream().anyMatch(UnfilteredPath::hasSequenceCall);
    }

    private UnfilteredPath withPath(RowPath extended) {
        return new UnfilteredPath(extended, conditions, operators);
    }

    private UnfilteredPath withCondition(Expression expression) {
        Condition condition = new Condition(expression, path.createCompiler().compileCondition(expression));
        return new UnfilteredPath(path, append(conditions, condition), operators);
    }

    private UnfilteredPath withOperator(KeyedOperatorNode operator, RowPath extended) {
        return new UnfilteredPath(extended, conditions, append(operators, operator));
    }

    private static <T> List<T> append(List<T> list, T element) {
        return Stream.concat(list.stream(), Stream.of(element)).toList();
    }
}
