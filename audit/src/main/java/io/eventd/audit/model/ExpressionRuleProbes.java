package io.eventd.audit.model;

import io.eventd.audit.aggregate.ReferenceAggregateCall;
import io.eventd.core.config.Metric;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.expression.ExpressionException;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.TimestampTextParser;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Detects the events on which eventd 0.1 may have evaluated a metric's expressions differently. It may report an event
 * that both versions treat alike.
 */
final class ExpressionRuleProbes {
    private static final Literal EMPTY_ARRAY = new Literal(Value.Kind.TEXT, "[]");

    private final ExpressionCompiler compiler;
    private final TimestampTextParser timestampParser;
    private final List<Probe> probes = new ArrayList<>();

    /** @param differs receives the values of the operands that are not null */
    private record Probe(List<CompiledExpression> operands, Predicate<List<Value>> differs) {}

    ExpressionRuleProbes(Metric metric, ExpressionCompiler compiler, TimestampTextParser timestampParser) {
        this.compiler = compiler;
        this.timestampParser = timestampParser;
        Map<String, Expression> definitions = new HashMap<>();
        metric.values().forEach(value -> definitions.put(value.name(), Expression.parse(value.expression())));
        probeCondition(metric.where() == null ? null : Expression.parse(metric.where()), Map.of());
        probeCondition(metric.having() == null ? null : Expression.parse(metric.having()), definitions);
        metric.by().forEach(text -> probeExpression(Expression.parse(text), Map.of()));
        for (String name : definitions.keySet()) {
            Expression value = probeExpression(Field.named(name), definitions);
            if (metric.top() != null && metric.top().by().equals(name)) {
                addProbe(List.of(value), this::containsTimestamp);
            }
        }
    }

    boolean mayDiffer(Event event) {
        return probes.stream().anyMatch(probe -> probe.differs().test(evaluateOperands(probe, event)));
    }

    private void probeCondition(@Nullable Expression condition, Map<String, Expression> definitions) {
        if (condition != null) {
            addProbe(List.of(probeExpression(condition, definitions)), ExpressionRuleProbes::containsNonBoolean);
        }
    }

    /**
     * Adds the probes of {@code expression}, and returns it in terms of one event: with each of {@code definitions}
     * inlined, and each aggregate replaced by a value that it may return.
     */
    private Expression probeExpression(Expression expression, Map<String, Expression> definitions) {
        return switch (expression) {
            case Literal literal -> literal;
            case Field field -> {
                Map<String, Expression> others = new HashMap<>(definitions);
                Expression definition = others.remove(field.path().toString());
                yield definition == null ? field : probeExpression(definition, others);
            }
            case Operation(var operator, var operands) ->
                probeOperation(new Operation(operator, probeAll(operands, definitions)));
            case Call call when call.isAggregate() -> probeAggregate(call);
            case Call call -> probeScalarCall(new Call(call.name(), probeAll(call.arguments(), definitions), null));
        };
    }

    private List<Expression> probeAll(List<Expression> expressions, Map<String, Expression> definitions) {
        return expressions.stream()
                .map(expression -> probeExpression(expression, definitions))
                .toList();
    }

    private Expression probeOperation(Operation operation) {
        List<Expression> operands = operation.operands();
        switch (operation.operator()) {
            case AND, OR, NOT, IS_TRUE, IS_FALSE, CAST_TO_BOOLEAN ->
                addProbe(operands, ExpressionRuleProbes::containsNonBoolean);
            case SEARCHED_CASE -> addProbe(selectTested(operands, 0), ExpressionRuleProbes::containsNonBoolean);
            case SIMPLE_CASE -> addProbe(selectTested(operands, 1), this::comparesDifferently);
            case EQUAL,
                    NOT_EQUAL,
                    LESS_THAN,
                    LESS_THAN_OR_EQUAL,
                    GREATER_THAN,
                    GREATER_THAN_OR_EQUAL,
                    IS_DISTINCT_FROM,
                    BETWEEN,
                    IN -> addProbe(operands, this::comparesDifferently);
            default -> {}
        }
        return operation;
    }

    private Expression probeScalarCall(Call call) {
        List<Expression> arguments = call.arguments();
        switch (call.name()) {
            case "if" -> addProbe(List.of(arguments.getFirst()), ExpressionRuleProbes::containsNonBoolean);
            case "nullif" -> addProbe(arguments, this::comparesDifferently);
            case "greatest", "least" ->
                addProbe(arguments, values -> comparesDifferently(values) || containsZeroPadded(values));
            case "length" ->
                addProbe(
                        arguments,
                        values -> values.stream()
                                .anyMatch(value -> ValueText.of(value).startsWith("[")));
            default -> {}
        }
        return call;
    }

    private Expression probeAggregate(Call call) {
        probeCondition(call.filter(), Map.of());
        List<Expression> arguments = probeAll(call.arguments(), Map.of());
        switch (call.name()) {
            case "min", "max" -> addProbe(arguments, values -> containsTimestamp(values) || containsZeroPadded(values));
            case "min_by", "max_by" -> addProbe(List.of(arguments.getLast()), this::containsTimestamp);
            default -> {}
        }
        return switch (call.name()) {
            case "min", "max", "min_by", "max_by", "first", "last" -> arguments.getFirst();
            case "recent" -> EMPTY_ARRAY;
            default -> new Literal(Value.Kind.NUMBER, "1");
        };
    }

    /** Returns the operands of a {@code case} that are not results, given the index of its first {@code when}. */
    private static List<Expression> selectTested(List<Expression> operands, int firstWhenIndex) {
        return IntStream.range(0, operands.size() - 1)
                .filter(index -> index < firstWhenIndex || (index - firstWhenIndex) % 2 == 0)
                .mapToObj(operands::get)
                .toList();
    }

    private void addProbe(List<Expression> operands, Predicate<List<Value>> differs) {
        List<CompiledExpression> compiled = new ArrayList<>();
        for (Expression operand : operands) {
            try {
                compiled.add(compiler.compile(operand));
            } catch (ExpressionException invalidAfterInlining) {
                compiled.add(compiler.compile(Literal.NULL));
            }
        }
        probes.add(new Probe(compiled, differs));
    }

    private static List<Value> evaluateOperands(Probe probe, Event event) {
        return probe.operands().stream()
                .map(operand -> tryEvaluate(operand, event))
                .filter(value -> !value.isNull())
                .toList();
    }

    /** If only the current rules reject an operand, the probe of one of its subexpressions detects that. */
    private static Value tryEvaluate(CompiledExpression operand, Event event) {
        try {
            return operand.evaluate(event);
        } catch (RejectedException e) {
            return new Value();
        }
    }

    private boolean comparesDifferently(List<Value> values) {
        boolean hasBoolean = values.stream().anyMatch(value -> value.kind() == Value.Kind.BOOLEAN);
        return values.size() > 1 && (containsTimestamp(values) || (hasBoolean && containsNonBoolean(values)));
    }

    private boolean containsTimestamp(List<Value> values) {
        return values.stream().anyMatch(value -> timestampParser.parse(value) != null);
    }

    private static boolean containsZeroPadded(List<Value> values) {
        return values.stream().anyMatch(ReferenceAggregateCall::isZeroPadded);
    }

    /** Version 0.1 converted only the texts "true" and "false" to booleans. */
    private static boolean containsNonBoolean(List<Value> values) {
        return values.stream()
                .map(ValueText::of)
                .anyMatch(text -> !text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false"));
    }
}
