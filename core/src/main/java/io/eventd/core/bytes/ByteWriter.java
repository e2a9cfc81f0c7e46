package io.eventd.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.Arrays;

/** A growable byte buffer, in the encoding that {@link ByteReader} reads. */
public final class ByteWriter extends OutputStream {
    /** Not a power of two, so that a large array and its header do not just overflow into another region of G1. */
    private static final int INITIAL_CAPACITY = 60;

    private byte[] bytes = new byte[INITIAL_CAPACITY];
    private int size;

    /** The backing array, valid up to {@link #size()} and until the next write. */
    public byte[] array() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public ByteWriter clear() {
        size = 0;
        return this;
    }

    public byte[] toByteArray() {
        return Arrays.copyOf(bytes, size);
    }

    @Override
    public void write(int oneByte) {
        ensureCapacity(1);
        bytes[size++] = (byte) oneByte;
    }

    @Override
    public void write(byte[] source) {
        write(source, 0, source.length);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
        ensureCapacity(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
    }

    /** Writes the reader's remaining bytes without advancing it. */
    public void write(ByteReader source) {
        write(source.array(), source.position(), source.remaining());
    }

    /** Writes the characters and returns true if all are ASCII. Otherwise writes nothing. */
    public boolean writeAscii(char[] chars, int offset, int length) {
        ensureCapacity(length);
        int combinedBits = 0;
        for (int i = 0; i < length; i++) {
            combinedBits |= chars[offset + i];
            bytes[size + i] = (byte) chars[offset + i];
        }
        size += combinedBits < 0x80 ? length : 0;
        return combinedBits < 0x80;
    }

    public void writeBoolean(boolean value) {
        write(value ? 1 : 0);
    }

    /** Writes an unsigned varint, seven bits per byte. */
    public void writeUnsigned(long value) {
        if (value >>> 7 == 0) {
            write((int) value);
        } else {
            writeLongVarint(value);
        }
    }

    /** A separate method, so that the JIT compiler inlines the common case of one byte without this loop. */
    private void writeLongVarint(long value) {
        ensureCapacity(10);
        while ((value & ~0x7FL) != 0) {
            bytes[size++] = (byte) (value | 0x80);
            value >>>= 7;
        }
        bytes[size++] = (byte) value;
    }

    /** Writes a zigzag-encoded varint. */
    public void writeSigned(long value) {
        writeUnsigned((value << 1) ^ (value >> 63));
    }

    /** Writes a block: the length as a varint, then the bytes. */
    public void writeBlock(byte[] source, int offset, int length) {
        writeUnsigned(length);
        write(source, offset, length);
    }

    public void writeBlock(byte[] source) {
        writeBlock(source, 0, source.length);
    }

    public void writeBlock(ByteWriter source) {
        writeBlock(source.bytes, 0, source.size);
    }

    /** Writes the reader's remaining bytes as a block without advancing it. */
    public void writeBlock(ByteReader source) {
        writeBlock(source.array(), source.position(), source.remaining());
    }

    public void writeString(String text) {
        writeBlock(text.getBytes(UTF_8));
    }

    private void ensureCapacity(int additionalBytes) {
        if (additionalBytes > bytes.length - size) {
            growBuffer(additionalBytes);
        }
    }

    private void growBuffer(int additionalBytes) {
        bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, additionalBytes), bytes.length * 2));
    }
}
