package io.eventd.formats.schema;

import io.eventd.core.json.CanonicalJsonWriter;
import io.eventd.core.value.Value;

/** Adds a reusable holder for the scalars that a {@link DataType} decodes while it writes JSON. */
public final class JsonValueWriter extends CanonicalJsonWriter {
    private final Value scalar = new Value();

    /** Returns the value that {@link #writeScalar()} writes. */
    public Value getScalar() {
        return scalar;
    }

    public void writeScalar() {
        writeScalar(scalar);
    }
}
