package io.eventd.formats.schema;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import java.util.List;

/** Finds the type with which a record was written. Not thread-safe. */
public interface TypeResolver {
    /**
     * Returns the type of a record, and advances {@code value} past its wire prefix if it has one.
     *
     * @throws io.eventd.core.result.RejectedException if the record has no usable schema
     */
    RootType<?> resolveType(Event event, ByteReader value);

    /** Returns the types that the settings declare for {@code topic}. It may block for a registry. */
    List<RootType<?>> fetchDeclaredTypes(String topic);
}
