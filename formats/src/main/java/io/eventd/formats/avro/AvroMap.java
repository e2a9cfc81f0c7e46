package io.eventd.formats.avro;

import io.eventd.core.json.FieldPathTrie;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.MapProjection;
import io.eventd.formats.schema.MapType;
import io.eventd.formats.schema.Projection;
import java.io.IOException;

/** A map type. Its entries are encoded in blocks, as the items of an array are. */
record AvroMap(AvroType valueType) implements AvroType, MapType<AvroInput> {
    @Override
    public void skip(AvroInput input) throws IOException {
        input.increaseDepth();
        for (long count = input.readBlockCount(); count > 0; count = input.readBlockCount()) {
            for (long index = 0; index < count; index++) {
                input.skipLengthPrefixed();
                valueType.skip(input);
            }
        }
        input.decreaseDepth();
    }

    @Override
    public void writeJson(AvroInput input, JsonValueWriter json) throws IOException {
        json.getGenerator().writeStartObject();
        input.writeItems(valueType, json, AvroMap::writeEntry);
        json.getGenerator().writeEndObject();
    }

    private static void writeEntry(AvroType valueType, AvroInput input, JsonValueWriter json) throws IOException {
        input.readString(json.getScalar());
        json.getGenerator().writeName(json.getScalar().text());
        valueType.writeJson(input, json);
    }

    @Override
    public Projection<AvroInput> compileChildren(FieldPathTrie node) {
        MapProjection<AvroInput> entries = new MapProjection<>(valueType, node);
        return (input, event) -> {
            input.increaseDepth();
            for (long count = input.readBlockCount(); count > 0; count = input.readBlockCount()) {
                for (long index = 0; index < count; index++) {
                    int keyStart = input.skipLengthPrefixed();
                    int keyIndex = entries.findKey(input.getBytes(), keyStart, input.getPosition() - keyStart);
                    entries.readValue(keyIndex, input, event);
                }
            }
            input.decreaseDepth();
        };
    }
}
