package io.eventd.formats.avro;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.schema.RootType;
import io.eventd.formats.schema.TypeResolver;
import io.eventd.formats.spi.WirePrefix;
import java.util.List;
import java.util.Map;

/**
 * Resolves every record to the schema of one {@code .avsc} file. A plain record can begin as a wire prefix does, so the
 * value has a prefix only if the bytes after it are exactly one record and the whole value is not.
 */
final class AvroFileResolver implements TypeResolver {
    private final AvroSchema schema;
    private final AvroProbe probe = new AvroProbe();

    AvroFileResolver(SchemaSettings.Files files) {
        schema = AvroSchema.parse(files.mainName(), files.mainText(), Map.of());
    }

    @Override
    public RootType<?> resolveType(Event event, ByteReader value) {
        int start = value.position();
        int end = start + value.remaining();
        int prefixLength = WirePrefix.getLength(value.array(), start, end);
        if (prefixLength > 0
                && event.headers.get(RecordHeaders.VALUE_SCHEMA_ID) == null
                && probe.isOneRecord(schema.getRootType(), value.array(), start + prefixLength, end)) {
            if (probe.isOneRecord(schema.getRootType(), value.array(), start, end)) {
                throw new RejectedException(
                        RejectionReason.MALFORMED,
                        "the value is a valid Avro record both with and without a schema id; if its producer uses a"
                                + " registry, set the source's registry instead of schema");
            }
            value.skip(prefixLength);
        }
        return schema.selectType(value);
    }

    @Override
    public List<RootType<?>> fetchDeclaredTypes(String topic) {
        return schema.listTypes();
    }
}
