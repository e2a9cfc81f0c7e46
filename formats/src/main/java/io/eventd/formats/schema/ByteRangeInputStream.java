package io.eventd.formats.schema;

import java.io.InputStream;

/** A stream over a range of an array. It can be moved, so that one library decoder reads all records. */
public class ByteRangeInputStream extends InputStream {
    private byte[] bytes = {};
    private int position;
    private int end;

    public void setRange(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.position = start;
        this.end = end;
    }

    public int getPosition() {
        return position;
    }

    public void setPosition(int position) {
        this.position = position;
    }

    @Override
    public int available() {
        return end - position;
    }

    @Override
    public int read() {
        return position < end ? bytes[position++] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
        int count = Math.min(length, available());
        System.arraycopy(bytes, position, target, offset, count);
        position += count;
        return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public long skip(long length) {
        int count = (int) Math.min(length, available());
        position += count;
        return count;
    }
}
