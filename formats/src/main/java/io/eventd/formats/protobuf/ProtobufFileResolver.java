package io.eventd.formats.protobuf;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.registry.SchemaIdReader;
import io.eventd.formats.schema.InvalidSchemaException;
import io.eventd.formats.schema.RootType;
import io.eventd.formats.schema.TypeResolver;
import io.eventd.formats.spi.WirePrefix;
import java.util.List;

/**
 * Resolves every record to one message of a {@code .proto} file. No message begins with byte 0 or 1, which would be
 * field number 0, so a wire prefix is unambiguous.
 */
final class ProtobufFileResolver implements TypeResolver {
    private final ProtobufSchema schema;
    private final RootType<?> message;
    private final SchemaIdReader idReader = new SchemaIdReader();

    ProtobufFileResolver(SchemaSettings.Files files) {
        schema = ProtobufSchema.parse(files.mainName(), files.mainText(), files.textByName());
        try {
            message = schema.findMessage(files.message());
        } catch (InvalidSchemaException e) {
            throw new InvalidSchemaException(files.mainName(), e);
        }
    }

    @Override
    public RootType<?> resolveType(Event event, ByteReader value) {
        if (event.headers.get(RecordHeaders.VALUE_SCHEMA_ID) == null
                && WirePrefix.getLength(value.array(), value.position(), value.position() + value.remaining()) == 0) {
            return message;
        }
        // Indexes that name no message here refer to a larger file, from which this one was extracted.
        RootType<?> indexed = schema.findType(idReader.skipSchemaId(event, value));
        if (indexed != null && !indexed.equals(message)) {
            throw new RejectedException(
                    RejectionReason.MALFORMED,
                    "the record's message indexes name " + indexed.getName() + ", but the source's message is "
                            + message.getName());
        }
        return message;
    }

    @Override
    public List<RootType<?>> fetchDeclaredTypes(String topic) {
        return List.of(message);
    }
}
