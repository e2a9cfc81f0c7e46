package io.eventd.engine.sequence;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.expression.SequenceFunction;
import io.eventd.core.plan.SequenceCall;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.row.FieldCodec;
import io.eventd.core.row.Row;
import io.eventd.core.row.RowExpressions;
import io.eventd.core.value.Value;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates all calls of a sequence on consecutive rows of one key. It keeps a history entry for each of the last
 * {@link #getPrecedingRowCount} rows, which consists of the row's time and a block with each call's operand.
 */
final class SequenceEvaluator {
    private final RowExpressions expressions;
    private final long expireMillis;
    private final CallState[] calls;
    private final int precedingRowCount;
    private final OperandHistory historyEntries;
    private final ByteReader operandView = new ByteReader();
    private long previousTime;

    /** One call with its history. As an evaluator it supplies the current row's result to the calls that read it. */
    private static final class CallState implements ExpressionEvaluator {
        final CallEvaluator evaluator;
        final OperandHistory history;
        Value result = new Value();

        @Nullable
        RejectedException error;

        CallState(CallEvaluator evaluator) {
            this.evaluator = evaluator;
            history = new OperandHistory(evaluator.precedingRowCount());
        }

        @Override
        public Value evaluate(Event event) {
            if (error != null) {
                throw error;
            }
            return result;
        }
    }

    SequenceEvaluator(SequenceNode node, RowExpressions expressions) {
        this.expressions = expressions;
        expireMillis = node.expireMillis() == null ? Long.MAX_VALUE : node.expireMillis();
        calls = new CallState[node.calls().size()];
        for (int callIndex = 0; callIndex < calls.length; callIndex++) {
            SequenceCall call = node.calls().get(callIndex);
            calls[callIndex] = new CallState(CallEvaluator.compile(
                    SequenceFunction.of(call.call()), expressions.getCompiler(call.visibleFieldCount())));
            expressions.bindResult(callIndex, calls[callIndex]);
        }
        precedingRowCount = Arrays.stream(calls)
                .mapToInt(call -> call.evaluator.precedingRowCount())
                .reduce(1, Math::max);
        historyEntries = new OperandHistory(precedingRowCount);
    }

    /** Returns the time of the last entry that {@link #writeHistory} wrote, and consumes {@code history}. */
    static long readLastTime(ByteReader history) {
        for (int length = history.readSize(); length < history.remaining(); length = history.readSize()) {
            history.skip(length);
        }
        return history.readSigned();
    }

    /** How many rows before a row can affect its results. The previous row always can, through {@code expire}. */
    int getPrecedingRowCount() {
        return precedingRowCount;
    }

    void clearHistory() {
        historyEntries.clear();
        clearOperands();
    }

    /** Adds a row that was evaluated earlier, and consumes its history entry. */
    void restoreRow(ByteReader historyEntry) {
        historyEntries.addRow().write(historyEntry);
        advanceTo(historyEntry.readSigned());
        for (CallState call : calls) {
            call.history.addRow().write(historyEntry.readBlock(operandView));
        }
    }

    /** Adds a row, and writes its results as {@code RowCollector} takes them. */
    void evaluateRow(Row row, ByteWriter results) {
        advanceTo(row.time());
        Event event = expressions.loadRow(row, null);
        ByteWriter historyEntry = historyEntries.addRow();
        historyEntry.writeSigned(row.time());
        results.writeUnsigned(calls.length);
        for (CallState call : calls) {
            ByteWriter operand = call.history.addRow();
            try {
                call.result = call.evaluator.evaluate(event, operand, call.history);
                call.error = null;
                FieldCodec.write(call.result, results);
            } catch (RejectedException error) {
                call.error = error;
                FieldCodec.writeError(error, results);
            }
            historyEntry.writeBlock(operand);
        }
    }

    /** Returns a reused view of the entry that the last row evicted from the history. It is empty if there is none. */
    ByteReader viewEvictedEntry() {
        return historyEntries.viewOperand(precedingRowCount);
    }

    /** Writes each entry as a block, the oldest first. */
    void writeHistory(ByteWriter out) {
        for (int distance = Math.min(historyEntries.size(), precedingRowCount) - 1; distance >= 0; distance--) {
            out.writeBlock(historyEntries.viewOperand(distance));
        }
    }

    private void clearOperands() {
        for (CallState call : calls) {
            call.history.clear();
        }
    }

    private void advanceTo(long time) {
        if (time - previousTime > expireMillis) {
            clearOperands();
        }
        previousTime = time;
    }
}
