package io.eventd.core.json;

import io.eventd.core.Limits;
import io.eventd.core.event.Utf8;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads one JSON value into a {@link Value}. */
public final class JsonValueReader {
    private final Utf8 utf8 = new Utf8();
    private final Value scalar = new Value();
    private final boolean readsTypedJson;

    /** Created for the first object or array. */
    private @Nullable CanonicalJsonWriter jsonWriter;

    /** Creates a reader of input, in which no number is a timestamp. */
    public JsonValueReader() {
        this(false);
    }

    private JsonValueReader(boolean readsTypedJson) {
        this.readsTypedJson = readsTypedJson;
    }

    /** Creates a reader of {@link Value#typedJson()}. */
    public static JsonValueReader forTypedJson() {
        return new JsonValueReader(true);
    }

    /** Reads the complete value that starts at the current token. */
    public void readValue(JsonParser parser, JsonToken token, Value out) {
        if (token == JsonToken.VALUE_STRING) {
            if (!utf8.encode(
                    parser.getStringCharacters(),
                    parser.getStringOffset(),
                    parser.getStringLength(),
                    out.startText())) {
                throw new RejectedException(
                        RejectionReason.MALFORMED,
                        describeLocation(parser) + " has a \\u escape that is an unpaired surrogate");
            }
        } else if (token.isNumeric()) {
            if (!(readsTypedJson && token == JsonToken.VALUE_NUMBER_FLOAT && TypedJson.readTimestamp(parser, out))) {
                readNumber(parser, token, out);
            }
        } else if (token.isStructStart()) {
            writeCanonicalJson(parser, out);
        } else if (token.isBoolean()) {
            out.setBoolean(token == JsonToken.VALUE_TRUE);
        } else {
            out.setNull();
        }
    }

    /** Consumes the value that starts at {@code firstToken}, and rejects the scalars that {@link #readValue} rejects. */
    void validateValue(JsonParser parser, JsonToken firstToken) {
        int depth = 0;
        for (JsonToken token = firstToken; ; token = parser.nextToken()) {
            if (token.isScalarValue()) {
                readValue(parser, token, scalar);
            } else if (token.isStructStart()) {
                depth++;
            } else if (token.isStructEnd()) {
                depth--;
            }
            if (depth == 0) {
                return;
            }
        }
    }

    private static void readNumber(JsonParser parser, JsonToken token, Value out) {
        int length = parser.getStringLength();
        if (token == JsonToken.VALUE_NUMBER_INT && length <= Value.MAX_COMPACT_SCALE) {
            out.setLong(parser.getLongValue());
        } else if (!Numbers.parse(parser.getStringCharacters(), parser.getStringOffset(), length, out)) {
            if (!parser.isNaN()) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        describeLocation(parser) + " is a number of more than " + Limits.MAX_NUMBER_DIGITS
                                + " digits in plain notation");
            }
            // NaN or an infinity, which Python and several loggers write.
            out.setNull();
        }
    }

    /** Serializes an object or array again, so that whitespace, escapes and number notation do not affect equality. */
    private void writeCanonicalJson(JsonParser parser, Value out) {
        if (jsonWriter == null) {
            jsonWriter = new CanonicalJsonWriter();
        }
        CanonicalJsonWriter writer = jsonWriter;
        writer.begin(out);
        JsonGenerator generator = writer.getGenerator();
        for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
            if (token.isScalarValue()) {
                readValue(parser, token, scalar);
                writer.writeScalar(scalar);
            } else {
                generator.copyCurrentEvent(parser);
                if (generator.streamWriteContext().inRoot()) {
                    writer.finish();
                    return;
                }
            }
        }
    }

    private static String describeLocation(JsonParser parser) {
        String name = parser.currentName();
        return name == null ? "an element" : "the field " + ValueText.describe(new Value().setText(name));
    }
}
