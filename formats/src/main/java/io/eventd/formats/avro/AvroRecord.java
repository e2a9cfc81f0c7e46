package io.eventd.formats.avro;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.Projection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.SerializedString;

/** A record type. Its fields are set after construction, because they may refer to the record itself. */
final class AvroRecord implements AvroType {
    private List<String> names = List.of();
    private SerializableString[] jsonNames = {};
    private AvroType[] types = {};
    private int fixedSize = VARIABLE_SIZE;

    void setFields(List<String> names, List<AvroType> types) {
        this.names = names;
        this.jsonNames = names.stream().map(SerializedString::new).toArray(SerializableString[]::new);
        this.types = types.toArray(AvroType[]::new);
        if (types.stream().allMatch(type -> type.getFixedSize() != VARIABLE_SIZE)) {
            long size = types.stream().mapToLong(AvroType::getFixedSize).sum();
            fixedSize = (int) Math.min(size, Integer.MAX_VALUE);
        }
    }

    @Override
    public int getFixedSize() {
        return fixedSize;
    }

    @Override
    public void skip(AvroInput input) throws IOException {
        if (fixedSize != VARIABLE_SIZE) {
            input.skipBytes(fixedSize);
            return;
        }
        input.increaseDepth();
        for (AvroType type : types) {
            type.skip(input);
        }
        input.decreaseDepth();
    }

    @Override
    public void writeJson(AvroInput input, JsonValueWriter json) throws IOException {
        input.increaseDepth();
        json.getGenerator().writeStartObject();
        for (int index = 0; index < types.length; index++) {
            json.getGenerator().writeName(jsonNames[index]);
            types[index].writeJson(input, json);
        }
        json.getGenerator().writeEndObject();
        input.decreaseDepth();
    }

    @Override
    public Projection<AvroInput> compileChildren(FieldPathTrie node) {
        // Null for a field that is skipped.
        List<@Nullable Projection<AvroInput>> projections = new ArrayList<>();
        for (int index = 0; index < types.length; index++) {
            FieldPathTrie child = node.findProperty(names.get(index));
            projections.add(child == null ? null : Projection.compile(types[index], child));
        }
        return (input, event) -> {
            input.increaseDepth();
            for (int index = 0; index < types.length; index++) {
                Projection<AvroInput> projection = projections.get(index);
                if (projection == null) {
                    types[index].skip(input);
                } else {
                    projection.read(input, event);
                }
            }
            input.decreaseDepth();
        };
    }

    @Override
    public List<DataType<AvroInput>> findChildren(FieldPath.Segment segment) {
        int index = segment instanceof FieldPath.Name(String name) ? names.indexOf(name) : -1;
        return index < 0 ? List.of() : List.of(types[index]);
    }

    @Override
    public List<FieldPath.Segment> listSegments() {
        return names.stream().<FieldPath.Segment>map(FieldPath.Name::new).toList();
    }
}
