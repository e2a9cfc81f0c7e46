package io.eventd.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.schema.InvalidSchemaException;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads the records of an Avro container file. Each carries the file's schema as its layout header, so a pipeline can
 * read it from a topic without a registry. Its line number is its position in the file.
 */
final class ContainerFileReader implements RecordReader {
    private static final JsonMapper JSON = new JsonMapper();

    private final String fileName;
    private final InputStream stream;
    private final BinaryDecoder decoder;
    private final AvroInput blockInput = new AvroInput();
    private final String codec;
    private final byte[] syncMarker;
    private final AvroType recordType;

    /** Null if the file holds the values of Kafka records; see {@link ContainerFileLayout}. */
    private final byte @Nullable [] layoutHeader;

    private long remainingRecordCount;
    private long recordNumber;

    ContainerFileReader(LookaheadBuffer input) {
        fileName = input.getFileName();
        stream = input.asInputStream();
        decoder = DecoderFactory.get().directBinaryDecoder(stream, null);
        try {
            readBytes(DataFileConstants.MAGIC.length);
            Map<String, String> metadata = readMetadata();
            syncMarker = readBytes(DataFileConstants.SYNC_SIZE);
            codec = metadata.getOrDefault(DataFileConstants.CODEC, DataFileConstants.NULL_CODEC);
            if (!BlockDecompressor.CODECS.contains(codec)) {
                throw new IOException("its codec is not one of " + String.join(", ", BlockDecompressor.CODECS));
            }
            String schemaText = metadata.getOrDefault(DataFileConstants.SCHEMA, "");
            if (schemaText.equals(ContainerFileLayout.RECORD_VALUE_SCHEMA)) {
                recordType = new AvroScalar(Schema.create(Schema.Type.BYTES));
                layoutHeader = null;
            } else {
                recordType =
                        AvroSchema.parse("its schema", schemaText, Map.of()).getRootType();
                layoutHeader = compactSchema(schemaText);
            }
        } catch (IOException | InvalidSchemaException | JacksonException e) {
            throw createReadError("", e);
        }
    }

    @Override
    public @Nullable FileRecord readRecord() {
        recordNumber++;
        try {
            while (remainingRecordCount == 0) {
                blockInput.finish();
                if (stream.available() == 0) {
                    return null;
                }
                readBlock();
            }
            remainingRecordCount--;
            int start = blockInput.getPosition();
            if (layoutHeader == null) {
                start = blockInput.skipLengthPrefixed();
            } else {
                recordType.skip(blockInput);
            }
            int end = Math.min(blockInput.getPosition(), start + LookaheadBuffer.MAX_RECORD_BYTES);
            return new FileRecord(Arrays.copyOfRange(blockInput.getBytes(), start, end), layoutHeader, recordNumber);
        } catch (IOException | RejectedException e) {
            // Records have no delimiter, so those after a corrupt one cannot be found.
            throw createReadError(" at record " + recordNumber, e);
        }
    }

    private void readBlock() throws IOException {
        long recordCount = decoder.readLong();
        byte[] compressed = readBytes(decoder.readLong());
        if (!Arrays.equals(readBytes(syncMarker.length), syncMarker)) {
            throw new IOException("a block does not end in the file's sync marker");
        }
        byte[] block = BlockDecompressor.decompress(codec, compressed);
        if (recordCount < 0 || recordCount > block.length + 1) {
            throw new IOException("a block of " + block.length + " bytes claims " + recordCount + " records");
        }
        remainingRecordCount = recordCount;
        blockInput.begin(block, 0, block.length);
    }

    private Map<String, String> readMetadata() throws IOException {
        Map<String, String> metadata = new HashMap<>();
        for (long count = decoder.readLong(); count != 0; count = decoder.readLong()) {
            if (count < 0) {
                decoder.readLong();
            }
            for (long index = 0; index < Math.abs(count); index++) {
                String key = new String(readBytes(decoder.readLong()), UTF_8);
                byte[] value = readBytes(decoder.readLong());
                if (key.equals(DataFileConstants.SCHEMA) || key.equals(DataFileConstants.CODEC)) {
                    metadata.put(key, new String(value, UTF_8));
                }
            }
        }
        return metadata;
    }

    private byte[] readBytes(long length) throws IOException {
        BlockDecompressor.checkBlockSize(length);
        byte[] bytes = stream.readNBytes((int) length);
        if (bytes.length < length) {
            throw new EOFException();
        }
        return bytes;
    }

    /** Removes what does not affect decoding, because the schema is repeated in every record. */
    private static byte[] compactSchema(String schemaText) {
        JsonNode schema = JSON.readTree(schemaText);
        removeAnnotations(schema);
        return JSON.writeValueAsBytes(schema);
    }

    private static void removeAnnotations(JsonNode node) {
        if (node instanceof ObjectNode object) {
            object.remove(List.of("doc", "default", "aliases"));
        }
        node.forEach(ContainerFileReader::removeAnnotations);
    }

    private FatalException createReadError(String location, Exception cause) {
        String reason = cause instanceof EOFException ? "it is truncated or corrupt" : cause.getMessage();
        return new FatalException("Cannot read " + fileName + location + ": " + reason + ".", cause);
    }
}
