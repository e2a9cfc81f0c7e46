package io.eventd.formats.schema;

import io.eventd.core.bytes.ByteReader;
import java.util.List;

/** A parsed schema with which records were written. Not thread-safe. */
public interface WriterSchema {
    /**
     * Returns the type of a record in the wire format, and consumes the bytes that identify it.
     *
     * @throws io.eventd.core.result.RejectedException if the bytes identify no type of this schema
     */
    RootType<?> selectType(ByteReader afterSchemaId);

    /** Returns the top-level types. */
    List<RootType<?>> listTypes();
}
