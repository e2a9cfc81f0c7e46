package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** Numeric operators and functions. A null operand makes the result null. */
final class ArithmeticFunctions {
    interface BinaryOperation {
        Value apply(Value a, Value b, Value out);
    }

    private ArithmeticFunctions() {}

    static Function<FunctionCallContext, ExpressionEvaluator> compileUnary(BinaryOperator<Value> operation) {
        return compileBinary((number, unused, out) -> operation.apply(number, out));
    }

    /** An omitted second operand defaults to 0. */
    static Function<FunctionCallContext, ExpressionEvaluator> compileBinary(BinaryOperation operation) {
        return call -> {
            CompiledExpression first = call.getOperand(0);
            CompiledExpression second = call.getOperandOrDefault(1, 0);
            Value out = call.out();
            return event -> {
                Value a = first.evaluateNumber(event);
                Value b = second.evaluateNumber(event);
                return a.isNull() || b.isNull() ? out.setNull() : checkDigitLimit(operation.apply(a, b, out));
            };
        };
    }

    /** Clamps the decimal places to the digit limit: a lower value gives the same result at a higher cost. */
    static Function<FunctionCallContext, ExpressionEvaluator> compileRounding(RoundingMode mode) {
        return compileBinary((number, decimalPlaces, out) -> Numbers.round(
                number,
                Math.max(-Limits.MAX_COMPUTED_DIGITS - 1, FunctionCallContext.toInt(decimalPlaces)),
                mode,
                out));
    }

    static Value abs(Value number, Value out) {
        return Numbers.signum(number) < 0 ? Numbers.negate(number, out) : number;
    }

    static Value sign(Value number, Value out) {
        return out.setLong(Numbers.signum(number));
    }

    static Value checkDigitLimit(Value result) {
        if (result.isNull() || result.isCompact()) {
            return result;
        }
        if (Numbers.countPlainDigits(result.number()) > Limits.MAX_COMPUTED_DIGITS) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "a computed number has more than " + Limits.MAX_COMPUTED_DIGITS + " digits");
        }
        return result.setNumber(result.number().stripTrailingZeros());
    }
}
