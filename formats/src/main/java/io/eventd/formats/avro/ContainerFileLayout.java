package io.eventd.formats.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.formats.spi.FileLayout;
import org.apache.avro.file.DataFileConstants;
import org.jspecify.annotations.Nullable;

/** A container file of exported records, with one uncompressed block for each. */
record ContainerFileLayout(String schemaText) implements FileLayout {
    /** The schema of a file in which each datum is the whole value of a Kafka record, with its wire prefix if any. */
    static final String RECORD_VALUE_SCHEMA = "\"bytes\"";

    private static final byte[] SYNC_MARKER = "eventd.avro.sync".getBytes(UTF_8);

    static ContainerFileLayout of(byte @Nullable [] layoutHeader) {
        return new ContainerFileLayout(layoutHeader == null ? RECORD_VALUE_SCHEMA : new String(layoutHeader, UTF_8));
    }

    @Override
    public byte[] encodeFileHeader() {
        ByteWriter header = new ByteWriter();
        header.write(DataFileConstants.MAGIC);
        header.writeSigned(1);
        writeBytes(DataFileConstants.SCHEMA.getBytes(UTF_8), header);
        writeBytes(schemaText.getBytes(UTF_8), header);
        header.writeSigned(0);
        header.write(SYNC_MARKER);
        return header.toByteArray();
    }

    byte[] encodeRecord(byte[] value) {
        ByteWriter datum = new ByteWriter();
        if (schemaText.equals(RECORD_VALUE_SCHEMA)) {
            datum.writeSigned(value.length);
        }
        datum.write(value);
        ByteWriter block = new ByteWriter();
        block.writeSigned(1);
        writeBytes(datum.toByteArray(), block);
        block.write(SYNC_MARKER);
        return block.toByteArray();
    }

    private static void writeBytes(byte[] bytes, ByteWriter out) {
        out.writeSigned(bytes.length);
        out.write(bytes);
    }
}
