package io.eventd.formats.json;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.value.Value;
import io.eventd.formats.schema.SchemaCache;
import io.eventd.formats.spi.TextFieldReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.ByteBufferBackedInputStream;

/** Reads an object that Kafka Connect's JSON converter wrote, and decodes its logical types if it has the schema. */
public final class ConnectJsonReader extends TextFieldReader {
    private final List<FieldPath> fields;
    private final JsonFieldReader payloadReader;
    private final ConnectWrapper wrapper = new ConnectWrapper();
    private final SchemaCache<ByteBuffer, FieldConverter[]> convertersBySchema =
            new SchemaCache<>(this::compileConverters);
    private byte[] schema = {};
    private FieldConverter[] converters = {};

    private record FieldConverter(int fieldIndex, Consumer<Value> converter) {}

    public ConnectJsonReader(List<FieldPath> fields, List<String> nullLiterals) {
        this.fields = fields;
        payloadReader = new JsonFieldReader(fields, Map.of(), nullLiterals);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // An equal but distinct array only costs a cache lookup.
    protected boolean readFields(Event event, byte[] bytes, int start, int end) {
        wrapper.unwrap(bytes, start, end);
        if (wrapper.isPayloadNull()) {
            return false;
        }
        if (wrapper.getSchema() != schema) {
            converters = convertersBySchema.get(ByteBuffer.wrap(wrapper.getSchema()));
            schema = wrapper.getSchema();
        }
        payloadReader.readFields(event, bytes, wrapper.getPayloadStart(), wrapper.getPayloadEnd());
        for (FieldConverter field : converters) {
            field.converter.accept(event.getField(field.fieldIndex));
        }
        return true;
    }

    private FieldConverter[] compileConverters(ByteBuffer schemaJson) {
        ConnectSchema root = ConnectSchema.of(parseSchema(schemaJson));
        List<FieldConverter> compiled = new ArrayList<>();
        for (int fieldIndex = 0; fieldIndex < fields.size(); fieldIndex++) {
            ConnectSchema type = root.findDescendant(fields.get(fieldIndex));
            if (type.hasLogicalType()) {
                compiled.add(new FieldConverter(fieldIndex, type::convertValue));
            }
        }
        return compiled.toArray(FieldConverter[]::new);
    }

    private static JsonNode parseSchema(ByteBuffer json) {
        try {
            return JsonMapper.shared().readTree(new ByteBufferBackedInputStream(json.duplicate()));
        } catch (JacksonException e) {
            throw createMalformedError("the record's schema is not valid JSON");
        }
    }
}
