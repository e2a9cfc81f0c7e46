package io.eventd.formats.protobuf;

import io.eventd.core.json.FieldPathTrie;
import io.eventd.formats.schema.ArrayType;
import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.Projection;
import java.io.IOException;
import java.util.List;

/** The type of a repeated field. Each occurrence is an element. */
record ProtobufArray(DataType<ProtobufInput> elementType) implements ArrayType<ProtobufInput> {
    @Override
    public void writeJson(ProtobufInput input, JsonValueWriter json) throws IOException {
        input.increaseDepth();
        json.getGenerator().writeStartArray();
        int length = input.getSelectedCount();
        for (int index = 0, entry = input.getSelectedEntry(); index < length; index++) {
            input.select(entry, 1);
            elementType.writeJson(input, json);
            entry = input.getNextEntry(entry);
        }
        json.getGenerator().writeEndArray();
        input.decreaseDepth();
    }

    @Override
    public Projection<ProtobufInput> compileChildren(FieldPathTrie node) {
        List<Projection<ProtobufInput>> projections = compileElements(node);
        int[] arrayIndexes = node.arrayIndexes;
        return (input, event) -> {
            int length = input.getSelectedCount();
            int entry = input.getSelectedEntry();
            for (int index = 0, nextChild = 0; index < length && nextChild < arrayIndexes.length; index++) {
                if (index == arrayIndexes[nextChild]) {
                    input.select(entry, 1);
                    projections.get(nextChild++).read(input, event);
                }
                entry = input.getNextEntry(entry);
            }
        };
    }
}
