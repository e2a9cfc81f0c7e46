package io.eventd.formats.schema;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.FieldPathTrie;
import java.util.Arrays;
import java.util.List;

/** An array, which paths enter by index. */
public interface ArrayType<I extends PayloadInput> extends DataType<I> {
    DataType<I> elementType();

    /** Returns the plan for each of the {@code arrayIndexes} of {@code node}. */
    default List<Projection<I>> compileElements(FieldPathTrie node) {
        return Arrays.stream(node.elementChildren)
                .map(child -> Projection.compile(elementType(), child))
                .toList();
    }

    @Override
    default List<DataType<I>> findChildren(FieldPath.Segment segment) {
        return segment instanceof FieldPath.Index ? List.of(elementType()) : List.of();
    }

    @Override
    default List<FieldPath.Segment> listSegments() {
        return List.of(new FieldPath.Index(0));
    }
}
