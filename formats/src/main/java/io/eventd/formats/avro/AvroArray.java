package io.eventd.formats.avro;

import io.eventd.core.json.FieldPathTrie;
import io.eventd.formats.schema.ArrayType;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.Projection;
import java.io.IOException;
import java.util.List;

/** An array type. Its items are encoded in blocks, each preceded by its item count. */
record AvroArray(AvroType elementType) implements AvroType, ArrayType<AvroInput> {
    @Override
    public void skip(AvroInput input) throws IOException {
        input.increaseDepth();
        for (long count = input.readBlockCount(); count > 0; count = input.readBlockCount()) {
            skipItems(input, count);
        }
        input.decreaseDepth();
    }

    @Override
    public void writeJson(AvroInput input, JsonValueWriter json) throws IOException {
        json.getGenerator().writeStartArray();
        input.writeItems(elementType, json, AvroType::writeJson);
        json.getGenerator().writeEndArray();
    }

    @Override
    public Projection<AvroInput> compileChildren(FieldPathTrie node) {
        List<Projection<AvroInput>> projections = compileElements(node);
        int[] arrayIndexes = node.arrayIndexes;
        return (input, event) -> {
            input.increaseDepth();
            long index = 0;
            int nextChild = 0;
            for (long count = input.readBlockCount(); count > 0; count = input.readBlockCount()) {
                long blockEnd = index + count;
                for (; nextChild < arrayIndexes.length && arrayIndexes[nextChild] < blockEnd; nextChild++) {
                    skipItems(input, arrayIndexes[nextChild] - index);
                    projections.get(nextChild).read(input, event);
                    index = arrayIndexes[nextChild] + 1L;
                }
                skipItems(input, blockEnd - index);
                index = blockEnd;
            }
            input.decreaseDepth();
        };
    }

    private void skipItems(AvroInput input, long count) throws IOException {
        int itemSize = elementType.getFixedSize();
        if (itemSize != VARIABLE_SIZE) {
            input.skipBytes(count * itemSize);
            return;
        }
        for (long index = 0; index < count; index++) {
            elementType.skip(input);
        }
    }
}
