package io.eventd.audit.aggregate;

import io.eventd.core.value.Value;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;

/** Converts between payloads, JSON trees and values without losing decimal precision. */
public final class JsonPayloads {
    public static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
            .build();

    private JsonPayloads() {}

    public static JsonNode parse(String text) {
        return MAPPER.readTree(text);
    }

    public static String format(JsonNode node) {
        return MAPPER.writeValueAsString(node);
    }

    public static JsonNode toNode(Value value) {
        return switch (value.kind()) {
            case NULL -> NODES.nullNode();
            case BOOLEAN -> NODES.booleanNode(value.isTrue());
            case NUMBER -> NODES.numberNode(value.number().stripTrailingZeros());
            case TEXT -> NODES.stringNode(value.text());
            case JSON -> parse(value.text());
        };
    }

    public static Value toValue(JsonNode node) {
        Value value = new Value();
        if (node.isNumber()) {
            value.setNumber(node.decimalValue());
        } else if (node.isBoolean()) {
            value.setBoolean(node.booleanValue());
        } else if (node.isString()) {
            value.setText(node.stringValue());
        } else if (node.isContainer()) {
            value.startJson().write(MAPPER.writeValueAsBytes(node));
        }
        return value;
    }

    public static boolean areEqual(JsonNode a, JsonNode b) {
        return a.equals(
                (x, y) -> x.isNumber() && y.isNumber()
                        ? x.decimalValue().compareTo(y.decimalValue())
                        : (x.equals(y) ? 0 : 1),
                b);
    }
}
