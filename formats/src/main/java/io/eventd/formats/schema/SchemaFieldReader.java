package io.eventd.formats.schema;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.formats.spi.FieldReader;
import java.nio.ByteBuffer;
import java.util.List;

/** Reads each record with the plan for its writer's type. */
final class SchemaFieldReader implements FieldReader {
    private final TypeResolver resolver;
    private final SchemaCache<RootType<?>, PayloadReader> payloadReaders;
    private final ByteReader payload = new ByteReader();

    SchemaFieldReader(TypeResolver resolver, List<FieldPath> fields) {
        this.resolver = resolver;
        payloadReaders = new SchemaCache<>(type -> type.createReader(fields));
    }

    @Override
    public boolean readFields(Event event) {
        return readFields(event, event);
    }

    /** Decodes the value of {@code record} into the fields of {@code target}. */
    boolean readFields(Event record, Event target) {
        ByteBuffer value = record.value;
        if (value == null) {
            return false;
        }
        FieldReader.checkEventSize(value.remaining());
        payload.wrap(value.array(), value.arrayOffset() + value.position(), value.remaining());
        payloadReaders
                .get(resolver.resolveType(record, payload))
                .readPayload(payload.array(), payload.position(), payload.position() + payload.remaining(), target);
        return true;
    }
}
