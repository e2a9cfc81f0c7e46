package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.json.JsonRecordParser;
import io.eventd.core.json.JsonValueReader;
import io.eventd.core.value.Value;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Evaluates {@code parse_json(text)}. Blank text is null, and a value that is not text is returned unchanged. */
final class ParseJsonEvaluator implements ExpressionEvaluator {
    private final boolean isNullOnError;
    private final CompiledExpression operand;
    private final Value out;
    private final JsonRecordParser recordParser = new JsonRecordParser(Limits.MAX_NESTING_DEPTH + 1);
    private final JsonValueReader valueReader = new JsonValueReader();
    private final ByteWriter wrappedText = new ByteWriter();

    ParseJsonEvaluator(boolean isNullOnError, FunctionCallContext call) {
        this.isNullOnError = isNullOnError;
        operand = call.getOperand(0);
        out = call.out();
    }

    @Override
    public Value evaluate(Event event) {
        Value text = operand.evaluate(event);
        if (text.kind() != Value.Kind.TEXT) {
            return text;
        }
        try {
            if (parseSingleValue(text.utf8())) {
                return out;
            }
        } catch (JacksonException invalidJson) {
            // Reported below, like trailing text.
        }
        if (isNullOnError) {
            return out.setNull();
        }
        throw operand.createTypeError(text, "valid JSON");
    }

    /** Parses the text as the content of an array, because a parser can be reused only after an object or array. */
    private boolean parseSingleValue(ByteWriter text) {
        wrappedText.clear().write('[');
        wrappedText.write(text.array(), 0, text.size());
        wrappedText.write(']');
        JsonParser parser = recordParser.beginRecord(wrappedText.array(), 0, wrappedText.size());
        parser.nextToken();
        JsonToken token = parser.nextToken();
        if (token == JsonToken.END_ARRAY) {
            out.setNull();
        } else {
            valueReader.readValue(parser, token, out);
            token = parser.nextToken();
        }
        return token == JsonToken.END_ARRAY && recordParser.finishRecord(parser);
    }
}
