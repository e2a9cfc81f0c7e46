package io.eventd.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** A reusable cursor over what a {@link ByteWriter} wrote. */
public final class ByteReader {
    private byte[] bytes = {};
    private int position;
    private int limit;

    public static ByteReader of(byte[] bytes) {
        return new ByteReader().wrap(bytes, 0, bytes.length);
    }

    public ByteReader wrap(byte[] source, int offset, int length) {
        bytes = source;
        position = offset;
        limit = offset + length;
        return this;
    }

    /** Points this view at the remaining bytes of {@code source}, without advancing it. */
    public ByteReader wrap(ByteReader source) {
        return wrap(source.bytes, source.position, source.remaining());
    }

    /** Points this view at the content of {@code source}, until that is next written to. */
    public ByteReader wrap(ByteWriter source) {
        return wrap(source.array(), 0, source.size());
    }

    public byte[] array() {
        return bytes;
    }

    public int position() {
        return position;
    }

    public int remaining() {
        return limit - position;
    }

    public boolean hasRemaining() {
        return position < limit;
    }

    /** Compares the remaining bytes, and advances neither reader. */
    public boolean hasSameBytes(ByteReader other) {
        return Arrays.equals(bytes, position, limit, other.bytes, other.position, other.limit);
    }

    public void skip(int length) {
        position += length;
    }

    public int readByte() {
        return bytes[position++] & 0xFF;
    }

    public boolean readBoolean() {
        return readByte() != 0;
    }

    public long readUnsigned() {
        byte firstByte = bytes[position++];
        return firstByte >= 0 ? firstByte : readLongVarint(firstByte);
    }

    /** A separate method, so that the JIT compiler inlines the common case of one byte without this loop. */
    private long readLongVarint(byte firstByte) {
        long value = firstByte & 0x7FL;
        for (int shift = 7; ; shift += 7) {
            byte next = bytes[position++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    /** Reads an unsigned varint that is known to fit an int. */
    public int readSize() {
        return (int) readUnsigned();
    }

    public long readSigned() {
        long zigzag = readUnsigned();
        return (zigzag >>> 1) ^ -(zigzag & 1);
    }

    /** Points {@code view} at the next block without copying it. */
    public ByteReader readBlock(ByteReader view) {
        int length = readSize();
        view.wrap(bytes, position, length);
        position += length;
        return view;
    }

    public byte[] readBlock() {
        int length = readSize();
        position += length;
        return Arrays.copyOfRange(bytes, position - length, position);
    }

    /** Copies the remaining bytes without advancing the position. */
    public byte[] copyRemaining() {
        return Arrays.copyOfRange(bytes, position, limit);
    }

    public String readString() {
        return new String(readBlock(), UTF_8);
    }
}
