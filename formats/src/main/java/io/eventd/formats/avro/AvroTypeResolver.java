package io.eventd.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.schema.InvalidSchemaException;
import io.eventd.formats.schema.RootType;
import io.eventd.formats.schema.SchemaCache;
import io.eventd.formats.schema.TypeResolver;
import io.eventd.formats.schema.UnusableSchema;
import io.eventd.formats.schema.WriterSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Resolves the schema that a record of a container file carries in its layout header, and delegates otherwise. */
final class AvroTypeResolver implements TypeResolver {
    private final @Nullable TypeResolver configuredResolver;
    private final SchemaCache<String, WriterSchema> headerSchemas = new SchemaCache<>(AvroTypeResolver::parseHeader);
    private byte[] lastHeader = {};
    private @Nullable WriterSchema lastSchema;

    AvroTypeResolver(@Nullable TypeResolver configuredResolver) {
        this.configuredResolver = configuredResolver;
    }

    @Override
    public RootType<?> resolveType(Event event, ByteReader value) {
        byte[] header = event.headers.get(RecordHeaders.LAYOUT);
        if (header != null) {
            if (lastSchema == null || !Arrays.equals(header, lastHeader)) {
                lastHeader = header;
                lastSchema = headerSchemas.get(new String(header, UTF_8));
            }
            return lastSchema.selectType(value);
        }
        if (configuredResolver == null) {
            throw new RejectedException(
                    RejectionReason.UNKNOWN_SCHEMA,
                    "the record is not from an Avro container file; set the source's registry or schema");
        }
        return configuredResolver.resolveType(event, value);
    }

    @Override
    public List<RootType<?>> fetchDeclaredTypes(String topic) {
        return configuredResolver == null ? List.of() : configuredResolver.fetchDeclaredTypes(topic);
    }

    private static WriterSchema parseHeader(String header) {
        try {
            return AvroSchema.parse("the schema in the record's header", header, Map.of());
        } catch (InvalidSchemaException e) {
            return new UnusableSchema(String.valueOf(e.getMessage()));
        }
    }
}
