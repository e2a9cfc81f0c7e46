package io.eventd.formats.schema;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.List;

/** Stands for a schema that could not be parsed, so that it is not parsed again for each of its records. */
public record UnusableSchema(String problem) implements WriterSchema {
    @Override
    public RootType<?> selectType(ByteReader afterSchemaId) {
        throw new RejectedException(RejectionReason.UNKNOWN_SCHEMA, "cannot use " + problem);
    }

    @Override
    public List<RootType<?>> listTypes() {
        throw new FatalException("Cannot use " + problem + ".");
    }
}
