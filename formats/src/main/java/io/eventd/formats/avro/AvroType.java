package io.eventd.formats.avro;

import io.eventd.formats.schema.DataType;

/** A compiled Avro type. Skipping a value takes time in proportion to its bytes, even if it has many empty items. */
interface AvroType extends DataType<AvroInput> {
    int VARIABLE_SIZE = -1;

    /** Returns the size in bytes that every value has, or {@link #VARIABLE_SIZE}. */
    default int getFixedSize() {
        return VARIABLE_SIZE;
    }
}
