package io.eventd.core.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** The hash that assigns a key to its key group and its page. Stored state depends on it, so it must never change. */
public final class ByteHash {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private ByteHash() {}

    public static long of(byte[] bytes, int offset, int length) {
        return hashWithSeed(0, bytes, offset, length);
    }

    /** For tables on the heap, where a random {@code seed} prevents hash flooding. */
    public static long hashWithSeed(long seed, byte[] bytes, int offset, int length) {
        long hash = seed + (length + 1) * GOLDEN_RATIO;
        int end = offset + length;
        for (; offset + Long.BYTES <= end; offset += Long.BYTES) {
            hash = mix(hash ^ (long) LONGS.get(bytes, offset));
        }
        return mix(hash ^ readWord(bytes, offset, end - offset));
    }

    /** Reads up to eight bytes as a little-endian number. Returns 0 if {@code length} is 0 or less. */
    static long readWord(byte[] bytes, int offset, int length) {
        if (length <= 0) {
            return 0;
        }
        if (offset + Long.BYTES <= bytes.length) {
            return (long) LONGS.get(bytes, offset) & (-1L >>> (Long.SIZE - length * Byte.SIZE));
        }
        long word = 0;
        for (int index = 0; index < length; index++) {
            word |= (bytes[offset + index] & 0xFFL) << (index * Byte.SIZE);
        }
        return word;
    }

    /** The finalizer of SplitMix64. */
    static long mix(long value) {
        value = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
        value = (value ^ (value >>> 27)) * 0x94D049BB133111EBL;
        return value ^ (value >>> 31);
    }
}
