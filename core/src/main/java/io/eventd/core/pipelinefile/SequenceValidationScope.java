package io.eventd.core.pipelinefile;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.expression.SequenceFunction;
import io.eventd.core.metric.AggregateCall;

/** The scope in which the {@code fields} and {@code where} of a stream with a {@code sequence} are validated. */
final class SequenceValidationScope implements ExpressionCompiler.Scope {
    private final EventScope eventScope = new EventScope();
    private final ExpressionCompiler compiler;

    private SequenceValidationScope(TimeSettings time) {
        compiler = new ExpressionCompiler(this, time);
    }

    static ExpressionCompiler createCompiler(TimeSettings time) {
        return new SequenceValidationScope(time).compiler;
    }

    @Override
    public ExpressionEvaluator resolveField(Expression.Field field) {
        return eventScope.resolveField(field);
    }

    @Override
    public ExpressionEvaluator resolveAggregate(Expression.Call call) {
        throw new ExpressionException(call.name()
                + " is an aggregate: in a sequence it needs a row count, as in sum(x) over (rows 10)"
                + (call.horizonMillis() == Expression.Call.NO_HORIZON
                        ? ""
                        : "; over (last ...) belongs in a metric with a trailing window"));
    }

    @Override
    public ExpressionEvaluator resolveSequenceCall(Expression.Call call) {
        switch (SequenceFunction.of(call)) {
            case SequenceFunction.Lag lag -> compiler.compile(lag.value());
            case SequenceFunction.RowNumber rowNumber -> {}
            case SequenceFunction.Streak streak -> compiler.compileCondition(streak.condition());
            case SequenceFunction.MovingAggregate moving -> new AggregateCall(moving.aggregate(), compiler);
        }
        return resolveField(Expression.Field.named(call.canonical()));
    }
}
