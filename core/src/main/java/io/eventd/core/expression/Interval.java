package io.eventd.core.expression;

import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;

/** A length of time. Its parts are separate because months and days vary in length. */
record Interval(long months, long days, long millis) {
    static final long MILLIS_PER_DAY = 86_400_000;

    /** Reads the last three operands of {@link Operator#INTERVAL} or {@link Operator#ADD_INTERVAL}. */
    static Interval readOperands(FunctionCallContext call) {
        int index = call.operandCount() - 3;
        return new Interval(readPart(call, index), readPart(call, index + 1), readPart(call, index + 2));
    }

    /** Returns an {@link Operator#INTERVAL} of {@code factor} times this length. */
    Operation toOperation(Expression factor) {
        return Operation.of(Operator.INTERVAL, factor, Literal.of(months), Literal.of(days), Literal.of(millis));
    }

    private static long readPart(FunctionCallContext call, int index) {
        call.getOperand(index).requireConstant("the length of an interval");
        return call.getOperand(index)
                .evaluateNumber(FunctionCallContext.NO_EVENT)
                .number()
                .longValue();
    }
}
