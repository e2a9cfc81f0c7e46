package io.eventd.formats.registry;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.spi.WirePrefix;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads the schema id of a record from its header or its payload. Not thread-safe. */
public final class SchemaIdReader {
    /** A producer that is being upgraded interleaves a few ids. */
    private static final int CACHE_SIZE = 16;

    private final @Nullable SchemaId[] cachedIds = new SchemaId[CACHE_SIZE];
    private final byte[][] cachedPrefixes = new byte[CACHE_SIZE][0];
    private final ByteReader headerReader = new ByteReader();

    /**
     * Returns the id of a record whose value is not null. It allocates nothing for a recent id.
     *
     * @throws RejectedException if the record has no id
     */
    public SchemaId readSchemaId(Event event) {
        ByteBuffer value = Objects.requireNonNull(event.value);
        byte[] header = event.headers.get(RecordHeaders.VALUE_SCHEMA_ID);
        if (header != null) {
            if (WirePrefix.getLength(header, 0, header.length) == 0) {
                throw new RejectedException(
                        RejectionReason.MALFORMED,
                        "the record's " + RecordHeaders.VALUE_SCHEMA_ID + " header is not a schema id");
            }
            return getId(header, 0, WirePrefix.getLength(header, 0, header.length));
        }
        int prefixStart = value.arrayOffset() + value.position();
        int prefixLength = WirePrefix.getLength(value.array(), prefixStart, prefixStart + value.remaining());
        if (prefixLength == 0) {
            throw new RejectedException(
                    RejectionReason.MALFORMED,
                    "the record does not begin with a schema id; if its producer uses no registry, set the source's"
                            + " schema instead of registry");
        }
        return getId(value.array(), prefixStart, prefixLength);
    }

    /** Returns a reader of the bytes after the schema id. It is {@code value}, unless the id is in a header. */
    public ByteReader skipSchemaId(Event event, ByteReader value) {
        byte[] header = event.headers.get(RecordHeaders.VALUE_SCHEMA_ID);
        ByteReader input = header == null ? value : headerReader.wrap(header, 0, header.length);
        input.skip(WirePrefix.getLength(input.array(), input.position(), input.position() + input.remaining()));
        return input;
    }

    private SchemaId getId(byte[] bytes, int start, int length) {
        int cacheIndex = Math.floorMod(bytes[start + length - 1], CACHE_SIZE);
        byte[] cachedPrefix = cachedPrefixes[cacheIndex];
        SchemaId id = cachedIds[cacheIndex];
        if (id == null || !Arrays.equals(cachedPrefix, 0, cachedPrefix.length, bytes, start, start + length)) {
            ByteBuffer input = ByteBuffer.wrap(bytes, start + 1, length - 1);
            id = length == WirePrefix.ID_LENGTH
                    ? new SchemaId.Numeric(input.getInt())
                    : new SchemaId.Guid(new UUID(input.getLong(), input.getLong()));
            cachedIds[cacheIndex] = id;
            cachedPrefixes[cacheIndex] = Arrays.copyOfRange(bytes, start, start + length);
        }
        return id;
    }
}
