package io.eventd.engine.state;

/**
 * The format of an entry of the index of an {@link IndexedLog}. It is a positive long that holds, from the upper bits down, a
 * key's hash, the index of a chunk and the offset of the key in that chunk.
 */
final class IndexEntry {
    static final int HASH_BITS = 28;
    private static final int CHUNK_INDEX_BITS = 23;
    private static final int OFFSET_BITS = 12;

    /** The last record of a chunk starts before this offset. */
    static final int CHUNK_BYTES = 1 << OFFSET_BITS;

    private IndexEntry() {}

    static long encode(int hash, int chunkIndex, int offset) {
        if (chunkIndex >>> CHUNK_INDEX_BITS != 0) {
            throw new IllegalStateException("A log has more than " + (1 << CHUNK_INDEX_BITS) + " chunks.");
        }
        return ((long) hash << CHUNK_INDEX_BITS | chunkIndex) << OFFSET_BITS | offset;
    }

    static int getHash(long entry) {
        return (int) (entry >>> (CHUNK_INDEX_BITS + OFFSET_BITS));
    }

    static int getChunkIndex(long entry) {
        return (int) (entry >>> OFFSET_BITS) & ((1 << CHUNK_INDEX_BITS) - 1);
    }

    static int getOffset(long entry) {
        return (int) entry & (CHUNK_BYTES - 1);
    }

    /** Maps {@code hash} to one of {@code rangeCount} equal ranges, preserving the order. */
    static int toRangeIndex(int hash, int rangeCount) {
        return (int) (((long) hash * rangeCount) >>> HASH_BITS);
    }
}
