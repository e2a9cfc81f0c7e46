package io.eventd.core.stream;

import io.eventd.core.event.Event;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates an expression on first use, and at most once for each row. An error therefore reaches only the consumers
 * that read the value.
 */
final class CachedEvaluator implements ExpressionEvaluator {
    private final ExpressionEvaluator evaluator;
    private final RowVersion rowVersion;
    private long cachedVersion = -1;
    private Value value = new Value();
    private @Nullable RejectedException rejection;

    CachedEvaluator(ExpressionEvaluator evaluator, RowVersion rowVersion) {
        this.evaluator = evaluator;
        this.rowVersion = rowVersion;
    }

    @Override
    public Value evaluate(Event event) {
        if (cachedVersion != rowVersion.get()) {
            cachedVersion = rowVersion.get();
            try {
                value = evaluator.evaluate(event);
                rejection = null;
            } catch (RejectedException error) {
                rejection = error;
            }
        }
        if (rejection != null) {
            throw rejection;
        }
        return value;
    }
}
