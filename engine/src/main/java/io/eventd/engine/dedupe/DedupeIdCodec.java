package io.eventd.engine.dedupe;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.stream.IntStream;

/**
 * Encodes a dedupe id for the shuffle and for state, where different ids have different encodings. Most ids are UUIDs, whose
 * text RocksDB's compression does not shorten, so those in lower case are stored as their 16 bytes.
 */
final class DedupeIdCodec {
    private static final int TEXT_TAG = 0;
    private static final int UUID_TAG = 1;
    private static final int UUID_LENGTH = 36;
    private static final int[] UUID_HYPHEN_OFFSETS = {8, 13, 18, 23};
    private static final int[] UUID_BYTE_OFFSETS = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};

    /** By unsigned byte; -1 if it is not a hexadecimal digit in lower case. */
    private static final int[] DIGIT_VALUES =
            IntStream.range(0, 256).map("0123456789abcdef"::indexOf).toArray();

    private final byte[] encodedUuid = new byte[1 + UUID_BYTE_OFFSETS.length];
    private final ByteWriter encodedText = new ByteWriter();
    private final ByteReader view = new ByteReader();

    /** Returns a view that is valid until the next call. */
    ByteReader encodeId(byte[] text, int offset, int length) {
        if (length == UUID_LENGTH && encodeUuid(text, offset)) {
            return view.wrap(encodedUuid, 0, encodedUuid.length);
        }
        encodedText.clear().write(TEXT_TAG);
        encodedText.write(text, offset, length);
        return view.wrap(encodedText);
    }

    /** Returns false if the text is not a UUID in lower case. */
    private boolean encodeUuid(byte[] text, int offset) {
        for (int hyphenOffset : UUID_HYPHEN_OFFSETS) {
            if (text[offset + hyphenOffset] != '-') {
                return false;
            }
        }
        encodedUuid[0] = UUID_TAG;
        int combinedBits = 0;
        for (int index = 0; index < UUID_BYTE_OFFSETS.length; index++) {
            int position = offset + UUID_BYTE_OFFSETS[index];
            int value = (DIGIT_VALUES[text[position] & 0xFF] << 4) | DIGIT_VALUES[text[position + 1] & 0xFF];
            encodedUuid[1 + index] = (byte) value;
            combinedBits |= value;
        }
        return combinedBits >= 0;
    }
}
