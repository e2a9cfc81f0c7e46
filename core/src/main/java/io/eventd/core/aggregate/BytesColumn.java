package io.eventd.core.aggregate;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/** A byte string per group, initially empty. Arrays are allocated lazily and reused. */
final class BytesColumn {
    private static final byte[] EMPTY = {};

    /** Arrays up to this length survive {@link #clear}, and are not counted in {@link #estimateExtraBytes}. */
    private static final int MAX_RETAINED_LENGTH = 64;

    private byte[][] arrays = {};
    private int[] lengths = {};
    private long extraBytes;

    /** Points the reader at the group's string, which is valid until the next {@code set}. */
    ByteReader view(int group, ByteReader reader) {
        return group < arrays.length ? reader.wrap(arrays[group], 0, lengths[group]) : reader.wrap(EMPTY, 0, 0);
    }

    void set(int group, ByteWriter source) {
        set(group, source.array(), 0, source.size());
    }

    void set(int group, byte[] source, int offset, int length) {
        if (group >= arrays.length) {
            int oldCapacity = arrays.length;
            arrays = Arrays.copyOf(arrays, Math.max(group + 1, oldCapacity * 2));
            lengths = Arrays.copyOf(lengths, arrays.length);
            Arrays.fill(arrays, oldCapacity, arrays.length, EMPTY);
        }
        if (length > arrays[group].length) {
            replaceArray(group, new byte[length + length / 4]);
        }
        System.arraycopy(source, offset, arrays[group], 0, length);
        lengths[group] = length;
    }

    void clear(int groupCount) {
        int used = Math.min(groupCount, arrays.length);
        Arrays.fill(lengths, 0, used, 0);
        for (int group = 0; extraBytes > 0 && group < used; group++) {
            if (arrays[group].length > MAX_RETAINED_LENGTH) {
                replaceArray(group, EMPTY);
            }
        }
    }

    long estimateExtraBytes() {
        return extraBytes;
    }

    private void replaceArray(int group, byte[] array) {
        extraBytes += Math.max(MAX_RETAINED_LENGTH, array.length) - Math.max(MAX_RETAINED_LENGTH, arrays[group].length);
        arrays[group] = array;
    }
}
