package io.eventd.core.multiset;

import io.eventd.core.bytes.BytesDictionary;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Sorts keys of a {@link BytesDictionary} by their unsigned bytes. It compares a few bytes at a time as primitives,
 * which needs no boxing and reads each key far less often than a comparator would.
 */
final class KeySorter {
    private static final int CHUNK_BYTES = 4;
    private static final int LENGTH_BITS = 3;
    private static final int INDEX_BITS = Long.SIZE - 1 - CHUNK_BYTES * Byte.SIZE - LENGTH_BITS;
    private static final long INDEX_MASK = (1L << INDEX_BITS) - 1;

    /** A range of the array whose keys are equal in their first {@code depth} bytes. */
    private record Range(int from, int to, int depth) {}

    private final BytesDictionary keys;

    /** Replaces recursion, because a common prefix can have many kilobytes. */
    private final Deque<Range> unsortedRanges = new ArrayDeque<>();

    KeySorter(BytesDictionary keys) {
        this.keys = keys;
    }

    /** Sorts the first {@code count} elements of {@code keyIndexes}, which must be distinct. */
    void sortKeyIndexes(long[] keyIndexes, int count) {
        if (count > 1) {
            unsortedRanges.push(new Range(0, count, 0));
        }
        while (!unsortedRanges.isEmpty()) {
            sortByChunk(keyIndexes, unsortedRanges.pop());
        }
    }

    private void sortByChunk(long[] keyIndexes, Range range) {
        for (int i = range.from(); i < range.to(); i++) {
            keyIndexes[i] |= readChunk((int) keyIndexes[i], range.depth()) << INDEX_BITS;
        }
        Arrays.sort(keyIndexes, range.from(), range.to());
        for (int start = range.from(), end = start; start < range.to(); start = end) {
            long chunk = keyIndexes[start] >>> INDEX_BITS;
            for (; end < range.to() && keyIndexes[end] >>> INDEX_BITS == chunk; end++) {
                keyIndexes[end] &= INDEX_MASK;
            }
            if (end - start > 1) {
                unsortedRanges.push(new Range(start, end, range.depth() + CHUNK_BYTES));
            }
        }
    }

    /** Returns the bytes at {@code depth}, padded with zeros, followed by their count, so that a prefix sorts first. */
    private long readChunk(int keyIndex, int depth) {
        int offset = keys.getOffset(keyIndex) + depth;
        int length = Math.min(CHUNK_BYTES, keys.getLength(keyIndex) - depth);
        long chunk = 0;
        for (int i = 0; i < CHUNK_BYTES; i++) {
            chunk = chunk << Byte.SIZE | (i < length ? keys.array()[offset + i] & 0xFF : 0);
        }
        return chunk << LENGTH_BITS | length;
    }
}
