package io.eventd.engine.state;

/**
 * A Bloom filter of 64-bit hashes, in which a lookup costs one cache miss. The upper 32 bits of a hash select a word, and
 * the lower 24 select four of its bits.
 */
final class BloomFilter {
    private final int initialWordCount;
    private long[] words;

    /** How often {@link #halveSize} has been called. */
    private int indexShift;

    BloomFilter(int wordCount) {
        initialWordCount = wordCount;
        words = new long[wordCount];
    }

    long estimateHeapBytes() {
        return (long) Long.BYTES * words.length;
    }

    /** Returns true if the filter has changed. */
    boolean addHash(long hash) {
        boolean absent = !mayContainHash(hash);
        words[toWordIndex(hash)] |= toBits(hash);
        return absent;
    }

    boolean mayContainHash(long hash) {
        return (toBits(hash) & ~readWord(hash)) == 0;
    }

    long readWord(long hash) {
        return words[toWordIndex(hash)];
    }

    /** Keeps all hashes, at the cost of more false positives. */
    void halveSize() {
        long[] mergedWords = new long[Math.ceilDiv(words.length, 2)];
        for (int wordIndex = 0; wordIndex < words.length; wordIndex++) {
            mergedWords[wordIndex / 2] |= words[wordIndex];
        }
        words = mergedWords;
        indexShift++;
    }

    private int toWordIndex(long hash) {
        return (int) (((hash >>> Integer.SIZE) * initialWordCount) >>> (Integer.SIZE + indexShift));
    }

    /** A shift reads only the six low bits of its distance. */
    private static long toBits(long hash) {
        return (1L << hash) | (1L << (hash >>> 6)) | (1L << (hash >>> 12)) | (1L << (hash >>> 18));
    }
}
