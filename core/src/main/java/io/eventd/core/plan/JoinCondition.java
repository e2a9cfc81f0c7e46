package io.eventd.core.plan;

import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.expression.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A join's {@code match}, split into the equalities that partition its rows and the remaining condition.
 *
 * @param leftKey evaluated on the left rows; empty only if {@code match} is invalid
 * @param rightKey evaluated on the right rows, so its paths do not start with the alias
 * @param residual evaluated on a left row that has the right row as the field named by the alias
 */
public record JoinCondition(
        List<Expression> leftKey,
        List<Expression> rightKey,
        @Nullable Expression residual) {
    public static JoinCondition split(Expression match, String alias) {
        List<Expression> leftKey = new ArrayList<>();
        List<Expression> rightKey = new ArrayList<>();
        List<Expression> residuals = new ArrayList<>();
        for (Expression conjunct : streamConjuncts(match).toList()) {
            int rightIndex = findRightKeyIndex(conjunct, alias);
            if (rightIndex < 0) {
                residuals.add(conjunct);
            } else {
                leftKey.add(conjunct.children().get(1 - rightIndex));
                rightKey.add(removeAlias(conjunct.children().get(rightIndex)));
            }
        }
        Expression residual = switch (residuals.size()) {
            case 0 -> null;
            case 1 -> residuals.getFirst();
            default -> new Operation(Operator.AND, List.copyOf(residuals));
        };
        return new JoinCondition(List.copyOf(leftKey), List.copyOf(rightKey), residual);
    }

    private static Stream<Expression> streamConjuncts(Expression condition) {
        return condition instanceof Operation operation && operation.operator() == Operator.AND
                ? operation.operands().stream().flatMap(JoinCondition::streamConjuncts)
                : Stream.of(condition);
    }

    /** Returns the index of the right row's operand in an equality between the two rows, or -1. */
    private static int findRightKeyIndex(Expression conjunct, String alias) {
        if (conjunct instanceof Operation(Operator operator, List<Expression> operands) && operator == Operator.EQUAL) {
            for (int index = 0; index < 2; index++) {
                if (readsOnly(
                                operands.get(index),
                                path -> path.startsWith(alias)
                                        && path.segments().size() > 1)
                        && readsOnly(operands.get(1 - index), path -> !path.startsWith(alias))) {
                    return index;
                }
            }
        }
        return -1;
    }

    private static boolean readsOnly(Expression operand, Predicate<FieldPath> isAllowed) {
        List<FieldPath> paths = operand.referencedFields().map(Field::path).toList();
        return !paths.isEmpty() && paths.stream().allMatch(isAllowed);
    }

    private static Expression removeAlias(Expression expression) {
        return switch (expression) {
            case Expression.Literal literal -> literal;
            case Field field -> new Field(field.path().dropFirst());
            case Operation operation -> new Operation(operation.operator(), removeAliases(operation.operands()));
            case Expression.Call call ->
                new Expression.Call(call.name(), removeAliases(call.arguments()), call.filter());
        };
    }

    private static List<Expression> removeAliases(List<Expression> expressions) {
        return expressions.stream().map(JoinCondition::removeAlias).toList();
    }
}
