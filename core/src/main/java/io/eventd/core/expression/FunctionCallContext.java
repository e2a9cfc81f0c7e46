package io.eventd.core.expression;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.util.List;

/** The input for compiling one call: its compiled operands, and the reusable value that receives its result. */
record FunctionCallContext(String functionName, List<CompiledExpression> operands, Value out, TimeSettings time) {
    /** A search costs at most the length of the text times this limit. */
    static final int MAX_SEARCH_BYTES = 256;

    /** A placeholder for evaluating constants, which read no field. */
    static final Event NO_EVENT = new Event(0);

    CompiledExpression getOperand(int index) {
        return operands.get(index);
    }

    int operandCount() {
        return operands.size();
    }

    CompiledExpression[] toOperandArray() {
        return operands.toArray(CompiledExpression[]::new);
    }

    /** Returns the operand, or the constant {@code defaultValue} if the call omits it. */
    CompiledExpression getOperandOrDefault(int index, long defaultValue) {
        var literal = Expression.Literal.of(defaultValue);
        return index < operandCount()
                ? getOperand(index)
                : new CompiledExpression(literal, new ExpressionEvaluator.Constant(literal.toValue()));
    }

    /** Returns the operand, and rejects one that can never be a boolean. */
    CompiledExpression requireCondition(int index) {
        return ExpressionCompiler.requireCondition(getOperand(index));
    }

    Value requireConstantText(int index, String parameterName) {
        getOperand(index).requireConstant("the " + parameterName + " of " + functionName);
        return getOperand(index).evaluateText(NO_EVENT);
    }

    /** Returns the UTF-8 bytes of a constant operand that the function searches for. */
    byte[] requireSearchBytes(int index, String parameterName) {
        byte[] bytes = requireConstantText(index, parameterName).utf8().toByteArray();
        if (bytes.length > MAX_SEARCH_BYTES) {
            throw new ExpressionException(
                    "the %s of %s may have at most %d bytes".formatted(parameterName, functionName, MAX_SEARCH_BYTES));
        }
        return bytes;
    }

    /** Truncates a position or a count to an int, clamped to a magnitude that exceeds the length of any text. */
    static int toInt(Value number) {
        int maxMagnitude = 1 << 29;
        return number.isCompact() && number.scale() == 0
                ? Math.clamp(number.unscaled(), -maxMagnitude, maxMagnitude)
                : number.number()
                        .min(BigDecimal.valueOf(maxMagnitude))
                        .max(BigDecimal.valueOf(-maxMagnitude))
                        .intValue();
    }
}
