package io.eventd.formats.schema;

import io.eventd.core.value.Value;
import java.io.IOException;

/** A type whose values have no fields or elements. */
public interface ScalarType<I extends PayloadInput> extends DataType<I> {
    @Override
    void read(I input, Value out) throws IOException;

    @Override
    default void writeJson(I input, JsonValueWriter json) throws IOException {
        read(input, json.getScalar());
        json.writeScalar();
    }
}
