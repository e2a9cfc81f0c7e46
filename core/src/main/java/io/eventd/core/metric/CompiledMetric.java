package io.eventd.core.metric;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.Horizon;
import io.eventd.core.config.Metric;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.metric.ResultScope.CompiledValue;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueJson;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.io.SerializedString;

/** The compiled expressions of one metric. It has no state, but reuses value holders and is not thread-safe. */
public final class CompiledMetric {
    /** Receives each compile error, with the name of its setting and the source text of its expression. */
    public interface ErrorCollector {
        void reportError(String setting, String expression, String message);
    }

    private static final Event NO_EVENT = new Event(0);

    /** An upper bound on the size of a record's field names and numbers. */
    private static final int ENVELOPE_BYTES = 512;

    private final Metric metric;
    private final boolean retracts;
    private final TimestampSyntax timestampSyntax;
    private final @Nullable CompiledExpression where;
    private final CompiledExpression[] by;
    private final AggregateCall[] calls;
    private final int[] perEventCallIndexes;
    private final Value[] groupParts;
    private final CompiledValue[] evaluationOrder;
    private final CompiledValue[] values;
    private final SerializedString[] valueNames;
    private final @Nullable CompiledExpression having;

    /** Skips an expression that has an error, so that the others are still validated. */
    CompiledMetric(Metric metric, ExpressionCompiler eventCompiler, TimeSettings time, ErrorCollector errors) {
        this(metric, null, eventCompiler, time, errors);
    }

    /** @param input null outside a plan */
    private CompiledMetric(
            Metric metric,
            @Nullable StreamNode input,
            ExpressionCompiler eventCompiler,
            TimeSettings time,
            ErrorCollector errors) {
        this.metric = metric;
        retracts = input != null && input.retracts();
        where = Optional.ofNullable(metric.where())
                .flatMap(text ->
                        tryCompile(errors, "where", text, () -> eventCompiler.compileCondition(Expression.parse(text))))
                .orElse(null);

        List<Expression> groupByExpressions = new ArrayList<>();
        List<CompiledExpression> compiledGroupBy = new ArrayList<>();
        for (String text : metric.by()) {
            tryCompile(errors, "by", text, () -> Expression.parse(text)).ifPresent(expression -> {
                groupByExpressions.add(expression);
                tryCompile(errors, "by", text, () -> eventCompiler.compile(expression))
                        .ifPresent(compiledGroupBy::add);
            });
        }
        by = compiledGroupBy.toArray(CompiledExpression[]::new);

        Map<String, Expression> definitions = new LinkedHashMap<>();
        for (var value : metric.values()) {
            String text = value.expression();
            definitions.put(
                    value.name(),
                    tryCompile(errors, "values", text, () -> Expression.parse(text))
                            .orElse(Expression.Literal.NULL));
        }
        timestampSyntax =
                eventCompiler.resolveTimestampSyntax(ResultScope.listRankedExpressions(metric.top(), definitions));
        boolean inputHasSchema = input != null
                && input.sources().stream().anyMatch(source -> source.config().mayHaveSchema());
        ResultScope scope =
                new ResultScope(eventCompiler, time, inputHasSchema, metric.window(), groupByExpressions, definitions);
        values = metric.values().stream()
                .flatMap(value ->
                        tryCompile(errors, "values", value.expression(), () -> scope.compileValue(value.name()))
                                .stream())
                .toArray(CompiledValue[]::new);
        valueNames = definitions.keySet().stream().map(SerializedString::new).toArray(SerializedString[]::new);
        having = Optional.ofNullable(metric.having())
                .flatMap(text ->
                        tryCompile(errors, "having", text, () -> scope.compileCondition(Expression.parse(text))))
                .orElse(null);
        calls = scope.listAggregateCalls();
        perEventCallIndexes = AggregateCall.findAccumulatingCallIndexes(calls);
        groupParts = scope.getGroupKeyValues();
        evaluationOrder = scope.listValuesInDependencyOrder();
    }

    /** Compiles a metric whose event fields {@code eventCompiler} resolves, or throws an {@link ExpressionException}. */
    public static CompiledMetric compile(MetricNode node, ExpressionCompiler eventCompiler, TimeSettings time) {
        return compile(node.metric(), node.input(), eventCompiler, time);
    }

    /** Compiles a metric outside a plan. Its accumulators accept no retractions. */
    public static CompiledMetric compile(Metric metric, ExpressionCompiler eventCompiler, TimeSettings time) {
        return compile(metric, null, eventCompiler, time);
    }

    private static CompiledMetric compile(
            Metric metric, @Nullable StreamNode input, ExpressionCompiler eventCompiler, TimeSettings time) {
        return new CompiledMetric(metric, input, eventCompiler, time, (setting, expression, message) -> {
            throw new ExpressionException(metric.name() + "." + setting + ": " + message);
        });
    }

    public Metric metric() {
        return metric;
    }

    /** Returns true if the metric's input can retract rows. */
    public boolean retracts() {
        return retracts;
    }

    /** The syntax of timestamps among the values that {@code top} ranks by. */
    public TimestampSyntax timestampSyntax() {
        return timestampSyntax;
    }

    /** Returns true if the event satisfies {@code where}. Throws a {@link RejectedException} if evaluation fails. */
    public boolean matches(Event event) {
        return where == null || where.isTrue(event);
    }

