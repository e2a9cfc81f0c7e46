package io.eventd.engine.sequence;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.SequenceFunction;
import io.eventd.core.metric.PartialAggregator;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.value.Value;

/** Evaluates one call of a sequence function. The format of its operands is stored in keyed state. */
sealed interface CallEvaluator
        permits CallEvaluator.Lag, CallEvaluator.RowNumber, CallEvaluator.Streak, MovingAggregate {
    static CallEvaluator compile(SequenceFunction function, ExpressionCompiler compiler) {
        return switch (function) {
            case SequenceFunction.Lag lag -> new Lag(compiler.compile(lag.value()), lag.rowCount(), new Value());
            case SequenceFunction.RowNumber rowNumber -> new RowNumber(new Value());
            case SequenceFunction.Streak streak ->
                new Streak(compiler.compileCondition(streak.condition()), new Value());
            case SequenceFunction.MovingAggregate moving ->
                new MovingAggregate(new PartialAggregator(moving.aggregate(), compiler), moving.rowCount() - 1);
        };
    }

    /** How many rows before the current one the result depends on. */
    int precedingRowCount();

    /**
     * Writes the operand of the current row of {@code history}, and returns the reused result.
     *
     * @throws RejectedException if an argument is invalid. The operand is then empty, which later rows read as null
     */
    Value evaluate(Event row, ByteWriter operand, OperandHistory history);

    private static Value incrementCount(ByteWriter operand, OperandHistory history, Value result) {
        ByteReader previous = history.viewOperand(1);
        long count = previous.hasRemaining() ? previous.readUnsigned() + 1 : 1;
        operand.writeUnsigned(count);
        return result.setLong(count);
    }

    record Lag(CompiledExpression argument, int precedingRowCount, Value result) implements CallEvaluator {
        @Override
        public Value evaluate(Event row, ByteWriter operand, OperandHistory history) {
            Value value = argument.evaluate(row);
            boolean hasText = value.kind() == Value.Kind.TEXT || value.kind() == Value.Kind.JSON;
            if (hasText && value.utf8().size() > Limits.MAX_VALUE_BYTES) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE, "lag retains values of up to " + Limits.MAX_VALUE_BYTES + " bytes");
            }
            FieldCodec.write(value, operand);
            ByteReader earlier = history.viewOperand(precedingRowCount);
            return earlier.hasRemaining() ? FieldCodec.read(earlier, result) : result.setNull();
        }
    }

    record RowNumber(Value result) implements CallEvaluator {
        @Override
        public int precedingRowCount() {
            return 1;
        }

        @Override
        public Value evaluate(Event row, ByteWriter operand, OperandHistory history) {
            return incrementCount(operand, history, result);
        }
    }

    record Streak(CompiledExpression condition, Value result) implements CallEvaluator {
        @Override
        public int precedingRowCount() {
            return 1;
        }

        @Override
        public Value evaluate(Event row, ByteWriter operand, OperandHistory history) {
            return condition.isTrue(row) ? incrementCount(operand, history, result) : result.setLong(0);
        }
    }
}
