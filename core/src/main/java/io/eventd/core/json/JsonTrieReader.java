package io.eventd.core.json;

import io.eventd.core.Limits;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.event.Event;
import io.eventd.core.value.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Traverses a JSON value in step with a {@link FieldPathTrie}, and skips what no path names. Not thread-safe. */
public final class JsonTrieReader {
    private final JsonValueReader valueReader;
    private final Map<FieldPathTrie, JsonRecordParser> nestedParsers = new HashMap<>();
    private final BytesDictionary nullLiterals = new BytesDictionary();
    private final boolean hasNullLiterals;
    private final boolean validatesSkippedValues;
    private boolean hasDottedKey;

    /** @param nullLiterals the texts that read as null */
    public JsonTrieReader(List<String> nullLiterals) {
        this(nullLiterals, new JsonValueReader(), false);
    }

    private JsonTrieReader(List<String> nullLiterals, JsonValueReader valueReader, boolean validatesSkippedValues) {
        this.validatesSkippedValues = validatesSkippedValues;
        this.valueReader = valueReader;
        hasNullLiterals = !nullLiterals.isEmpty();
        nullLiterals.forEach(
                literal -> this.nullLiterals.add(new Value().setText(literal).utf8()));
    }

    static JsonTrieReader forTypedJson(List<String> nullLiterals) {
        return new JsonTrieReader(nullLiterals, JsonValueReader.forTypedJson(), false);
    }

    /** An invalid string or number anywhere in an unnested array rejects the event, as if the array were read whole. */
    static JsonTrieReader forInputElements(List<String> nullLiterals) {
        return new JsonTrieReader(nullLiterals, new JsonValueReader(), true);
    }

    /** Returns true if a property since the last call was a {@link DottedKeys dotted key} of one of the paths. */
    public boolean pollDottedKey() {
        boolean hadDottedKey = hasDottedKey;
        hasDottedKey = false;
        return hadDottedKey;
    }

    /** Reads the value that starts at {@code token} into the fields at and below {@code node}. */
    public void readNode(JsonParser parser, JsonToken token, FieldPathTrie node, Event event) {
        if (node.isDottedKey) {
            hasDottedKey = true;
        }
        if (node.fieldIndexes.length == 0) {
            readChildren(parser, token, node, event);
            return;
        }
        Value value = event.getField(node.fieldIndexes[0]);
        if (node.elementSerializer != null && token == JsonToken.START_ARRAY) {
            node.elementSerializer.serializeArray(parser, value);
            return;
        }
        readField(parser, token, value);
        node.copyFirstField(event);
        if (node.descendantFieldIndexes.length > 0) {
            reparseChildren(value, node, event);
        }
    }

    private void readField(JsonParser parser, JsonToken token, Value value) {
        valueReader.readValue(parser, token, value);
        if (hasNullLiterals && isNullLiteral(value)) {
            value.setNull();
        }
    }

    private boolean isNullLiteral(Value value) {
        return value.kind() == Value.Kind.TEXT
                && nullLiterals.indexOf(value.utf8().array(), 0, value.utf8().size()) >= 0;
    }

    /** Reads the paths below a value that is itself a field, and that the outer parser has therefore consumed. */
    private void reparseChildren(Value value, FieldPathTrie node, Event event) {
        if (value.kind() != Value.Kind.JSON) {
            node.clearDescendants(event);
            return;
        }
        JsonRecordParser nestedParser =
                nestedParsers.computeIfAbsent(node, key -> new JsonRecordParser(Limits.MAX_NESTING_DEPTH));
        JsonParser parser = nestedParser.beginRecord(
                value.typedJson().array(), 0, value.typedJson().size());
        readChildren(parser, parser.nextToken(), node, event);
        nestedParser.finishRecord(parser);
    }

    private void readChildren(JsonParser parser, JsonToken token, FieldPathTrie node, Event event) {
        // If a property name is repeated, only its last value may remain.
        node.clearDescendants(event);
        if (token == JsonToken.START_OBJECT) {
            readProperties(parser, node, event);
        } else if (token == JsonToken.START_ARRAY) {
            readElements(parser, node, event);
        } else {
            skipValue(parser, token);
        }
    }

    private void readProperties(JsonParser parser, FieldPathTrie node, Event event) {
        PropertyNameReader.Property property = node.nameReader.getObjectStart();
        while ((property = node.nameReader.readNext(parser, property)) != null) {
            JsonToken token = parser.nextToken();
            if (property.childIndex < 0) {
                skipValue(parser, token);
                continue;
            }
            FieldPathTrie child = node.propertyChildren[property.childIndex];
            if (child.plainFieldIndex >= 0) {
                readField(parser, token, event.getField(child.plainFieldIndex));
            } else {
                readNode(parser, token, child, event);
            }
        }
    }

    private void readElements(JsonParser parser, FieldPathTrie node, Event event) {
        int nextElement = 0;
        for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
            if (nextElement < node.arrayIndexes.length && node.arrayIndexes[nextElement] == index) {
                readNode(parser, parser.currentToken(), node.elementChildren[nextElement++], event);
            } else {
                skipValue(parser, parser.currentToken());
            }
        }
    }

    private void skipValue(JsonParser parser, JsonToken token) {
        if (validatesSkippedValues) {
            valueReader.validateValue(parser, token);
        } else if (token.isStructStart()) {
            parser.skipChildren();
        }
    }
}
