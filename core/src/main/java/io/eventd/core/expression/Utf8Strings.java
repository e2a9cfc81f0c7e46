package io.eventd.core.expression;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.Arrays;

/** Operations on UTF-8 bytes, which avoid decoding a string for each event. */
final class Utf8Strings {
    private Utf8Strings() {}

    static boolean isAscii(ByteWriter text) {
        int bits = 0;
        for (int i = 0; i < text.size(); i++) {
            bits |= text.array()[i];
        }
        return bits >= 0;
    }

    static int countCodePoints(ByteWriter text) {
        return countCodePoints(text, text.size());
    }

    static int countCodePoints(ByteWriter text, int endOffset) {
        int length = 0;
        for (int offset = 0; offset < endOffset; offset = skipCodePoints(text, offset, 1)) {
            length++;
        }
        return length;
    }

    /** Returns the offset {@code codePointCount} code points after {@code offset}, or the end of the text. */
    static int skipCodePoints(ByteWriter text, int offset, int codePointCount) {
        for (; codePointCount > 0 && offset < text.size(); codePointCount--) {
            do {
                offset++;
            } while (offset < text.size() && (text.array()[offset] & 0xC0) == 0x80);
        }
        return offset;
    }

    /**
     * Returns the offset of the next match, or the size of the text if there is none or {@code searchBytes} is empty.
     */
    static int indexOf(ByteWriter text, int from, byte[] searchBytes) {
        return indexOf(text, from, searchBytes, searchBytes.length);
    }

    static int indexOf(ByteWriter text, int from, byte[] searchBytes, int searchLength) {
        byte[] bytes = text.array();
        for (int offset = from; searchLength > 0 && offset + searchLength <= text.size(); offset++) {
            if (bytes[offset] == searchBytes[0]
                    && Arrays.equals(bytes, offset, offset + searchLength, searchBytes, 0, searchLength)) {
                return offset;
            }
        }
        return text.size();
    }

    /** Appends a range of the text, and rejects the event if the result exceeds the maximum event size. */
    static void append(ByteWriter text, int from, int to, ByteWriter out) {
        checkMaxLength((long) out.size() + to - from);
        out.write(text.array(), from, to - from);
    }

    static void checkMaxLength(long lengthBytes) {
        if (lengthBytes > Limits.MAX_EVENT_BYTES) {
            throw new RejectedException(
                    RejectionReason.TOO_LARGE,
                    "a computed text is longer than " + (Limits.MAX_EVENT_BYTES >> 20) + " MiB");
        }
    }
}
