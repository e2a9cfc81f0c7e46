package io.eventd.formats.avro;

import io.eventd.core.result.RejectedException;
import io.eventd.formats.schema.ByteRangeInputStream;
import java.io.IOException;

/**
 * Tests whether a range is exactly one record. That may be false for every record of a topic, and an exception costs
 * several times as much as decoding. So after a mismatch this input supplies zeros, which end the record quickly.
 */
final class AvroProbe extends AvroInput {
    /** After this many, the stream ends, because zeros do not end a block whose item count has been read. */
    private static final int MAX_PADDING_BYTES = 1000;

    private final PaddedStream stream;

    @SuppressWarnings("InputStreamSlowMultibyteRead") // The inherited bulk read is fast, and skipping never uses it.
    private static final class PaddedStream extends ByteRangeInputStream {
        private int paddingBytes;

        @Override
        public int read() {
            if (available() > 0) {
                return super.read();
            }
            return ++paddingBytes > MAX_PADDING_BYTES ? -1 : 0;
        }
    }

    AvroProbe() {
        this(new PaddedStream());
    }

    private AvroProbe(PaddedStream stream) {
        super(stream);
        this.stream = stream;
    }

    boolean isOneRecord(AvroType type, byte[] bytes, int start, int end) {
        begin(bytes, start, end);
        stream.paddingBytes = 0;
        try {
            type.skip(this);
            return stream.paddingBytes == 0 && stream.available() == 0;
        } catch (IOException | RejectedException e) {
            return false;
        }
    }

    @Override
    int skipBytes(long length) throws IOException {
        return length < 0 || length > stream.available() ? recordMismatch() : super.skipBytes(length);
    }

    @Override
    int readIndex(int count) throws IOException {
        if (count == 0) {
            return super.readIndex(count);
        }
        long index = decoder.readLong();
        return index < 0 || index >= count ? recordMismatch() : (int) index;
    }

    private int recordMismatch() throws IOException {
        stream.setPosition(stream.getPosition() + stream.available());
        return decoder.readInt();
    }
}
