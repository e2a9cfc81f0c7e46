package io.eventd.core.expression;

import io.eventd.core.FatalException;
import io.eventd.core.event.Event;
import io.eventd.core.plugin.ScalarFunction;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Calls a plugin's function, and converts its arguments, its result and its exceptions. */
final class PluginFunctionEvaluator implements ExpressionEvaluator, ScalarFunction.Arguments {
    static final FunctionDefinition DEFINITION =
            new FunctionDefinition(0, FunctionDefinition.UNBOUNDED, ResultType.JSON, PluginFunctionEvaluator::compile);

    /**
     * Stands in for a version or a model that only a replaced definition names, so that it still compiles. A job checks
     * that it has those of its own definitions before it starts.
     */
    static final ExpressionEvaluator UNAVAILABLE = new Constant(new Value());

    private final ScalarFunction function;
    private final CompiledExpression[] operands;
    private final Value[] arguments;
    private final Value out;

    private PluginFunctionEvaluator(ScalarFunction function, FunctionCallContext call) {
        ExpressionCompiler.checkArgumentCount(
                function.getName(),
                call.operandCount(),
                function.getMinArgumentCount(),
                function.getMaxArgumentCount());
        this.function = function;
        operands = call.toOperandArray();
        arguments = new Value[operands.length];
        out = call.out();
    }

    private static ExpressionEvaluator compile(FunctionCallContext call) {
        return PluginFunctions.load()
                .find(call.functionName())
                .<ExpressionEvaluator>map(function -> new PluginFunctionEvaluator(function, call))
                .orElse(UNAVAILABLE);
    }

    @Override
    public Value evaluate(Event event) {
        for (int index = 0; index < operands.length; index++) {
            arguments[index] = operands[index].evaluate(event);
            if (arguments[index].isNull()) {
                return out.setNull();
            }
        }
        try {
            return convertResult(function.evaluate(this));
        } catch (RejectedException invalidValue) {
            throw invalidValue;
        } catch (LinkageError e) {
            // It would reject every event, although the fault is in the deployment.
            throw new FatalException(
                    "The plugin function " + function.getName() + " cannot run: " + e
                            + ". Rebuild its jar, or add the jars that it depends on.",
                    e);
        } catch (Exception | AssertionError | StackOverflowError e) {
            throw new RejectedException(
                    RejectionReason.BAD_VALUE, function.getName() + " threw " + redactConstants(e.toString()));
        }
    }

    private Value convertResult(@Nullable Object result) {
        return switch (result) {
            case null -> out.setNull();
            case Boolean bool -> out.setBoolean(bool);
            case String text -> {
                Utf8Strings.checkMaxLength(out.setText(text).utf8().size());
                yield out;
            }
            case Long number -> out.setLong(number);
            case Integer number -> out.setLong(number);
            case Double number when !Double.isFinite(number) -> out.setNull();
            case Float number when !Float.isFinite(number) -> out.setNull();
            case Number number -> ArithmeticFunctions.checkDigitLimit(out.setNumber(new BigDecimal(number.toString())));
            default ->
                throw new RejectedException(
                        RejectionReason.BAD_VALUE,
                        function.getName() + " returned a " + result.getClass().getName()
                                + ", which is not a String, a Boolean or a Number");
        };
    }

    /** A constant may be a secret from the environment, and the message goes into a dead letter. */
    private String redactConstants(String message) {
        String redacted = message;
        for (int index = 0; index < operands.length; index++) {
            Value argument = arguments[index];
            if (operands[index].isConstant()
                    && argument.kind() == Value.Kind.TEXT
                    && argument.utf8().size() > 1) {
                redacted = redacted.replace(argument.text(), "<argument " + (index + 1) + ">");
            }
        }
        return redacted;
    }

    @Override
    public int getCount() {
        return operands.length;
    }

    @Override
    public String getText(int index) {
        return operands[index].convertToText(arguments[index]).text();
    }

    @Override
    public BigDecimal getNumber(int index) {
        return operands[index].convertToNumber(arguments[index]).number();
    }

    @Override
    public boolean getBoolean(int index) {
        return operands[index].convertToBoolean(arguments[index]).isTrue();
    }
}
