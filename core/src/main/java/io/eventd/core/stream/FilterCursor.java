package io.eventd.core.stream;

import io.eventd.core.event.Event;
import io.eventd.core.expression.ExpressionEvaluator;

/** Skips the rows for which the boolean {@code condition} is not true. */
record FilterCursor(RowCursor input, ExpressionEvaluator condition) implements RowCursor {
    @Override
    public void rewind() {
        input.rewind();
    }

    @Override
    public boolean advance(Event event) {
        while (input.advance(event)) {
            if (condition.evaluate(event).isTrue()) {
                return true;
            }
        }
        return false;
    }
}
