package io.eventd.core.metric;

import io.eventd.core.config.Horizon;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.expression.Operators;
import io.eventd.core.expression.ResultType;
import io.eventd.core.expression.ScalarFunctions;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.TimestampKind;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Restores the {@link TimestampKind} of a {@code by} value, which the text of a group key lacks. Only the schema of each
 * record has the kind, so the group has a hidden {@code bool_or} for each kind, which also supports retraction.
 */
final class GroupKeyTimestamps {
    /** A group has the first of these that one of its rows has. */
    private static final List<TimestampKind> KINDS = List.of(TimestampKind.INSTANT, TimestampKind.LOCAL);

    private static final Call ANY_ROW_HAS_KIND = (Call) Expression.parse("bool_or(hasKind)");

    private GroupKeyTimestamps() {}

    /** Returns true if {@code groupExpression} can return the value of a field unchanged. */
    static boolean mayReturnField(Expression groupExpression) {
        return switch (groupExpression) {
            case Literal literal -> false;
            case Field field -> true;
            case Operation operation -> Operators.getResultType(operation.operator()) == ResultType.ARGUMENT;
            case Call call -> ScalarFunctions.findResultType(call.name()).equals(Optional.of(ResultType.ARGUMENT));
        };
    }

    static AggregateCall createKindCall(
            CompiledExpression groupExpression, TimestampKind kind, @Nullable Horizon horizon, TimeSettings time) {
        Value hasKind = new Value();
        ExpressionCompiler.Scope kindScope = new ExpressionCompiler.Scope() {
            @Override
            public ExpressionEvaluator resolveField(Field field) {
                return event ->
                        hasKind.setBoolean(groupExpression.evaluate(event).timestampKind() == kind);
            }

            @Override
            public ExpressionEvaluator resolveAggregate(Call call) {
                throw new IllegalStateException("The argument of the hidden call has no aggregate.");
            }
        };
        return new AggregateCall(ANY_ROW_HAS_KIND, horizon, new ExpressionCompiler(kindScope, time));
    }

    /** Returns an evaluator of {@code groupText}, which is a timestamp if the result of a kind's call says so. */
    static ExpressionEvaluator createReader(Value groupText, Function<TimestampKind, AggregateCall> kindCallFactory) {
        List<AggregateCall> kindCalls = KINDS.stream().map(kindCallFactory).toList();
        Value timestamp = new Value();
        return event -> {
            for (int index = 0; index < KINDS.size(); index++) {
                if (kindCalls.get(index).result().isTrue() && Numbers.coerce(groupText, timestamp)) {
                    return timestamp.setTimestamp(timestamp.number().longValue(), KINDS.get(index));
                }
            }
            return groupText;
        };
    }
}
