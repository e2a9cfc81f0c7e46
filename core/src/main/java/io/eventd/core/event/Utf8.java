package io.eventd.core.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteWriter;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.CoderResult;

/** Strict UTF-8 validation and encoding with the JDK's coders, and a fast path for ASCII. Not thread-safe. */
public final class Utf8 {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int BUFFER_SIZE = 1024;

    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private final CharsetEncoder encoder = UTF_8.newEncoder();
    private final CharBuffer decoded = CharBuffer.allocate(BUFFER_SIZE);
    private final ByteBuffer encoded = ByteBuffer.allocate(BUFFER_SIZE);

    /** Returns the index after the byte order mark, or {@code start} if there is none. */
    public static int skipByteOrderMark(byte[] bytes, int start, int end) {
        boolean hasByteOrderMark = end - start >= 3
                && bytes[start] == (byte) 0xEF
                && bytes[start + 1] == (byte) 0xBB
                && bytes[start + 2] == (byte) 0xBF;
        return hasByteOrderMark ? start + 3 : start;
    }

    /** Returns the index of the first byte that is not whitespace, or {@code end}. */
    public static int skipWhitespace(byte[] bytes, int start, int end) {
        while (start < end && isWhitespace(bytes[start])) {
            start++;
        }
        return start;
    }

    /** Returns the index after the last byte that is not whitespace, or {@code start}. */
    public static int trimTrailingWhitespace(byte[] bytes, int start, int end) {
        while (start < end && isWhitespace(bytes[end - 1])) {
            end--;
        }
        return end;
    }

    public static boolean isWhitespace(int character) {
        return character == ' ' || character == '\n' || character == '\r' || character == '\t';
    }

    /** Returns the index of the first invalid byte, or -1. Jackson alone would accept overlong encodings. */
    public int findInvalidByte(byte[] bytes, int start, int end) {
        long combinedBits = 0;
        if (end - start >= Long.BYTES) {
            int lastWordIndex = end - Long.BYTES;
            for (int index = start; index < lastWordIndex; index += Long.BYTES) {
                combinedBits |= (long) LONGS.get(bytes, index);
            }
            combinedBits |= (long) LONGS.get(bytes, lastWordIndex);
        } else {
            for (int index = start; index < end; index++) {
                combinedBits |= bytes[index];
            }
        }
        if ((combinedBits & HIGH_BITS) == 0) {
            return -1;
        }
        ByteBuffer input = ByteBuffer.wrap(bytes, start, end - start);
        CoderResult result;
        decoder.reset();
        do {
            result = decoder.decode(input, decoded.clear(), true);
        } while (result.isOverflow());
        return result.isError() ? input.position() : -1;
    }

    /** Appends the characters to {@code out}. Returns false if they contain an unpaired surrogate. */
    public boolean encode(char[] chars, int offset, int length, ByteWriter out) {
        if (out.writeAscii(chars, offset, length)) {
            return true;
        }
        CharBuffer input = CharBuffer.wrap(chars, offset, length);
        CoderResult result;
        encoder.reset();
        do {
            result = encoder.encode(input, encoded.clear(), true);
            out.write(encoded.array(), 0, encoded.position());
        } while (result.isOverflow());
        return !result.isError();
    }
}
