package io.eventd.formats.schema;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.ValueText;
import io.eventd.formats.spi.FieldInventory;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.FieldScanner;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.RecordRenderer;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;

/** The base of the formats whose records are decoded with a schema. */
public abstract class SchemaInputFormat implements InputFormat {
    /** Throws an {@link InvalidSchemaException} if the source's schema file is invalid. */
    protected abstract TypeResolver createResolver();

    /** Returns empty without a registry, because a schema file describes only the values. */
    protected abstract Optional<TypeResolver> createKeyResolver();

    @Override
    public final FieldReader createFieldReader(List<FieldPath> fields) {
        return new SchemaFieldReader(createResolverOrFail(), fields);
    }

    @Override
    public final Optional<FieldReader> createKeyReader(List<FieldPath> fields) {
        return createKeyResolver().map(resolver -> new SchemaFieldReader(resolver, fields));
    }

    @Override
    public final Optional<RecordRenderer> createRenderer() {
        SchemaFieldReader reader = new SchemaFieldReader(createResolverOrFail(), List.of(new FieldPath(List.of())));
        Event rendered = new Event(1);
        return Optional.of(event -> reader.readFields(event, rendered) ? ValueText.of(rendered.getField(0)) : "null");
    }

    /** A field occurs in a record if the record's schema declares it. */
    @Override
    public final FieldScanner createFieldScanner() {
        TypeResolver resolver = createResolverOrFail();
        Set<RootType<?>> scannedTypes = Collections.newSetFromMap(new WeakHashMap<>());
        Event event = new Event(0);
        return (value, layoutHeader, inventory) -> {
            event.setValue(value);
            event.headers.set(RecordHeaders.LAYOUT, layoutHeader);
            try {
                RootType<?> type = resolver.resolveType(event, ByteReader.of(value));
                if (scannedTypes.add(type)) {
                    type.addFields(inventory);
                }
                return true;
            } catch (RejectedException | SchemaPendingException e) {
                return false;
            }
        };
    }

    @Override
    public final boolean addSchemaFields(List<String> topics, FieldInventory inventory) {
        TypeResolver resolver = createResolverOrFail();
        List<RootType<?>> types = topics.stream()
                .flatMap(topic -> resolver.fetchDeclaredTypes(topic).stream())
                .toList();
        types.forEach(type -> type.addFields(inventory));
        return !types.isEmpty();
    }

    /** A file has no headers, so a schema id that was in one becomes the wire prefix. */
    protected static byte[] copyValueWithSchemaId(Event event) {
        ByteWriter value = new ByteWriter();
        value.write(Objects.requireNonNullElse(event.headers.get(RecordHeaders.VALUE_SCHEMA_ID), new byte[0]));
        value.write(Objects.requireNonNull(event.copyValue()));
        return value.toByteArray();
    }

    private TypeResolver createResolverOrFail() {
        try {
            return createResolver();
        } catch (InvalidSchemaException e) {
            throw new FatalException("Cannot use the schema " + e.getMessage() + ".", e);
        }
    }
}
