package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Rewrites the operators that have an interval as an operand. An interval shows that the other operand is a time, which
 * may be text or have any epoch unit, so plain arithmetic on it would be wrong.
 */
final class IntervalRewriter {
    private static final Set<String> CLOCK_KEYWORDS = Set.of("current_timestamp", "current_date", "localtimestamp");

    private IntervalRewriter() {}

    static Expression rewrite(Operation operation) {
        List<Expression> operands = operation.operands();
        return switch (operation.operator()) {
            case ADD, SUBTRACT -> rewriteSum(operation, operands.get(0), operands.get(1));
            case MULTIPLY ->
                isIntervalOperator(operands.get(0))
                        ? multiply(operands.get(0), operands.get(1))
                        : isIntervalOperator(operands.get(1)) ? multiply(operands.get(1), operands.get(0)) : operation;
            case UNARY_MINUS ->
                isIntervalOperator(operands.getFirst()) ? multiply(operands.getFirst(), Literal.of(-1)) : operation;
            case EQUAL,
                    NOT_EQUAL,
                    LESS_THAN,
                    LESS_THAN_OR_EQUAL,
                    GREATER_THAN,
                    GREATER_THAN_OR_EQUAL,
                    BETWEEN,
                    DIVIDE ->
                isDurationContext(operation)
                        ? new Operation(
                                operation.operator(),
                                operands.stream()
                                        .map(operand ->
                                                findDurationMillis(operand).orElse(operand))
                                        .toList())
                        : operation;
            default -> operation;
        };
    }

    /** Returns the milliseconds of an interval, or of a difference whose operands are taken to be times. */
    static Optional<Expression> findDurationMillis(Expression expression) {
        if (isInterval(expression)) {
            return Optional.of(expression);
        }
        if (expression instanceof Operation(Operator operator, List<Expression> times)
                && operator == Operator.SUBTRACT) {
            return Optional.of(new Operation(
                    operator,
                    times.stream().map(IntervalRewriter::toEpochMillis).toList()));
        }
        if (expression instanceof Call call
                && call.name().equals("abs")
                && call.arguments().size() == 1) {
            return findDurationMillis(call.arguments().getFirst()).map(millis -> Call.of("abs", millis));
        }
        return Optional.empty();
    }

    private static boolean isDurationContext(Operation operation) {
        return operation.operator() == Operator.DIVIDE
                ? isInterval(operation.operands().getLast())
                : operation.operands().stream().anyMatch(IntervalRewriter::isInterval);
    }

    private static Expression toEpochMillis(Expression time) {
        return isCallOf("epoch_ms", time) ? time : Call.of("epoch_ms", time);
    }

    private static Expression rewriteSum(Operation sum, Expression left, Expression right) {
        boolean subtracts = sum.operator() == Operator.SUBTRACT;
        boolean leftIsInterval = isInterval(left);
        if (leftIsInterval == isInterval(right)) {
            // In PostgreSQL the unit would be days, and here it would be milliseconds.
            if (isCallOf("to_date", left) || isCallOf("to_date", right)) {
                throw new ExpressionException("arithmetic on a date needs a unit; write d + interval '7' day"
                        + " or timestampdiff(day, earlier, later)");
            }
            return sum;
        }
        if (leftIsInterval && subtracts) {
            throw new ExpressionException("only an interval can be subtracted from an interval");
        }
        Expression time = leftIsInterval ? right : left;
        if (time instanceof Field && CLOCK_KEYWORDS.contains(CallRewriter.toLowerCaseName(time))) {
            throw new ExpressionException(DialectFunctions.findAdvice(CallRewriter.toLowerCaseName(time))
                    .orElseThrow());
        }
        Operation interval = toIntervalOperator(leftIsInterval ? left : right);
        Operation addend = subtracts ? multiply(interval, Literal.of(-1)) : interval;
        return new Operation(
                Operator.ADD_INTERVAL,
                Stream.concat(Stream.of(time), addend.operands().stream()).toList());
    }

    /** The factor is kept apart from the length, so that {@code n * interval '1' month} follows the calendar. */
    private static Operation multiply(Expression interval, Expression factor) {
        List<Expression> operands = toIntervalOperator(interval).operands();
        Expression product = operands.getFirst().equals(Literal.of(1))
                ? factor
                : Operation.of(Operator.MULTIPLY, operands.getFirst(), factor);
        return new Operation(
                Operator.INTERVAL,
                Stream.concat(Stream.of(product), operands.stream().skip(1)).toList());
    }

    /** A sum or a quotient of intervals evaluates to milliseconds. */
    private static Operation toIntervalOperator(Expression interval) {
        return isIntervalOperator(interval)
                ? (Operation) interval
                : DateUnit.MILLISECOND.length().toOperation(interval);
    }

    private static boolean isInterval(Expression expression) {
        if (!(expression instanceof Operation(Operator operator, List<Expression> operands)) || operands.isEmpty()) {
            return false;
        }
        return switch (operator) {
            case INTERVAL -> true;
            case ADD, SUBTRACT, UNARY_MINUS, UNARY_PLUS -> isInterval(operands.getFirst());
            case MULTIPLY -> operands.stream().anyMatch(IntervalRewriter::isInterval);
            case DIVIDE -> operands.size() == 2 && isInterval(operands.getFirst()) && !isInterval(operands.getLast());
            default -> false;
        };
    }

    private static boolean isIntervalOperator(Expression expression) {
        return expression instanceof Operation operation
                && operation.operator() == Operator.INTERVAL
                && !operation.operands().isEmpty();
    }

    private static boolean isCallOf(String name, Expression expression) {
        return expression instanceof Call call && call.name().equals(name);
    }
}
