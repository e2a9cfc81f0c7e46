package io.eventd.formats.schema;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.event.Event;
import io.eventd.formats.registry.RegisteredSchema;
import io.eventd.formats.registry.SchemaId;
import io.eventd.formats.registry.SchemaIdReader;
import io.eventd.formats.registry.SchemaRegistry;
import io.eventd.formats.registry.SchemaRegistryClient;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Resolves the schema id of each record in a registry. */
public final class RegistryTypeResolver implements TypeResolver {
    /** Throws an {@link InvalidSchemaException} if {@code text} or one of its {@code references} is invalid. */
    @FunctionalInterface
    public interface SchemaParser {
        WriterSchema parse(String name, String text, Map<String, String> references);
    }

    private final SchemaRegistry registry;
    private final String schemaType;
    private final SchemaParser parser;
    private final SchemaIdReader idReader = new SchemaIdReader();
    private final SchemaCache<SchemaId, WriterSchema> schemas;

    /** @param schemaType the registry's name of the format */
    public RegistryTypeResolver(RegistrySettings settings, String schemaType, SchemaParser parser) {
        this.registry = SchemaRegistryClient.getShared(settings);
        this.schemaType = schemaType;
        this.parser = parser;
        schemas = new SchemaCache<>(id -> parseSchema(id.toString(), registry.getSchema(id)));
    }

    @Override
    public RootType<?> resolveType(Event event, ByteReader value) {
        WriterSchema schema = schemas.get(idReader.readSchemaId(event));
        return schema.selectType(idReader.skipSchemaId(event, value));
    }

    @Override
    public List<RootType<?>> fetchDeclaredTypes(String topic) {
        String subject = topic + "-value";
        return registry.fetchLatestSchema(subject)
                .map(schema -> parseSchema("the schema of " + subject, schema).listTypes())
                .orElseThrow(() -> new FatalException("The registry has no subject " + subject + "."));
    }

    private WriterSchema parseSchema(String name, RegisteredSchema schema) {
        if (!schema.type().equals(schemaType)) {
            return new UnusableSchema(name + ": its type is " + schema.type() + ", but the source's format is "
                    + schemaType.toLowerCase(Locale.ROOT));
        }
        try {
            return parser.parse(name, schema.text(), schema.textByReferenceName());
        } catch (InvalidSchemaException e) {
            return new UnusableSchema(String.valueOf(e.getMessage()));
        }
    }
}
