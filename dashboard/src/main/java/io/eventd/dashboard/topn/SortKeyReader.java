package io.eventd.dashboard.topn;

import io.eventd.core.Limits;
import io.eventd.core.aggregate.ValueOrder;
import io.eventd.core.json.JsonRecordParser;
import io.eventd.core.time.TimestampSyntax;
import io.eventd.core.value.Numbers;
import io.eventd.core.value.Value;
import io.eventd.redis.store.ResultNamespace;
import java.time.ZoneId;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads the sort key of one value from the results of a metric. Each key is overwritten by the next. Not thread-safe. */
public final class SortKeyReader {
    /** A payload may wrap a value that already has the maximum nesting depth of an event. */
    private final JsonRecordParser recordParser = new JsonRecordParser(2 * Limits.MAX_NESTING_DEPTH);

    private final String valueName;
    private final ValueOrder order;
    private final Value text = new Value();
    private final Value key = new Value();

    /** The {@code dimensionValue} of the object that was read last. */
    private String entryGroup = "";

    /** @param zone applies to a timestamp that has no offset */
    public SortKeyReader(String valueName, ZoneId zone) {
        this.valueName = valueName;
        order = new ValueOrder(new TimestampSyntax(zone, null));
    }

    /** The key of a missing value, an array or an object is null. */
    public Value readPayloadKey(byte[] payload) {
        return readStoredKey(ResultNamespace.TOTAL, payload);
    }

    /** Reads a value from {@link ResultScanner}. */
    Value readStoredKey(ResultNamespace namespace, byte[] storedValue) {
        parsePayload(namespace, storedValue, parser -> readFields(parser, false));
        return key;
    }

    /** Passes the group and the key of each entry of a ranking from {@link ResultScanner} to {@code action}. */
    public void forEachRankingEntry(ResultNamespace namespace, byte[] storedValue, BiConsumer<String, Value> action) {
        parsePayload(
                namespace,
                storedValue,
                parser -> readObjectField(parser, "top", JsonToken.START_ARRAY, _ -> {
                    while (parser.nextToken() == JsonToken.START_OBJECT) {
                        readFields(parser, true);
                        action.accept(entryGroup, key);
                    }
                }));
    }

    /** {@code payloadReader} starts inside the payload's object, and must read to its end. */
    private void parsePayload(ResultNamespace namespace, byte[] storedValue, Consumer<JsonParser> payloadReader) {
        JsonParser parser = recordParser.beginRecord(storedValue, 0, storedValue.length);
        parser.nextToken();
        if (namespace.equals(ResultNamespace.LATEST)) {
            readObjectField(parser, "payload", JsonToken.START_OBJECT, payloadReader);
        } else {
            payloadReader.accept(parser);
        }
        recordParser.finishRecord(parser);
    }

    /** Reads to the end of the current object, and passes the field {@code name} to {@code valueReader} if it has that type. */
    private static void readObjectField(
            JsonParser parser, String name, JsonToken type, Consumer<JsonParser> valueReader) {
        for (String field = parser.nextName(); field != null; field = parser.nextName()) {
            if (parser.nextToken() == type && field.equals(name)) {
                valueReader.accept(parser);
            }
            parser.skipChildren();
        }
    }

    private void readFields(JsonParser parser, boolean isRankingEntry) {
        key.setNull();
        for (String field = parser.nextName(); field != null; field = parser.nextName()) {
            JsonToken token = parser.nextToken();
            if (field.equals(valueName)) {
                readKey(parser, token);
            } else if (isRankingEntry && field.equals("dimensionValue")) {
                entryGroup = parser.getString();
            }
            parser.skipChildren();
        }
    }

    private void readKey(JsonParser parser, JsonToken token) {
        if (token.isNumeric()) {
            if (!Numbers.parse(parser.getStringCharacters(), parser.getStringOffset(), parser.getStringLength(), key)) {
                // A result can have more digits than an event may.
                key.setNumber(parser.getDecimalValue());
            }
        } else if (token.isBoolean()) {
            key.setBoolean(parser.getBooleanValue());
        } else if (token == JsonToken.VALUE_STRING) {
            order.computeSortKey(text.setText(parser.getString()), key);
        }
    }
}
