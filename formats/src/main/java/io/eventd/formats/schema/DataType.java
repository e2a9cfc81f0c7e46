package io.eventd.formats.schema;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.value.Value;
import java.io.IOException;
import java.util.List;

/**
 * A type of a writer schema, compiled for reading. Each read method consumes the input's current value, and throws an
 * IOException or a RejectedException if that value is corrupt.
 */
public interface DataType<I extends PayloadInput> {
    /** Reads the whole value. An object or an array becomes JSON. */
    default void read(I input, Value out) throws IOException {
        JsonValueWriter json = input.getJsonWriter();
        json.begin(out);
        writeJson(input, json);
        json.finish();
    }

    void writeJson(I input, JsonValueWriter json) throws IOException;

    /** Does nothing in a format whose input is not sequential. */
    default void skip(I input) throws IOException {}

    /** Compiles the plan for the paths that continue below {@code node}. */
    default Projection<I> compileChildren(FieldPathTrie node) {
        return (input, event) -> skip(input);
    }

    /** Returns the types to which {@code segment} can lead. Only a union has more than one. */
    default List<DataType<I>> findChildren(FieldPath.Segment segment) {
        return List.of();
    }

    /** Returns the declared field names, or index 0 for an array. */
    default List<FieldPath.Segment> listSegments() {
        return List.of();
    }
}
