package io.eventd.core.metric;

import io.eventd.core.Limits;
import io.eventd.core.NameSuggester;
import io.eventd.core.config.Horizon;
import io.eventd.core.config.Metric;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.expression.Operators;
import io.eventd.core.expression.ResultType;
import io.eventd.core.expression.ScalarFunctions;
import io.eventd.core.value.Value;
import io.eventd.core.value.Value.TimestampKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scope of {@code values} and {@code having}, in which names refer to the group's {@code by} expressions and to
 * other values, not to event fields.
 */
final class ResultScope implements ExpressionCompiler.Scope {
    /** The maximum size of a retained or computed text as JSON, where escaping expands a byte to at most six. */
    static final long MAX_TEXT_JSON_BYTES = 6L * Limits.MAX_VALUE_BYTES + 2;

    private static final int MAX_REFERENCE_DEPTH = 8;

    /** No canonical text starts with it. The stored order of the accumulators depends on it. */
    private static final String KIND_CALL_PREFIX = "#kind:";

    /** A named value of a metric, the holder of its result, and the maximum size of that result as JSON. */
    record CompiledValue(CompiledExpression expression, Value result, long maxBytes) {}

    private final ExpressionCompiler eventCompiler;
    private final ExpressionCompiler resultCompiler;
    private final TimeSettings time;
    private final boolean inputHasSchema;
    private final WindowSpec window;
    private final List<Expression> groupBy;
    private final Value[] groupKeyValues;
    private final Map<String, Expression> definitions;

    /**
     * Sorted by canonical text. This is the order of the accumulators in stored state, whatever the order of the values
     * in the file.
     */
    private final Map<String, AggregateCall> calls = new TreeMap<>();

    /** Each value comes after those that it references. */
    private final Map<String, CompiledValue> compiledValues = new LinkedHashMap<>();

    private final Deque<String> compilationStack = new ArrayDeque<>();
    private boolean readsGroupKey;

    ResultScope(
            ExpressionCompiler eventCompiler,
            TimeSettings time,
            boolean inputHasSchema,
            WindowSpec window,
            List<Expression> groupBy,
            Map<String, Expression> values) {
        this.eventCompiler = eventCompiler;
        this.resultCompiler = new ExpressionCompiler(this, time);
        this.time = time;
        this.inputHasSchema = inputHasSchema;
        this.window = window;
        this.groupBy = groupBy;
        this.groupKeyValues = Stream.generate(Value::new).limit(groupBy.size()).toArray(Value[]::new);
        this.definitions = values;
    }

    /** Returns the definition of the value that {@code top} ranks by, and of each value that it depends on. */
    static List<Expression> listRankedExpressions(Metric.@Nullable Top top, Map<String, Expression> definitions) {
        Map<String, Expression> unvisited = new HashMap<>(definitions);
        List<Expression> expressions = new ArrayList<>();
        Optional.ofNullable(top).map(ranking -> unvisited.remove(ranking.by())).ifPresent(expressions::add);
        for (int index = 0; index < expressions.size(); index++) {
            expressions
                    .get(index)
                    .referencedFields()
                    .map(field -> unvisited.remove(field.path().toString()))
                    .filter(Objects::nonNull)
                    .forEach(expressions::add);
        }
        return expressions;
    }

    CompiledValue compileValue(String name) {
        CompiledValue cached = compiledValues.get(name);
        if (cached != null) {
            return cached;
        }
        if (compilationStack.size() == MAX_REFERENCE_DEPTH) {
            throw new ExpressionException("values may reference each other at most " + MAX_REFERENCE_DEPTH + " deep");
        }
        Expression definition = Objects.requireNonNull(definitions.get(name));
        compilationStack.push(name);
        try {
            CompiledValue value =
                    new CompiledValue(resultCompiler.compile(definition), new Value(), computeMaxJsonBytes(definition));
            compiledValues.put(name, value);
            return value;
        } finally {
            compilationStack.pop();
        }
    }

    CompiledExpression compileCondition(Expression expression) {
        return resultCompiler.compileCondition(expression);
    }

    /** The calls of a trailing window are grouped by horizon, longest first. */
    AggregateCall[] listAggregateCalls() {
        return calls.values().stream()
                .sorted(Comparator.comparing(
                        AggregateCall::horizon,
                        Comparator.nullsFirst(
                                Comparator.comparingLong(Horizon::lengthMillis).reversed())))
                .toArray(AggregateCall[]::new);
    }

    CompiledValue[] listValuesInDependencyOrder() {
        return compiledValues.values().toArray(CompiledValue[]::new);
    }

