package io.eventd.formats.json;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.JsonValueReader;
import io.eventd.core.value.Value;
import io.eventd.formats.schema.ConnectTimeTypes;
import io.eventd.formats.schema.Decimals;
import io.eventd.formats.schema.JsonValueWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The logical types in a Kafka Connect schema. The parts of the schema that have none are omitted. Not thread-safe. */
final class ConnectSchema {
    private static final ConnectSchema PLAIN = new ConnectSchema(null, Map.of(), null);

    private final @Nullable Consumer<Value> converter;
    private final Map<String, ConnectSchema> fields;

    /** The type of an array's elements, or of a map's values. */
    private final @Nullable ConnectSchema elements;

    private ConnectSchema(
            @Nullable Consumer<Value> converter, Map<String, ConnectSchema> fields, @Nullable ConnectSchema elements) {
        this.converter = converter;
        this.fields = fields;
        this.elements = elements;
    }

    static ConnectSchema of(JsonNode schema) {
        if (!schema.isObject()) {
            return PLAIN;
        }
        String name = schema.path("name").asString("");
        Consumer<Value> converter = switch (name) {
            case "org.apache.kafka.connect.data.Decimal" ->
                Base64Decimals.createConverter(
                        schema.path("parameters").path("scale").asInt(0));
            case Decimals.VARIABLE_SCALE_TYPE_NAME -> Base64Decimals.createVariableScaleConverter();
            default -> ConnectTimeTypes.createConverter(name);
        };
        Map<String, ConnectSchema> fields = new HashMap<>();
        schema.path("fields").forEach(field -> fields.put(field.path("field").asString(""), of(field)));
        fields.values().removeIf(field -> !field.hasLogicalType());
        ConnectSchema elements = of(schema.path(schema.has("items") ? "items" : "values"));
        return new ConnectSchema(converter, fields, elements.hasLogicalType() ? elements : null);
    }

    boolean hasLogicalType() {
        return converter != null || elements != null || !fields.isEmpty();
    }

    ConnectSchema findDescendant(FieldPath path) {
        ConnectSchema type = this;
        for (FieldPath.Segment segment : path.segments()) {
            type = type.findChild(segment instanceof FieldPath.Name(String name) ? name : "");
        }
        return type;
    }

    private ConnectSchema findChild(String name) {
        return fields.getOrDefault(name, Objects.requireNonNullElse(elements, PLAIN));
    }

    /** Converts a value of this type in place. */
    void convertValue(Value value) {
        if (converter != null) {
            converter.accept(value);
        } else if (value.kind() == Value.Kind.JSON && hasLogicalType()) {
            try (JsonParser parser =
                    JsonMapper.shared().createParser(value.utf8().toByteArray())) {
                JsonValueWriter writer = new JsonValueWriter();
                writer.begin(value);
                parser.nextToken();
                copyConverted(parser, new JsonValueReader(), writer);
                writer.finish();
            }
        }
    }

    private void copyConverted(JsonParser parser, JsonValueReader reader, JsonValueWriter writer) {
        if (converter != null || parser.currentToken().isScalarValue()) {
            reader.readValue(parser, parser.currentToken(), writer.getScalar());
            convertValue(writer.getScalar());
            writer.writeScalar();
            return;
        }
        JsonGenerator generator = writer.getGenerator();
        boolean isObject = parser.isExpectedStartObjectToken();
        generator.copyCurrentEvent(parser);
        while (!parser.nextToken().isStructEnd()) {
            ConnectSchema child = findChild(isObject ? parser.currentName() : "");
            if (isObject) {
                generator.copyCurrentEvent(parser);
                parser.nextToken();
            }
            child.copyConverted(parser, reader, writer);
        }
        generator.copyCurrentEvent(parser);
    }
}
