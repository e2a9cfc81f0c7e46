package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Evaluates {@code split(s, 'separator')} to an array of texts. */
final class SplitEvaluator implements ExpressionEvaluator {
    private static final JsonFactory JSON_FACTORY =
            JsonFactory.builder().rootValueSeparator("").build();

    private final CompiledExpression operand;
    private final byte[] separator;
    private final Value out;

    /** Writes each part as a root value, so that a rejection leaves it in no open array. */
    private final JsonGenerator partWriter;

    SplitEvaluator(FunctionCallContext call) {
        operand = call.getOperand(0);
        separator = call.requireSearchBytes(1, "separator");
        if (separator.length == 0) {
            throw new ExpressionException("the separator of split must not be empty");
        }
        out = call.out();
        partWriter = JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), out.utf8());
    }

    @Override
    public Value evaluate(Event event) {
        Value value = operand.evaluateText(event);
        if (value.isNull()) {
            return value;
        }
        ByteWriter text = value.utf8();
        ByteWriter json = out.startJson();
        for (int from = 0, partCount = 0; from <= text.size(); partCount++) {
            if (partCount == Limits.MAX_ARRAY_LENGTH) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE, "split gives more than " + Limits.MAX_ARRAY_LENGTH + " parts");
            }
            int to = Utf8Strings.indexOf(text, from, separator);
            json.write(partCount == 0 ? '[' : ',');
            partWriter.writeUTF8String(text.array(), from, to - from);
            partWriter.flush();
            Utf8Strings.checkMaxLength(json.size());
            from = to + separator.length;
        }
        json.write(']');
        return out;
    }
}