    /** Returns the holders for the group key's values, or an empty array if no expression reads them. */
    Value[] getGroupKeyValues() {
        return readsGroupKey ? groupKeyValues : new Value[0];
    }

    @Override
    public Optional<ExpressionEvaluator> findPrecomputed(Expression expression) {
        if (!isGroupKey(expression)) {
            return Optional.empty();
        }
        readsGroupKey = true;
        Value groupText = groupKeyValues[groupBy.indexOf(expression)];
        return Optional.of(
                inputHasSchema && GroupKeyTimestamps.mayReturnField(expression)
                        ? GroupKeyTimestamps.createReader(groupText, kind -> registerKindCall(expression, kind))
                        : createReader(groupText));
    }

    @Override
    public ExpressionEvaluator resolveField(Field field) {
        return createReader(resolveValueReference(field).result());
    }

    @Override
    public ExpressionEvaluator resolveAggregate(Call call) {
        return createReader(registerAggregateCall(call).result());
    }

    private static ExpressionEvaluator createReader(Value holder) {
        return event -> holder;
    }

    /** A value's name shadows the same name in {@code by}, except in its own definition. */
    private boolean isGroupKey(Expression expression) {
        String name = expression instanceof Field field ? field.path().toString() : null;
        return groupBy.contains(expression)
                && (!definitions.containsKey(name) || Objects.equals(name, compilationStack.peek()));
    }

    private AggregateCall registerAggregateCall(Call call) {
        return calls.computeIfAbsent(
                call.canonical(), unused -> new AggregateCall(call, resolveHorizon(call), eventCompiler));
    }

    private AggregateCall registerKindCall(Expression groupExpression, TimestampKind kind) {
        Horizon horizon = window instanceof WindowSpec.Trailing trailing ? trailing.getHorizon() : null;
        return calls.computeIfAbsent(
                KIND_CALL_PREFIX + kind + ":" + groupExpression.canonical(),
                unused ->
                        GroupKeyTimestamps.createKindCall(eventCompiler.compile(groupExpression), kind, horizon, time));
    }

    private @Nullable Horizon resolveHorizon(Call call) {
        boolean hasHorizon = call.horizonMillis() != Call.NO_HORIZON;
        if (!(window instanceof WindowSpec.Trailing trailing)) {
            if (hasHorizon) {
                throw new ExpressionException(
                        "over (last ...) requires a trailing window, such as window: {last: 24h}");
            }
            return null;
        }
        if (call.horizonMillis() > trailing.horizonMillis()) {
            throw new ExpressionException(
                    "over (last ...) cannot be longer than window.last; set window.last to the longest horizon");
        }
        return hasHorizon ? trailing.getHorizon(call.horizonMillis()) : trailing.getHorizon();
    }

    private CompiledValue resolveValueReference(Field field) {
        String name = field.path().toString();
        if (definitions.containsKey(name) && !compilationStack.contains(name)) {
            return compileValue(name);
        }
        if (compilationStack.contains(name) && !name.equals(compilationStack.peek())) {
            throw new ExpressionException("values reference each other in a cycle, through " + name);
        }
        List<String> names = new ArrayList<>(definitions.keySet());
        names.removeAll(compilationStack);
        throw new ExpressionException(name + " is neither a by expression nor another value; "
                + NameSuggester.findClosestName(name, names)
                        .map(suggestion -> "did you mean " + suggestion + "?")
                        .orElse("a field needs an aggregate, such as last(" + name + ")"));
    }

    private long computeMaxJsonBytes(Expression expression) {
        if (isGroupKey(expression)) {
            return MAX_TEXT_JSON_BYTES;
        }
        return switch (expression) {
            case Literal literal ->
                Math.min(MAX_TEXT_JSON_BYTES, 6L * literal.canonical().length());
            case Field field -> resolveValueReference(field).maxBytes();
            case Operation operation ->
                computeMaxJsonBytes(Operators.getResultType(operation.operator()), operation.operands());
            case Call call
            when call.isAggregate() -> registerAggregateCall(call).maxResultBytes();
            case Call call ->
                computeMaxJsonBytes(ScalarFunctions.findResultType(call.name()).orElseThrow(), call.arguments());
        };
    }

    private long computeMaxJsonBytes(ResultType resultType, List<Expression> arguments) {
        long maxNumberBytes = (long) Limits.MAX_COMPUTED_DIGITS + "-.".length();
        return switch (resultType) {
            case BOOLEAN, NUMBER, TIME -> maxNumberBytes;
            case TEXT, JSON -> MAX_TEXT_JSON_BYTES;
            case ARGUMENT ->
                arguments.stream().mapToLong(this::computeMaxJsonBytes).reduce(maxNumberBytes, Math::max);
        };
    }
}
