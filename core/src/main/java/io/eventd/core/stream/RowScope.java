package io.eventd.core.stream;

import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionEvaluator;
import java.util.Optional;

/** Resolves the field names of a stream. Each step's scope hides or delegates to that of its input. */
interface RowScope {
    ExpressionEvaluator resolvePath(FieldPath path);

    /** Returns where {@code path} is in the input event, with index 0 for an unnested element, unless it is computed. */
    Optional<FieldPath> findInputPath(FieldPath path);

    /**
     * Returns the result of a call of the sequence that precedes this scope, if there is one.
     *
     * @param visibleFieldCount the number of computed fields between this scope and the call
     */
    default Optional<ExpressionEvaluator> findSequenceResult(Expression.Call call, int visibleFieldCount) {
        return Optional.empty();
    }

    /** The fields of the input event. */
    record Input(EventScope eventScope) implements RowScope {
        @Override
        public ExpressionEvaluator resolvePath(FieldPath path) {
            return eventScope.resolveField(new Expression.Field(path));
        }

        @Override
        public Optional<FieldPath> findInputPath(FieldPath path) {
            return Optional.of(path);
        }
    }
}
