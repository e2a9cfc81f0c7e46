package io.eventd.core.metric;

import io.eventd.core.aggregate.Accumulators;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.value.Value;

/** One aggregate call outside a metric. It serializes the partial aggregate of each row, and merges any set of them. */
public final class PartialAggregator {
    private static final int GROUP = 0;

    private final AggregateCall call;
    private final Value[] arguments;
    private final Accumulators accumulators;

    /** Throws an {@link io.eventd.core.expression.ExpressionException} if the call is invalid. */
    public PartialAggregator(Expression.Call aggregate, ExpressionCompiler compiler) {
        call = new AggregateCall(aggregate, compiler);
        arguments = call.createArgumentHolders();
        accumulators = call.createAccumulators();
        accumulators.ensureCapacity(1);
    }

    /**
     * Writes the partial aggregate of one row, or nothing if the call ignores it. Discards the merged aggregates.
     *
     * @throws io.eventd.core.result.RejectedException if an argument is invalid
     */
    public void writePartial(Event row, ByteWriter out) {
        if (call.readArguments(row, arguments)) {
            clear();
            accumulators.add(GROUP, arguments, row);
            writeMerged(out);
        }
    }

    /** Writes the merged aggregates as one partial aggregate. */
    public void writeMerged(ByteWriter out) {
        accumulators.write(GROUP, out);
    }

    public void clear() {
        accumulators.clear(1);
    }

    /** Merges what {@link #writePartial} or {@link #writeMerged} wrote. */
    public void mergePartial(ByteReader partial) {
        if (partial.hasRemaining()) {
            accumulators.merge(GROUP, partial);
        }
    }

    /** Returns a reused value. */
    public Value getResult() {
        accumulators.getResult(GROUP, call.result());
        return call.result();
    }
}
