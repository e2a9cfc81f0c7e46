package io.eventd.core.metric;

import io.eventd.core.Limits;
import io.eventd.core.aggregate.Accumulators;
import io.eventd.core.aggregate.AggregateFunction;
import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.aggregate.AggregateFunctions.Parameters;
import io.eventd.core.config.Horizon;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One call of an aggregate function, with its arguments and its filter. */
public final class AggregateCall {
    private final String name;
    private final List<Expression> argumentExpressions;
    private final @Nullable CompiledExpression filter;
    private final CompiledExpression[] operands;
    private final List<Value> constants;
    private final TimestampSyntax timestampSyntax;
    private final AggregateFunction function;
    private final @Nullable Horizon horizon;
    private final String errorSuffix;
    private final Value[] arguments;
    private final Value result = new Value();

    public AggregateCall(Expression.Call call, ExpressionCompiler eventCompiler) {
        this(call, null, eventCompiler);
    }

    /** @param horizon null outside a trailing window */
    AggregateCall(Expression.Call call, @Nullable Horizon horizon, ExpressionCompiler eventCompiler) {
        this.horizon = horizon;
        name = call.name();
        argumentExpressions = call.arguments();
        var signature = AggregateFunctions.findSignature(name).orElseThrow();
        Parameters parameters = signature.parameters();
        int totalCount = call.arguments().size();
        int constantCount = signature.constantCount();
        int argumentCount = totalCount - constantCount;
        ExpressionCompiler.checkArgumentCount(
                name, totalCount, parameters.minCount + constantCount, parameters.maxCount + constantCount);
        List<CompiledExpression> compiled = call.arguments().stream()
                .map(parameters == Parameters.CONDITION ? eventCompiler::compileBoolean : eventCompiler::compile)
                .toList();
        filter = call.filter() == null ? null : eventCompiler.compileCondition(call.filter());
        operands = compiled.subList(0, argumentCount).toArray(CompiledExpression[]::new);
        constants = compiled.subList(argumentCount, totalCount).stream()
                .map(operand -> new Value().set(operand.requireConstant("the last argument of " + call.name())))
                .toList();
        timestampSyntax = eventCompiler.resolveTimestampSyntax(
                call.arguments().subList(Math.max(0, argumentCount - 1), argumentCount));
        try {
            function = signature.factory().apply(constants, timestampSyntax);
        } catch (IllegalArgumentException e) {
            throw new ExpressionException(String.valueOf(e.getMessage()));
        }
        errorSuffix = call.describeFields().isEmpty() ? "" : " (from " + call.describeFields() + ")";
        arguments = createArgumentHolders();
    }

    /** The function's name, which for {@code count(distinct x)} is {@code count_distinct}. */
    public String name() {
        return name;
    }

    /** The number of arguments that {@link #evaluate(Event)} returns. */
    public int argumentCount() {
        return operands.length;
    }

    /** The arguments that are the same for every event, such as the 0.99 of a percentile. */
    public List<Value> constants() {
        return constants;
    }

    public TimestampSyntax timestampSyntax() {
        return timestampSyntax;
    }

    /**
     * Returns the non-constant arguments, valid until the next event, or null if the filter excludes the event.
     *
     * @throws RejectedException if an argument or the filter cannot be evaluated
     */
    public Value @Nullable [] evaluate(Event event) {
        return evaluate(event, arguments) ? arguments : null;
    }

    private boolean evaluate(Event event, Value[] out) {
        if (filter != null && !filter.isTrue(event)) {
            return false;
        }
        for (int i = 0; i < operands.length; i++) {
            Value argument = out[i].set(operands[i].evaluate(event));
            if (argument.kind() == Value.Kind.NUMBER
                    && !argument.isCompact()
                    && Numbers.countPlainDigits(argument.number()) > Limits.MAX_NUMBER_DIGITS) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        name + " takes numbers of up to " + Limits.MAX_NUMBER_DIGITS + " digits" + errorSuffix);
            }
        }
        return true;
    }

    @Nullable
    Horizon horizon() {
        return horizon;
    }

    boolean differsOnlyInFilter(AggregateCall other) {
        return name.equals(other.name)
                && argumentExpressions.equals(other.argumentExpressions)
                && Objects.equals(horizon, other.horizon);
    }

    boolean isUnfilteredCountAll() {
        return filter == null && operands.length == 0;
    }

    /** Returns the indexes of the calls whose result cannot be derived from the group's event count. */
    static int[] findAccumulatingCallIndexes(AggregateCall[] calls) {
        return IntStream.range(0, calls.length)
                .filter(index -> !calls[index].isUnfilteredCountAll())
                .toArray();
    }

    Value[] createArgumentHolders() {
        return Stream.generate(Value::new).limit(operands.length).toArray(Value[]::new);
    }

    /** Evaluates and validates the arguments into {@code out}, and returns whether they are to be accumulated. */
    boolean readArguments(Event event, Value[] out) {
        return evaluate(event, out) && validateArguments(out);
    }

    Accumulators createAccumulators() {
        return horizon == null ? function.createAccumulators() : function.createTrailingAccumulators(horizon);
    }

    Accumulators createRetractableAccumulators() {
        return function.createRetractableAccumulators();
    }

    /** The holder for the result of the group that is being evaluated. */
    Value result() {
        return result;
    }

    long maxResultBytes() {
        return function.maxResultBytes();
    }

    private boolean validateArguments(Value[] evaluated) {
        try {
            return function.validateArguments(evaluated);
        } catch (RejectedException e) {
            throw new RejectedException(e.reason(), e.detail() + errorSuffix);
        }
    }
}
