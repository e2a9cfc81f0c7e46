package io.eventd.core.bytes;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** A hash set of byte strings that assigns each key a dense index, in insertion order from 0. */
public final class BytesDictionary {
    private static final int INITIAL_CAPACITY = 8;
    private static final int LONGS_PER_SLOT = 3;
    private static final int INLINE_BYTES = 15;

    /** Keys come from events, so the seed is random to prevent hash flooding. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final ByteWriter keyBytes = new ByteWriter();
    private int[] offsets = new int[INITIAL_CAPACITY];

    /**
     * An open-addressing table with three longs per slot: the key's hash (high half) and index plus one (low half), or
     * 0 if the slot is empty; then its first 15 bytes and its length. Most keys are short, so a lookup reads only the
     * slot, which avoids a second cache miss.
     */
    private long[] slots = new long[INITIAL_CAPACITY * LONGS_PER_SLOT];

    private int capacity = INITIAL_CAPACITY;

    private int size;

    /** Accumulates what {@link #prefetch} reads, so that the JIT compiler does not eliminate the read. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    public int size() {
        return size;
    }

    /** Adds the key if it is absent, and returns its index. A new key's index is the previous {@link #size()}. */
    public int add(byte[] bytes, int offset, int length) {
        return add(bytes, offset, length, computeSlotHash(bytes, offset, length));
    }

    /** Adds a key whose {@link #computeSlotHash} is known. */
    public int add(ByteWriter key, int slotHash) {
        return add(key.array(), 0, key.size(), slotHash);
    }

    private int add(byte[] bytes, int offset, int length, int hash) {
        int slot = probe(bytes, offset, length, hash, true);
        if ((int) slots[slot] != 0) {
            return (int) slots[slot] - 1;
        }
        keyBytes.write(bytes, offset, length);
        if (++size == offsets.length) {
            offsets = Arrays.copyOf(offsets, size * 2);
        }
        offsets[size] = keyBytes.size();
        slots[slot] |= size;
        if (size > capacity / 4 * 3) {
            grow();
        }
        return size - 1;
    }

    public int add(ByteWriter key) {
        return add(key.array(), 0, key.size());
    }

    /** Adds the reader's remaining bytes without advancing it. */
    public int add(ByteReader key) {
        return add(key.array(), key.position(), key.remaining());
    }

    /** Returns the hash at which probing for the key starts. It is valid only for this instance. */
    public int computeSlotHash(ByteWriter key) {
        return computeSlotHash(key.array(), 0, key.size());
    }

    /** Starts loading the slot into the CPU cache. */
    public void prefetch(int slotHash) {
        int slot = (slotHash & (capacity - 1)) * LONGS_PER_SLOT;
        prefetched += slots[slot] + slots[Math.min(slot + 2 * LONGS_PER_SLOT, slots.length) - 1];
    }

    /** Returns the key's index, or -1 if it is absent. */
    public int indexOf(byte[] bytes, int offset, int length) {
        return (int) slots[probe(bytes, offset, length, computeSlotHash(bytes, offset, length), false)] - 1;
    }

    public int indexOf(ByteReader key) {
        return indexOf(key.array(), key.position(), key.remaining());
    }

    /** The backing array of all keys, valid until the next {@code add}. */
    public byte[] array() {
        return keyBytes.array();
    }

    public int getOffset(int index) {
        return offsets[index];
    }

    public int getLength(int index) {
        return offsets[index + 1] - offsets[index];
    }

    /** Points {@code view} at a key. It is valid until the next {@code add}. */
    public ByteReader viewKey(int index, ByteReader view) {
        return view.wrap(array(), getOffset(index), getLength(index));
    }

    /** Returns the key's {@link ByteHash}. */
    public long computeStableHash(int index) {
        return ByteHash.of(array(), getOffset(index), getLength(index));
    }

    public void writeBlock(int index, ByteWriter out) {
        out.writeBlock(array(), getOffset(index), getLength(index));
    }

    public long estimateHeapBytes() {
        return keyBytes.size() + 56L * size;
    }

    /** Takes time proportional to the current size, not to the largest previous size. */
    public void clear() {
        if (size < capacity / 16) {
            capacity = Math.max(INITIAL_CAPACITY, Integer.highestOneBit(size) * 4);
            slots = new long[capacity * LONGS_PER_SLOT];
        } else {
            Arrays.fill(slots, 0);
        }
        keyBytes.clear();
        size = 0;
    }

    private int computeSlotHash(byte[] bytes, int offset, int length) {
        return (int)
                (length <= INLINE_BYTES
                        ? ByteHash.mix(
                                ByteHash.mix(seed ^ packHead(bytes, offset, length)) ^ packTail(bytes, offset, length))
                        : ByteHash.hashWithSeed(seed, bytes, offset, length));
    }

    private static long packHead(byte[] bytes, int offset, int length) {
        return ByteHash.readWord(bytes, offset, Math.min(length, Long.BYTES));
    }

    private static long packTail(byte[] bytes, int offset, int length) {
        return ByteHash.readWord(bytes, offset + Long.BYTES, Math.min(length, INLINE_BYTES) - Long.BYTES)
                | (long) Math.min(length, INLINE_BYTES + 1) << 56;
    }

    /**
     * Returns the offset of the key's slot, or of the empty slot where it belongs. With {@code claim}, an empty slot is
     * initialized except for the index.
     */
    private int probe(byte[] bytes, int offset, int length, int hash, boolean claim) {
        long head = packHead(bytes, offset, length);
        long tail = packTail(bytes, offset, length);
        boolean inline = length <= INLINE_BYTES;
        for (int index = hash; ; index++) {
            int slot = (index & (capacity - 1)) * LONGS_PER_SLOT;
            int indexPlusOne = (int) slots[slot];
            if (indexPlusOne == 0) {
                if (claim) {
                    slots[slot] = (long) hash << 32;
                    slots[slot + 1] = head;
                    slots[slot + 2] = tail;
                }
                return slot;
            }
            if (slots[slot + 1] == head
                    && slots[slot + 2] == tail
                    && (inline
                            || ((int) (slots[slot] >>> 32) == hash
                                    && Arrays.equals(
                                            array(),
                                            offsets[indexPlusOne - 1],
                                            offsets[indexPlusOne],
                                            bytes,
                                            offset,
                                            offset + length)))) {
                return slot;
            }
        }
    }

    private void grow() {
        capacity *= 2;
        long[] newSlots = new long[capacity * LONGS_PER_SLOT];
        for (int oldSlot = 0; oldSlot < slots.length; oldSlot += LONGS_PER_SLOT) {
            if (slots[oldSlot] != 0) {
                int index = (int) (slots[oldSlot] >>> 32) & (capacity - 1);
                while (newSlots[index * LONGS_PER_SLOT] != 0) {
                    index = (index + 1) & (capacity - 1);
                }
                System.arraycopy(slots, oldSlot, newSlots, index * LONGS_PER_SLOT, LONGS_PER_SLOT);
            }
        }
        slots = newSlots;
    }
}
