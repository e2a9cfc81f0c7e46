package io.eventd.core.expression;

import io.eventd.core.event.Event;
import io.eventd.core.value.Value;

/** Evaluates one node of an expression tree. Not thread-safe. */
@FunctionalInterface
public interface ExpressionEvaluator {
    /**
     * Returns a reused value that is valid until the next evaluation. The caller must not modify it.
     *
     * @throws io.eventd.core.result.RejectedException if an operand is invalid or exceeds a limit
     */
    Value evaluate(Event event);

    /** A decoded field of the event. */
    record FieldAccess(int fieldIndex) implements ExpressionEvaluator {
        @Override
        public Value evaluate(Event event) {
            return event.getField(fieldIndex);
        }
    }

    /** A value that is known when the pipeline is compiled. */
    record Constant(Value value) implements ExpressionEvaluator {
        @Override
        public Value evaluate(Event event) {
            return value;
        }
    }
}
