package io.eventd.dashboard.topn;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.value.Value;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Encodes sort keys as bytes with the same order. Those are far smaller than a {@link Value}, and faster to compare. */
@SuppressWarnings("ByteBufferBackingArray") // allocateKey allocates every buffer.
final class SortKeys {
    /** The first byte of a key. The key of null is empty. */
    private enum Tag {
        FALSE,
        TRUE,
        NEGATIVE,
        ZERO,
        POSITIVE,
        TEXT,
        JSON
    }

    private SortKeys() {}

    static byte[] encodeKey(Value key) {
        return switch (key.kind()) {
            case NULL -> new byte[0];
            case BOOLEAN -> allocateKey(key.isTrue() ? Tag.TRUE : Tag.FALSE, 0).array();
            case NUMBER ->
                key.isCompact() ? encodeNumber(Long.toString(key.unscaled()), key.scale()) : encodeNumber(key.number());
            case TEXT -> encodeText(Tag.TEXT, key.utf8());
            case JSON -> encodeText(Tag.JSON, key.utf8());
        };
    }

    /** Has the result of {@link RankOrder#compare} for the values that the keys encode. */
    static int compareKeys(RankOrder order, byte[] a, byte[] b) {
        return order == RankOrder.DESCENDING || a.length == 0 || b.length == 0
                ? Arrays.compareUnsigned(b, a)
                : Arrays.compareUnsigned(a, b);
    }

    private static byte[] encodeNumber(BigDecimal number) {
        return encodeNumber(number.unscaledValue().toString(), number.scale());
    }

    /** Writes the exponent, the digits without trailing zeros, and a terminator. They are inverted if it is negative. */
    private static byte[] encodeNumber(String unscaled, int scale) {
        if (unscaled.equals("0")) {
            return allocateKey(Tag.ZERO, 0).array();
        }
        boolean isNegative = unscaled.charAt(0) == '-';
        int mask = isNegative ? -1 : 0;
        int start = isNegative ? 1 : 0;
        int end = unscaled.length();
        while (unscaled.charAt(end - 1) == '0') {
            end--;
        }
        ByteBuffer key = allocateKey(isNegative ? Tag.NEGATIVE : Tag.POSITIVE, Integer.BYTES + end - start + 1);
        key.putInt((unscaled.length() - start - scale) ^ Integer.MIN_VALUE ^ mask);
        for (int i = start; i < end; i++) {
            key.put((byte) (unscaled.charAt(i) ^ mask));
        }
        return key.put((byte) mask).array();
    }

    private static byte[] encodeText(Tag tag, ByteWriter text) {
        return allocateKey(tag, text.size()).put(text.array(), 0, text.size()).array();
    }

    @SuppressWarnings("EnumOrdinal") // Keys are never stored.
    private static ByteBuffer allocateKey(Tag tag, int contentBytes) {
        return ByteBuffer.allocate(1 + contentBytes).put((byte) tag.ordinal());
    }
}
