package io.eventd.formats.protobuf;

import com.google.protobuf.CodedInputStream;
import io.eventd.core.FatalException;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a file in which each message is preceded by its length as a varint, as {@code writeDelimitedTo} writes it. A
 * record's line number is its position in the file.
 */
final class DelimitedFileReader implements RecordReader {
    private final String fileName;
    private final InputStream stream;
    private long recordNumber;

    DelimitedFileReader(LookaheadBuffer input) {
        fileName = input.getFileName();
        stream = input.asInputStream();
    }

    @Override
    public @Nullable FileRecord readRecord() {
        try {
            int firstByte = stream.read();
            if (firstByte < 0) {
                return null;
            }
            recordNumber++;
            long length = Integer.toUnsignedLong(CodedInputStream.readRawVarint32(firstByte, stream));
            byte[] value = stream.readNBytes((int) Math.min(length, LookaheadBuffer.MAX_RECORD_BYTES));
            stream.skipNBytes(length - value.length);
            return new FileRecord(value, null, recordNumber);
        } catch (IOException e) {
            throw new FatalException(
                    "Cannot read " + fileName + " at record " + recordNumber
                            + ": it is truncated, or is not a file of length-delimited Protobuf messages.",
                    e);
        }
    }
}
