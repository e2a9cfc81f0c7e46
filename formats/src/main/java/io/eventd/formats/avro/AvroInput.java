package io.eventd.formats.avro;

import io.eventd.core.Limits;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import io.eventd.formats.schema.ByteRangeInputStream;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.PayloadInput;
import java.io.EOFException;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Reads Avro's binary encoding. Lengths and counts are checked against the remaining bytes before they are used, and
 * strings are read in place.
 */
class AvroInput extends PayloadInput {
    private final ByteRangeInputStream stream;

    /** A direct decoder has no buffer, so the stream's position is always that of the next value. */
    final BinaryDecoder decoder;

    /** Receives all its state as arguments, so that no instance is allocated for each value. */
    interface ItemWriter {
        void writeItem(AvroType itemType, AvroInput input, JsonValueWriter json) throws IOException;
    }

    AvroInput() {
        this(new ByteRangeInputStream());
    }

    AvroInput(ByteRangeInputStream stream) {
        this.stream = stream;
        this.decoder = DecoderFactory.get().directBinaryDecoder(stream, null);
    }

    @Override
    public void begin(byte[] bytes, int start, int end) {
        super.begin(bytes, start, end);
        stream.setRange(bytes, start, end);
    }

    @Override
    public void finish() {
        if (stream.available() > 0) {
            throw new RejectedException(
                    RejectionReason.MALFORMED,
                    "the Avro record ends " + stream.available()
                            + " bytes before the value does; it was probably written with another schema");
        }
    }

    @Override
    public long mark() {
        return getPosition();
    }

    @Override
    public void reset(long mark) {
        stream.setPosition((int) mark);
    }

    @Override
    public String describeError(IOException error) {
        return error instanceof EOFException
                ? "the Avro record is truncated, or was written with another schema"
                : "invalid Avro: " + error.getMessage();
    }

    int getPosition() {
        return stream.getPosition();
    }

    /** Consumes {@code length} bytes, and returns the index of the first. */
    int skipBytes(long length) throws IOException {
        if (length < 0) {
            throw new IOException("the length " + length + " is negative");
        }
        if (length > stream.available()) {
            throw new EOFException();
        }
        int start = stream.getPosition();
        stream.setPosition(start + (int) length);
        return start;
    }

    /** Consumes a string or a bytes value, and returns the index of the first byte of its content. */
    int skipLengthPrefixed() throws IOException {
        return skipBytes(decoder.readLong());
    }

    void readString(Value out) throws IOException {
        int start = skipLengthPrefixed();
        copyText(start, getPosition(), out);
    }

    /** Reads the index of a union branch or an enum symbol. */
    int readIndex(int count) throws IOException {
        long index = decoder.readLong();
        if (index < 0 || index >= count) {
            throw new IOException("the index " + index + " is outside a union or an enum of size " + count);
        }
        return (int) index;
    }

    /** Writes the items of all blocks of an array or a map, and checks their total count. */
    void writeItems(AvroType itemType, JsonValueWriter json, ItemWriter writer) throws IOException {
        increaseDepth();
        long length = 0;
        for (long count = readBlockCount(); count > 0; count = readBlockCount()) {
            length += count;
            checkArrayLength(length);
            for (long index = 0; index < count; index++) {
                writer.writeItem(itemType, this, json);
            }
        }
        decreaseDepth();
    }

    /** Returns the item count of the next block of an array or a map, which is 0 after the last block. */
    long readBlockCount() throws IOException {
        long count = decoder.readLong();
        if (count < 0) {
            // A negative count is followed by the size of the block in bytes.
            decoder.readLong();
        }
        if (count < -Limits.MAX_EVENT_BYTES || count > Limits.MAX_EVENT_BYTES) {
            throw createArrayLengthError();
        }
        return Math.abs(count);
    }
}
