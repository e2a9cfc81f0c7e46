package io.eventd.audit.row;

import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;

/** Stands for a field that a keyed operator would add to a row that has not reached it. */
record UnavailableFieldScope(ExpressionCompiler.Scope parent, String name) implements ExpressionCompiler.Scope {
    @Override
    public ExpressionEvaluator resolveField(Expression.Field field) {
        if (!field.path().startsWith(name)) {
            return parent.resolveField(field);
        }
        return _ -> {
            throw new RejectedException(RejectionReason.BAD_VALUE, name);
        };
    }

    @Override
    public ExpressionEvaluator resolveAggregate(Expression.Call call) {
        return parent.resolveAggregate(call);
    }

    @Override
    public ExpressionEvaluator resolveSequenceCall(Expression.Call call) {
        return parent.resolveSequenceCall(call);
    }
}
