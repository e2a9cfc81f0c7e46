package io.eventd.audit.operator;

import io.eventd.audit.aggregate.BoundedValue;
import io.eventd.audit.aggregate.ReferenceAggregate;
import io.eventd.audit.aggregate.ReferenceAggregateCall;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.SequenceFunction;
import io.eventd.core.metric.AggregateCall;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One call of a sequence function, with what it retains of the current key's rows. If a row's argument is invalid, the
 * result for that row is an error, and later rows see a null argument.
 */
abstract class ReferenceSequenceCall {
    private @Nullable RejectedException error;

    static ReferenceSequenceCall compile(
            SequenceFunction function, ExpressionCompiler compiler, SpillDirectory spillDirectory) {
        return switch (function) {
            case SequenceFunction.RowNumber _ -> new Streak(_ -> true);
            case SequenceFunction.Streak(Expression condition) ->
                new Streak(compiler.compileCondition(condition)::isTrue);
            case SequenceFunction.Lag(Expression value, int rowCount) -> new Lag(compiler.compile(value), rowCount);
            case SequenceFunction.MovingAggregate(Expression.Call call, int rowCount) ->
                new MovingAggregate(
                        ReferenceAggregateCall.of(new AggregateCall(call, compiler)), rowCount, spillDirectory);
        };
    }

    /** Makes {@code event} the current row. */
    final void addRow(Event event) {
        try {
            error = null;
            addArgument(event);
        } catch (RejectedException e) {
            error = e;
            addNullArgument();
        }
    }

    /** Returns the result for the current row, or throws a {@link RejectedException}. */
    final BoundedValue getResult() {
        if (error != null) {
            throw error;
        }
        return computeResult();
    }

    /** Discards all rows. */
    abstract void reset();

    /** Changes nothing if it throws a {@link RejectedException}. */
    abstract void addArgument(Event event);

    abstract void addNullArgument();

    abstract BoundedValue computeResult();

    private static <T> void appendBounded(Deque<T> elements, T element, int maxSize) {
        elements.addLast(element);
        if (elements.size() > maxSize) {
            elements.removeFirst();
        }
    }

    private static final class Streak extends ReferenceSequenceCall {
        private final Predicate<Event> condition;
        private long length;

        Streak(Predicate<Event> condition) {
            this.condition = condition;
        }

        @Override
        void reset() {
            length = 0;
        }

        @Override
        void addArgument(Event event) {
            length = condition.test(event) ? length + 1 : 0;
        }

        @Override
        void addNullArgument() {
            length = 0;
        }

        @Override
        BoundedValue computeResult() {
            return new BoundedValue(new Value().setLong(length), List.of());
        }
    }

    private static final class Lag extends ReferenceSequenceCall {
        private final CompiledExpression argument;
        private final int rowCount;
        private final Deque<Value> values = new ArrayDeque<>();

        Lag(CompiledExpression argument, int rowCount) {
            this.argument = argument;
            this.rowCount = rowCount;
        }

        @Override
        void reset() {
            values.clear();
        }

        @Override
        void addArgument(Event event) {
            Value value = new Value().set(argument.evaluate(event));
            boolean isText = value.kind() == Value.Kind.TEXT || value.kind() == Value.Kind.JSON;
            if (isText && value.utf8().size() > Limits.MAX_VALUE_BYTES) {
                throw new RejectedException(RejectionReason.TOO_LARGE, "lag");
            }
            appendBounded(values, value, rowCount + 1);
        }

        @Override
        void addNullArgument() {
            appendBounded(values, new Value(), rowCount + 1);
        }

        @Override
        BoundedValue computeResult() {
            return new BoundedValue(values.size() > rowCount ? values.getFirst() : new Value(), List.of());
        }
    }

    /** Aggregates all of its rows again, but only for a result that is read. */
    private static final class MovingAggregate extends ReferenceSequenceCall {
        private final ReferenceAggregateCall call;
        private final int rowCount;
        private final SpillDirectory spillDirectory;
        private final Deque<List<Value>> argumentsByRow = new ArrayDeque<>();

        MovingAggregate(ReferenceAggregateCall call, int rowCount, SpillDirectory spillDirectory) {
            this.call = call;
            this.rowCount = rowCount;
            this.spillDirectory = spillDirectory;
        }

        @Override
        void reset() {
            argumentsByRow.clear();
        }

        @Override
        void addArgument(Event event) {
            ByteWriter arguments = new ByteWriter();
            call.writeArguments(event, arguments);
            appendBounded(argumentsByRow, call.readArguments(ByteReader.of(arguments.toByteArray())), rowCount);
        }

        @Override
        void addNullArgument() {
            appendBounded(argumentsByRow, List.of(), rowCount);
        }

        @Override
        BoundedValue computeResult() {
            ReferenceAggregate aggregate = call.createAggregate(spillDirectory::createSorter);
            argumentsByRow.stream().filter(arguments -> !arguments.isEmpty()).forEach(aggregate::add);
            return aggregate.getResult();
        }
    }
}
