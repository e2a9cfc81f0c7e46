package io.eventd.core.aggregate;

import java.util.Arrays;

/**
 * A sorted array of entries per group, for sparse sketches: a dense sketch would take kilobytes from its first event.
 * An entry is {@code entryWidth} longs, of which the first is its key.
 */
final class SortedLongArrays {
    private static final long[] EMPTY = {};

    /** Arrays up to this length survive {@link #clear}, and are not counted in {@link #estimateExtraBytes}. */
    private static final int MAX_RETAINED_LENGTH = 8;

    private final int entryWidth;
    private long[][] arrays = {};
    private int[] sizes = {};
    private long extraBytes;

    SortedLongArrays(int entryWidth) {
        this.entryWidth = entryWidth;
    }

    void ensureCapacity(int capacity) {
        int oldCapacity = arrays.length;
        arrays = Arrays.copyOf(arrays, capacity);
        sizes = Arrays.copyOf(sizes, capacity);
        Arrays.fill(arrays, oldCapacity, capacity, EMPTY);
    }

    int size(int group) {
        return sizes[group];
    }

    /** Returns the group's entries, valid until the next {@link #findOrInsert}. */
    long[] getEntries(int group) {
        return arrays[group];
    }

    /** Returns the offset of the key in {@link #getEntries}. A new entry is zero except for its key. */
    int findOrInsert(int group, long key) {
        long[] entries = arrays[group];
        int end = sizes[group] * entryWidth;
        // Serialized entries are sorted, so merging them into an empty group only appends.
        int offset = end == 0 || entries[end - entryWidth] < key
                ? end
                : findLowerBound(entries, sizes[group], key) * entryWidth;
        if (offset < end && entries[offset] == key) {
            return offset;
        }
        if (end == entries.length) {
            entries = replaceArray(group, Arrays.copyOf(entries, Math.max(MAX_RETAINED_LENGTH, end * 2)));
        }
        System.arraycopy(entries, offset, entries, offset + entryWidth, end - offset);
        Arrays.fill(entries, offset, offset + entryWidth, 0);
        entries[offset] = key;
        sizes[group]++;
        return offset;
    }

    /** Removes the entries whose long at {@code fieldIndex} is 0. */
    void removeIfZero(int group, int fieldIndex) {
        long[] entries = arrays[group];
        int newEnd = 0;
        for (int offset = 0; offset < sizes[group] * entryWidth; offset += entryWidth) {
            if (entries[offset + fieldIndex] != 0) {
                if (newEnd < offset) {
                    System.arraycopy(entries, offset, entries, newEnd, entryWidth);
                }
                newEnd += entryWidth;
            }
        }
        sizes[group] = newEnd / entryWidth;
    }

    void clearGroup(int group) {
        sizes[group] = 0;
        if (extraBytes > 0 && arrays[group].length > MAX_RETAINED_LENGTH) {
            replaceArray(group, EMPTY);
        }
    }

    void clear(int groupCount) {
        for (int group = 0; group < groupCount; group++) {
            clearGroup(group);
        }
    }

    long estimateExtraBytes() {
        return extraBytes;
    }

    private int findLowerBound(long[] entries, int size, long key) {
        int low = 0;
        while (size > 1) {
            int half = size >>> 1;
            low += entries[(low + half - 1) * entryWidth] < key ? half : 0;
            size -= half;
        }
        return low;
    }

    private long[] replaceArray(int group, long[] array) {
        extraBytes += (long) Long.BYTES
                * (Math.max(MAX_RETAINED_LENGTH, array.length) - Math.max(MAX_RETAINED_LENGTH, arrays[group].length));
        arrays[group] = array;
        return array;
    }
}
