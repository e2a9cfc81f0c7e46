package io.eventd.formats.avro;

import io.eventd.core.bytes.ByteReader;
import io.eventd.formats.schema.InvalidSchemaException;
import io.eventd.formats.schema.RootType;
import io.eventd.formats.schema.WriterSchema;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/** A parsed Avro schema. */
final class AvroSchema implements WriterSchema {
    private static final Set<Schema.Type> EVENT_TYPES = Set.of(Schema.Type.RECORD, Schema.Type.MAP, Schema.Type.UNION);

    private final Schema schema;
    private final AvroType rootType;
    private final RootType<AvroInput> root;

    private AvroSchema(Schema schema) {
        this.schema = schema;
        this.rootType = compileType(schema, new IdentityHashMap<>());
        this.root = new RootType<>(schema.getFullName(), rootType, AvroInput::new);
    }

    /**
     * @param references the schemas that define the named types which {@code text} uses, by name, dependencies first
     * @throws InvalidSchemaException if a schema is invalid, or does not describe records
     */
    static AvroSchema parse(String name, String text, Map<String, String> references) {
        AvroSchema parsed = parseAnyType(name, text, references);
        if (!EVENT_TYPES.contains(parsed.schema.getType())) {
            throw new InvalidSchemaException(
                    name + ": its type is " + parsed.schema.getType().getName() + ", but an event must be a record");
        }
        return parsed;
    }

    /** Like {@link #parse}, for a record key, which may be a string or a number. */
    static AvroSchema parseAnyType(String name, String text, Map<String, String> references) {
        try {
            // Other languages write names and defaults that Java's parser refuses. Neither affects the encoding.
            Schema.Parser parser = new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
            references.values().forEach(parser::parse);
            return new AvroSchema(parser.parse(text));
        } catch (RuntimeException | StackOverflowError e) {
            throw new InvalidSchemaException(name, e);
        }
    }

    @Override
    public RootType<?> selectType(ByteReader afterSchemaId) {
        return root;
    }

    @Override
    public List<RootType<?>> listTypes() {
        return List.of(root);
    }

    AvroType getRootType() {
        return rootType;
    }

    private static AvroType compileType(Schema schema, IdentityHashMap<Schema, AvroRecord> records) {
        return switch (schema.getType()) {
            case RECORD ->
                AvroVariableScaleDecimal.matchesSchema(schema)
                        ? new AvroVariableScaleDecimal()
                        : compileRecord(schema, records);
            case ARRAY -> new AvroArray(compileType(schema.getElementType(), records));
            case MAP -> new AvroMap(compileType(schema.getValueType(), records));
            case UNION -> new AvroUnion(compileTypes(schema.getTypes(), records));
            case NULL, BOOLEAN, INT, LONG, FLOAT, DOUBLE, STRING, BYTES, FIXED, ENUM -> new AvroScalar(schema);
        };
    }

    private static AvroRecord compileRecord(Schema schema, IdentityHashMap<Schema, AvroRecord> records) {
        AvroRecord record = records.get(schema);
        if (record == null) {
            record = new AvroRecord();
            records.put(schema, record);
            List<Schema.Field> fields = schema.getFields();
            record.setFields(
                    fields.stream().map(Schema.Field::name).toList(),
                    compileTypes(fields.stream().map(Schema.Field::schema).toList(), records));
        }
        return record;
    }

    private static List<AvroType> compileTypes(List<Schema> schemas, IdentityHashMap<Schema, AvroRecord> records) {
        return schemas.stream().map(schema -> compileType(schema, records)).toList();
    }
}
