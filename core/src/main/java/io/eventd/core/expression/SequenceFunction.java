package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.value.Value;
import java.util.List;

/** The meaning of a call that reads the earlier rows of a key. See {@link Call#isSequenceFunction}. */
public sealed interface SequenceFunction {
    /** The value in the row that is {@code rowCount} rows earlier, or null. */
    record Lag(Expression value, int rowCount) implements SequenceFunction {}

    record RowNumber() implements SequenceFunction {}

    /** The number of consecutive rows, ending with this one, that meet the condition. */
    record Streak(Expression condition) implements SequenceFunction {}

    /** An aggregate of this row and the {@code rowCount - 1} rows before it. */
    record MovingAggregate(Call aggregate, int rowCount) implements SequenceFunction {}

    /** Throws an {@link ExpressionException} if the arguments do not suit the function. */
    static SequenceFunction of(Call call) {
        List<Expression> arguments = call.arguments();
        if (call.filter() != null) {
            throw ExpressionCompiler.createUnexpectedFilterError(call.name());
        }
        return switch (call.name()) {
            case "lag" -> {
                ExpressionCompiler.checkArgumentCount("lag", arguments.size(), 1, 2);
                yield new Lag(arguments.getFirst(), arguments.size() == 1 ? 1 : readRowCount("lag", arguments.get(1)));
            }
            case "row_number" -> {
                ExpressionCompiler.checkArgumentCount("row_number", arguments.size(), 0, 0);
                yield new RowNumber();
            }
            case "streak" -> {
                ExpressionCompiler.checkArgumentCount("streak", arguments.size(), 1, 1);
                yield new Streak(arguments.getFirst());
            }
            default -> {
                if (arguments.size() != 2
                        || !(arguments.getFirst() instanceof Call aggregate && aggregate.isAggregate())) {
                    throw new ExpressionException(
                            "only an aggregate takes over (rows n); sequence.by and event time order the other functions");
                }
                yield new MovingAggregate(aggregate, readRowCount("over (rows n)", arguments.get(1)));
            }
        };
    }

    private static int readRowCount(String functionName, Expression argument) {
        if (argument instanceof Literal(Value.Kind kind, String text)
                && kind == Value.Kind.NUMBER
                && text.matches("[1-9]\\d{0,8}")
                && Integer.parseInt(text) <= Limits.MAX_SEQUENCE_ROWS) {
            return Integer.parseInt(text);
        }
        throw new ExpressionException(
                "the row count of " + functionName + " must be a whole number from 1 to " + Limits.MAX_SEQUENCE_ROWS);
    }
}
