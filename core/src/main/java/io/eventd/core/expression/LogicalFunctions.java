package io.eventd.core.expression;

import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.util.stream.IntStream;

/**
 * SQL's three-valued logic and conditional expressions. Operands are evaluated left to right, with short-circuiting.
 */
final class LogicalFunctions {
    private LogicalFunctions() {}

    /** Compiles {@code and}, which short-circuits on false, or {@code or}, which short-circuits on true. */
    static ExpressionEvaluator compileShortCircuit(boolean shortCircuitValue, FunctionCallContext call) {
        CompiledExpression[] operands = IntStream.range(0, call.operandCount())
                .mapToObj(call::requireCondition)
                .toArray(CompiledExpression[]::new);
        Value out = call.out();
        return event -> {
            boolean unknown = false;
            for (CompiledExpression operand : operands) {
                Value condition = operand.evaluateBoolean(event);
                if (condition.isNull()) {
                    unknown = true;
                } else if (condition.isTrue() == shortCircuitValue) {
                    return condition;
                }
            }
            return unknown ? out.setNull() : out.setBoolean(!shortCircuitValue);
        };
    }

    static ExpressionEvaluator compileNot(FunctionCallContext call) {
        CompiledExpression operand = call.requireCondition(0);
        return event -> {
            Value condition = operand.evaluateBoolean(event);
            return condition.isNull() ? condition : call.out().setBoolean(!condition.isTrue());
        };
    }

    static ExpressionEvaluator compileIsNull(FunctionCallContext call) {
        CompiledExpression operand = call.getOperand(0);
        return event -> call.out().setBoolean(operand.evaluate(event).isNull());
    }

    static ExpressionEvaluator compileBooleanTest(boolean expected, FunctionCallContext call) {
        CompiledExpression operand = call.requireCondition(0);
        return event -> {
            Value condition = operand.evaluateBoolean(event);
            return call.out().setBoolean(!condition.isNull() && condition.isTrue() == expected);
        };
    }

    /** The operands are pairs of a condition and a result, and the else result. */
    static ExpressionEvaluator compileSearchedCase(FunctionCallContext call) {
        CompiledExpression[] operands = call.toOperandArray();
        int elseIndex = operands.length - 1;
        for (int i = 0; i < elseIndex; i += 2) {
            call.requireCondition(i);
        }
        return event -> {
            for (int i = 0; i < elseIndex; i += 2) {
                if (operands[i].isTrue(event)) {
                    return operands[i + 1].evaluate(event);
                }
            }
            return operands[elseIndex].evaluate(event);
        };
    }

    static ExpressionEvaluator compileCoalesce(FunctionCallContext call) {
        CompiledExpression[] operands = call.toOperandArray();
        return event -> {
            for (CompiledExpression operand : operands) {
                Value value = operand.evaluate(event);
                if (!value.isNull()) {
                    return value;
                }
            }
            return call.out().setNull();
        };
    }

    static ExpressionEvaluator compileTry(FunctionCallContext call) {
        CompiledExpression operand = call.getOperand(0);
        return event -> {
            try {
                return operand.evaluate(event);
            } catch (RejectedException e) {
                if (e.reason() != RejectionReason.BAD_VALUE) {
                    throw e;
                }
                return call.out().setNull();
            }
        };
    }
}
