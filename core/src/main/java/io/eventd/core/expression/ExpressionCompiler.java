package io.eventd.core.expression;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.expression.Expression.Call;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.expression.Expression.Literal;
import io.eventd.core.expression.Expression.Operation;
import io.eventd.core.result.RejectedException;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Optional;

/**
 * Compiles expressions to evaluators, with constant folding. An invalid expression throws {@link ExpressionException}.
 */
public final class ExpressionCompiler {
    /** Resolves the names and aggregate calls of an expression. */
    public interface Scope {
        ExpressionEvaluator resolveField(Field field);

        ExpressionEvaluator resolveAggregate(Call call);

        default ExpressionEvaluator resolveSequenceCall(Call call) {
            throw new ExpressionException((call.name().equals(Call.OVER_ROWS) ? "over (rows n)" : call.name())
                    + " reads earlier rows, so it belongs in the fields or where of a stream that has"
                    + " sequence: {by: [...]}");
        }

        /** Returns an evaluator if the scope already has the value of the entire expression, such as a group key. */
        default Optional<ExpressionEvaluator> findPrecomputed(Expression expression) {
            return Optional.empty();
        }
    }

    private final Scope scope;
    private final TimeSettings time;

    public ExpressionCompiler(Scope scope, TimeSettings time) {
        this.scope = scope;
        this.time = time;
    }

    public CompiledExpression compile(Expression expression) {
        return new CompiledExpression(expression, createEvaluator(expression));
    }

    public CompiledExpression compileCondition(Expression expression) {
        return requireCondition(compile(expression));
    }

    /** Compiles a condition whose result is converted to a boolean. Null stays null. */
    public CompiledExpression compileBoolean(Expression expression) {
        return new CompiledExpression(expression, compileCondition(expression)::evaluateBoolean);
    }

    /** Returns the syntax of timestamps among the values of {@code operands}. */
    public TimestampSyntax resolveTimestampSyntax(List<Expression> operands) {
        return TimeFunctions.resolveTimestampSyntax(operands, time);
    }

    static CompiledExpression requireCondition(CompiledExpression operand) {
        if (!canBeCondition(operand.expression())) {
            throw new ExpressionException(
                    "a condition is needed, not a number or text; compare it with something, as in a = 1");
        }
        return operand;
    }

    private static boolean canBeCondition(Expression expression) {
        return switch (expression) {
            case Literal literal ->
                literal.equals(Literal.NULL) || Casts.coerceTrueOrFalse(literal.toValue(), new Value());
            case Field field -> true;
            case Operation operation ->
                !Operators.getResultType(operation.operator()).isNumeric();
            case Call call ->
                ScalarFunctions.findResultType(call.name())
                        .filter(ResultType::isNumeric)
                        .isEmpty();
        };
    }

    private ExpressionEvaluator createEvaluator(Expression expression) {
        return switch (expression) {
            case Literal literal -> new ExpressionEvaluator.Constant(literal.toValue());
            case Field field -> scope.findPrecomputed(field).orElseGet(() -> scope.resolveField(field));
            case Operation operation -> scope.findPrecomputed(operation).orElseGet(() -> compileOperation(operation));
            case Call call -> scope.findPrecomputed(call).orElseGet(() -> compileCall(call));
        };
    }

    private ExpressionEvaluator compileOperation(Operation operation) {
        Operator operator = operation.operator();
        return compileFunction(
                CanonicalText.getOperatorName(operator), Operators.getDefinition(operator), operation.operands());
    }

    private ExpressionEvaluator compileCall(Call call) {
        if (call.isAggregate()) {
            return scope.resolveAggregate(call);
        }
        if (call.isSequenceFunction()) {
            return scope.resolveSequenceCall(call);
        }
        FunctionDefinition definition = ScalarFunctions.findDefinition(call.name())
                .orElseThrow(() -> new ExpressionException(DialectFunctions.describeUnknownFunction(call.name())));
        if (call.filter() != null) {
            throw createUnexpectedFilterError(call.name());
        }
        return compileFunction(call.name(), definition, call.arguments());
    }

    private ExpressionEvaluator compileFunction(
            String name, FunctionDefinition definition, List<Expression> arguments) {
        checkArgumentCount(name, arguments.size(), definition.minArgumentCount(), definition.maxArgumentCount());
        List<CompiledExpression> operands =
                arguments.stream().map(this::compile).toList();
        try {
            ExpressionEvaluator evaluator =
                    definition.compiler().apply(new FunctionCallContext(name, operands, new Value(), time));
            return operands.stream().allMatch(CompiledExpression::isConstant)
                    ? new ExpressionEvaluator.Constant(evaluator.evaluate(FunctionCallContext.NO_EVENT))
                    : evaluator;
        } catch (RejectedException e) {
            throw new ExpressionException(e.detail());
        }
    }

    public static void checkArgumentCount(String functionName, int actualCount, int minCount, int maxCount) {
        if (actualCount < minCount || actualCount > maxCount) {
            String expected = minCount == maxCount
                    ? "" + minCount
                    : maxCount == FunctionDefinition.UNBOUNDED ? minCount + " or more" : minCount + " to " + maxCount;
            throw new ExpressionException("%s takes %s argument%s, not %d"
                    .formatted(functionName, expected, maxCount == 1 ? "" : "s", actualCount));
        }
    }

    static ExpressionException createUnexpectedFilterError(String functionName) {
        return new ExpressionException(
                "only an aggregate takes a filter, and " + functionName + " is not an aggregate");
    }
}
