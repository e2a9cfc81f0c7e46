package io.eventd.formats.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.eventd.core.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Buffers the unconsumed part of a file. Offsets are relative to the first unconsumed byte, and input is read on
 * demand.
 */
public final class LookaheadBuffer {
    public static final int EOF = -1;

    /** A record is truncated to this length, which is enough for the decoder to reject it as too large. */
    public static final int MAX_RECORD_BYTES = Limits.MAX_EVENT_BYTES + 1;

    private static final int INITIAL_BUFFER_BYTES = 256 << 10;

    private final String fileName;
    private final InputStream source;
    private byte[] buffer = new byte[INITIAL_BUFFER_BYTES];
    private int start;
    private int end;
    private boolean endOfInput;
    private long lineNumber = 1;
    private boolean afterCarriageReturn;

    public LookaheadBuffer(String fileName, InputStream source) {
        this.fileName = fileName;
        this.source = source;
    }

    public String getFileName() {
        return fileName;
    }

    /** Returns the line number at offset 0, counted from 1. */
    public long getLineNumber() {
        return lineNumber;
    }

    /** Returns the byte at {@code offset}, or {@link #EOF}. */
    public int peek(int offset) {
        return start + offset < end || fillBuffer(offset) ? buffer[start + offset] & 0xFF : EOF;
    }

    public static boolean isLineEnd(int character) {
        return character == '\n' || character == '\r' || character == EOF;
    }

    /** Returns the offset of the line end, scanning at most {@link #MAX_RECORD_BYTES}. */
    public int findLineEnd(int from) {
        int position = from;
        while (position - from < MAX_RECORD_BYTES && !isLineEnd(peek(position))) {
            position++;
        }
        return position;
    }

    /**
     * Returns the offset of the first byte that is not a space or a tab, scanning at most {@link #MAX_RECORD_BYTES}.
     */
    public int findNonBlank(int from) {
        int position = from;
        while (position - from < MAX_RECORD_BYTES && (peek(position) == ' ' || peek(position) == '\t')) {
            position++;
        }
        return position;
    }

    /** Copies up to {@code length} buffered bytes, starting at {@code from}. Returns their count, or {@link #EOF}. */
    public int copyBytes(int from, byte[] target, int offset, int length) {
        if (peek(from) == EOF) {
            return EOF;
        }
        int count = Math.min(length, end - start - from);
        System.arraycopy(buffer, start + from, target, offset, count);
        return count;
    }

    /** Returns a copy of a range that {@link #peek} has already buffered. */
    public byte[] peekBytes(int from, int to) {
        return Arrays.copyOfRange(buffer, start + from, start + to);
    }

    /** Returns up to {@code length} bytes as ISO 8859-1 text, for pattern matching. */
    public String peekString(int length) {
        peek(length - 1);
        return new String(buffer, start, Math.min(length, end - start), ISO_8859_1);
    }

    /** Consumes bytes that {@link #peek} has already buffered. */
    public void skip(int length) {
        for (int position = start; position < start + length; position++) {
            byte next = buffer[position];
            if (next == '\r' || (next == '\n' && !afterCarriageReturn)) {
                lineNumber++;
            }
            afterCarriageReturn = next == '\r';
        }
        start += length;
    }

    public byte[] readBytes(int length) {
        byte[] bytes = peekBytes(0, Math.min(length, MAX_RECORD_BYTES));
        skip(length);
        return bytes;
    }

    /** Consumes the input up to the line end, with no length limit. */
    public void skipLine() {
        while (!isLineEnd(peek(0))) {
            skip(findLineEnd(0));
        }
    }

    public void skipByteOrderMark() {
        if (peek(0) == 0xEF && peek(1) == 0xBB && peek(2) == 0xBF) {
            skip(3);
        }
    }

    /** Returns a stream that consumes this buffer. Its {@code available()} is 0 only at the end of the file. */
    public InputStream asInputStream() {
        return new InputStream() {
            @Override
            public int available() {
                return peek(0) == EOF ? 0 : end - start;
            }

            @Override
            public int read() {
                int next = peek(0);
                start += next == EOF ? 0 : 1;
                return next;
            }

            @Override
            public int read(byte[] target, int offset, int length) {
                int count = length == 0 ? 0 : copyBytes(0, target, offset, length);
                start += Math.max(0, count);
                return count;
            }
        };
    }

    private boolean fillBuffer(int offset) {
        while (start + offset >= end && !endOfInput) {
            if (end == buffer.length) {
                int bufferedLength = end - start;
                byte[] target =
                        bufferedLength > buffer.length / 4 * 3 ? new byte[bufferedLength + bufferedLength / 2] : buffer;
                System.arraycopy(buffer, start, target, 0, bufferedLength);
                buffer = target;
                start = 0;
                end = bufferedLength;
            }
            try {
                int count = source.read(buffer, end, buffer.length - end);
                endOfInput = count < 0;
                end += Math.max(0, count);
            } catch (IOException e) {
                throw FileErrors.createReadError(fileName, e);
            }
        }
        return start + offset < end;
    }
}
