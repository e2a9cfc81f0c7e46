package io.eventd.core.expression;

import io.eventd.core.event.Event;
import io.eventd.core.plugin.Model;
import io.eventd.core.plugin.ModelRuntime;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** {@code predict(model, x...)}, whose first argument {@link PluginCallPinner} has pinned to a digest. */
final class PredictEvaluator implements ExpressionEvaluator {
    private final String modelName;
    private final ModelRuntime.Session session;
    private final CompiledExpression[] operands;
    private final float[] inputs;
    private final Value out;

    private PredictEvaluator(String modelName, ModelRuntime.Session session, FunctionCallContext call) {
        this.modelName = modelName;
        this.session = session;
        operands = Arrays.copyOfRange(call.toOperandArray(), 1, call.operandCount());
        inputs = new float[operands.length];
        out = call.out();
        int expectedCount = session.getInputCount().orElse(inputs.length);
        if (expectedCount != inputs.length) {
            throw new ExpressionException("the model %s takes %d input%s, not %d"
                    .formatted(modelName, expectedCount, expectedCount == 1 ? "" : "s", inputs.length));
        }
    }

    static ExpressionEvaluator compile(FunctionCallContext call) {
        String pinnedName = call.requireConstantText(0, "model").text();
        return Model.findOpen(PluginCallPinner.getModelDigest(pinnedName))
                .<ExpressionEvaluator>map(
                        model -> new PredictEvaluator(PluginCallPinner.removePin(pinnedName), model.getSession(), call))
                .orElse(PluginFunctionEvaluator.UNAVAILABLE);
    }

    @Override
    public Value evaluate(Event event) {
        for (int index = 0; index < operands.length; index++) {
            Value value = operands[index].evaluate(event);
            if (value.isNull()) {
                return out.setNull();
            }
            inputs[index] = value.kind() == Value.Kind.BOOLEAN
                    ? (value.isTrue() ? 1 : 0)
                    : operands[index].convertToNumber(value).number().floatValue();
        }
        double prediction;
        try {
            prediction = session.predict(inputs);
        } catch (IllegalArgumentException e) {
            throw new RejectedException(
                    RejectionReason.BAD_VALUE, "the model " + modelName + " failed: " + e.getMessage());
        }
        return Double.isFinite(prediction)
                ? out.setNumber(new BigDecimal(prediction, MathContext.DECIMAL32).stripTrailingZeros())
                : out.setNull();
    }
}
