package io.eventd.formats.protobuf;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.MapProjection;
import io.eventd.formats.schema.MapType;
import io.eventd.formats.schema.Projection;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** The type of a map field. Each occurrence is a message with a key and a value, and the last one of a key counts. */
record ProtobufMap(MessageLayout entryLayout, DataType<ProtobufInput> keyType, DataType<ProtobufInput> valueType)
        implements MapType<ProtobufInput> {
    private static final int KEY_SLOT = 0;
    private static final int VALUE_SLOT = 1;

    /** Sorts the keys, because the order in which a producer writes them has no meaning. */
    @Override
    public void writeJson(ProtobufInput input, JsonValueWriter json) throws IOException {
        Map<String, Integer> entriesByKey = new TreeMap<>();
        int count = input.getSelectedCount();
        for (int index = 0, entry = input.getSelectedEntry(); index < count; index++) {
            openEntry(input, entry, json.getScalar());
            input.closeMessage();
            entriesByKey.put(ValueText.of(json.getScalar()), entry);
            entry = input.getNextEntry(entry);
        }
        json.getGenerator().writeStartObject();
        for (Map.Entry<String, Integer> keyEntry : entriesByKey.entrySet()) {
            json.getGenerator().writeName(keyEntry.getKey());
            openEntry(input, keyEntry.getValue(), json.getScalar());
            valueType.writeJson(input, json);
            input.closeMessage();
        }
        json.getGenerator().writeEndObject();
    }

    @Override
    public Projection<ProtobufInput> compileChildren(FieldPathTrie node) {
        MapProjection<ProtobufInput> entries = new MapProjection<>(valueType, node);
        Value key = new Value();
        ByteWriter keyText = new ByteWriter();
        return (input, event) -> {
            int count = input.getSelectedCount();
            for (int index = 0, entry = input.getSelectedEntry(); index < count; index++) {
                openEntry(input, entry, key);
                ValueText.write(key, keyText.clear());
                entries.readValue(entries.findKey(keyText.array(), 0, keyText.size()), input, event);
                input.closeMessage();
                entry = input.getNextEntry(entry);
            }
        };
    }

    /** Opens an entry, reads its key and selects its value. */
    private void openEntry(ProtobufInput input, int entry, Value key) throws IOException {
        input.select(entry, 1);
        int frame = input.openMessage(entryLayout);
        input.selectField(frame, KEY_SLOT);
        keyType.read(input, key);
        input.selectField(frame, VALUE_SLOT);
    }
}
