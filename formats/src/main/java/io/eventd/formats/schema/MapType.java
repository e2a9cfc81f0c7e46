package io.eventd.formats.schema;

import io.eventd.core.event.FieldPath;
import java.util.List;

/** A map, which paths enter by key. */
public interface MapType<I extends PayloadInput> extends DataType<I> {
    DataType<I> valueType();

    @Override
    default List<DataType<I>> findChildren(FieldPath.Segment segment) {
        return segment instanceof FieldPath.Name ? List.of(valueType()) : List.of();
    }
}