    /**
     * Evaluates the event's group key and each aggregate's filter and arguments into {@code row}.
     *
     * @throws RejectedException if this metric rejects the event
     */
    public void evaluate(Event event, EvaluatedRow row) {
        if (by.length > 0) {
            GroupKeyCodec.encode(by, event, "the group", row.groupKey.clear());
        }
        for (int call : perEventCallIndexes) {
            row.accepted[call] = calls[call].readArguments(event, row.arguments[call]);
        }
        row.copyOrigin(event);
    }

    public EvaluatedRow createRow() {
        EvaluatedRow row = new EvaluatedRow(calls);
        row.groupKey.write(Metric.GLOBAL.getBytes(UTF_8));
        return row;
    }

    public GroupAccumulators createAccumulators() {
        return new GroupAccumulators(calls, retracts);
    }

    /**
     * Returns the accumulators of the calls that have {@code horizon}. A partial aggregate of the whole metric consists
     * of its counts, and then of these accumulators in the order of {@link #listHorizons}.
     */
    public GroupAccumulators createAccumulators(Horizon horizon) {
        return new GroupAccumulators(
                Arrays.stream(calls)
                        .filter(call -> horizon.equals(call.horizon()))
                        .toArray(AggregateCall[]::new),
                retracts);
    }

    /**
     * Computes a group's values. A value whose evaluation fails is null. Does not advance {@code dimensionValue}.
     *
     * @return whether the group satisfies {@code having}
     */
    public boolean computeResult(GroupAccumulators accumulators, int group, ByteReader dimensionValue) {
        accumulators.setCallResults(group);
        return computeValues(dimensionValue);
    }

    /** Computes a group's values in a trailing window, from the accumulators of each horizon. */
    public boolean computeResult(GroupAccumulators[] accumulatorsByHorizon, int group, ByteReader dimensionValue) {
        for (GroupAccumulators accumulators : accumulatorsByHorizon) {
            accumulators.setCallResults(group);
        }
        return computeValues(dimensionValue);
    }

    /** Computes a group's values from externally computed results, one for each of {@link #getAggregateCalls()}. */
    public boolean computeResult(List<Value> callResults, ByteReader dimensionValue) {
        for (int i = 0; i < calls.length; i++) {
            calls[i].result().set(callResults.get(i));
        }
        return computeValues(dimensionValue);
    }

    /** Returns a value of the last computed result, by its index in {@link Metric#values()}. */
    public Value getValue(int index) {
        return values[index].result();
    }

    /** Writes the values of the last computed result as JSON properties, without the enclosing braces. */
    public void writeValues(JsonGenerator json) {
        for (int i = 0; i < values.length; i++) {
            json.writeName(valueNames[i]);
            ValueJson.write(values[i].result(), json);
        }
    }

    /** Returns the distinct aggregate calls of the values and of {@code having}. */
    public List<AggregateCall> getAggregateCalls() {
        return List.of(calls);
    }

    /** Returns the horizon of one of the calls of a trailing window. */
    public Horizon getHorizon(AggregateCall call) {
        return Objects.requireNonNull(call.horizon());
    }

    /** Returns the distinct horizons, longest first, starting with the window's own. Only a trailing window has any. */
    public List<Horizon> listHorizons() {
        if (!(metric.window() instanceof WindowSpec.Trailing trailing)) {
            return List.of();
        }
        return Stream.concat(
                        Stream.of(trailing.getHorizon()), Arrays.stream(calls).map(this::getHorizon))
                .distinct()
                .toList();
    }

    /** Returns copies of the event's {@code by} values. */
    public List<Value> evaluateGroupBy(Event event) {
        return Arrays.stream(by)
                .map(part -> new Value().set(part.evaluate(event)))
                .toList();
    }

    /** Returns an upper bound on the size of one of this metric's records, including its Kafka key. */
    public long computeMaxResultBytes() {
        long entryBytes = ResultScope.MAX_TEXT_JSON_BYTES + "{\"dimensionValue\":},".length();
        for (int i = 0; i < values.length; i++) {
            entryBytes += valueNames[i].asQuotedUTF8().length + values[i].maxBytes() + "\"\":,".length();
        }
        long entryCount = metric.top() == null ? 1 : metric.top().n();
        // The name is in the key and in the value, and JSON escaping takes up to six bytes per character.
        long labelBytes = 6L * (2L * metric.name().length() + metric.dimension().length());
        return ENVELOPE_BYTES
                + labelBytes
                + ResultScope.MAX_TEXT_JSON_BYTES
                + Limits.MAX_VALUE_BYTES
                + entryCount * entryBytes;
    }

    private boolean computeValues(ByteReader dimensionValue) {
        GroupKeyCodec.decode(dimensionValue, groupParts);
        for (CompiledValue value : evaluationOrder) {
            try {
                Value result = value.expression().evaluate(NO_EVENT);
                boolean fits = switch (result.kind()) {
                    case TEXT -> result.utf8().size() <= Limits.MAX_VALUE_BYTES;
                    case JSON -> result.utf8().size() <= value.maxBytes();
                    case NULL, BOOLEAN, NUMBER -> true;
                };
                if (fits) {
                    value.result().set(result);
                } else {
                    value.result().setNull();
                }
            } catch (RejectedException evaluationError) {
                value.result().setNull();
            }
        }
        try {
            return having == null || having.isTrue(NO_EVENT);
        } catch (RejectedException evaluationError) {
            return false;
        }
    }

    private static <T> Optional<T> tryCompile(
            ErrorCollector errors, String setting, String text, Supplier<T> compileStep) {
        try {
            return Optional.of(compileStep.get());
        } catch (ExpressionException e) {
            errors.reportError(setting, text, String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }
}
