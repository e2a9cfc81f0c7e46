package io.eventd.engine.state;

import java.util.Arrays;
import java.util.function.LongPredicate;

/** A hash table of {@link IndexEntry}s with linear probing. Several entries may have the same hash. */
final class HeapIndex {
    private static final long EMPTY_SLOT = 0;

    private long[] slots;
    private int entryCount;

    HeapIndex(int initialSlotCount) {
        slots = new long[initialSlotCount];
    }

    long estimateHeapBytes() {
        return (long) Long.BYTES * slots.length;
    }

    void addEntry(long entry) {
        if (++entryCount > slots.length / 4 * 3) {
            long[] oldSlots = slots;
            slots = new long[2 * oldSlots.length];
            for (long oldEntry : oldSlots) {
                if (oldEntry != EMPTY_SLOT) {
                    insertEntry(oldEntry);
                }
            }
        }
        insertEntry(entry);
    }

    /** Returns true if {@code matcher} accepts an entry that has {@code hash}. */
    boolean hasMatch(int hash, LongPredicate matcher) {
        for (int slot = toSlot(hash); slots[slot] != EMPTY_SLOT; slot = getNextSlot(slot)) {
            if (IndexEntry.getHash(slots[slot]) == hash && matcher.test(slots[slot])) {
                return true;
            }
        }
        return false;
    }

    /** Loads the first slots of the hashes into the CPU cache, and returns their sum. */
    long prefetchHashes(int[] hashes, int hashCount) {
        long sum = 0;
        for (int index = 0; index < hashCount; index++) {
            int slot = toSlot(hashes[index]);
            sum += slots[slot] + slots[Math.min(slot + 4, slots.length - 1)];
        }
        return sum;
    }

    long[] sortEntries() {
        long[] entries = new long[entryCount];
        int index = 0;
        for (long entry : slots) {
            if (entry != EMPTY_SLOT) {
                entries[index++] = entry;
            }
        }
        Arrays.sort(entries);
        return entries;
    }

    private void insertEntry(long entry) {
        int slot = toSlot(IndexEntry.getHash(entry));
        while (slots[slot] != EMPTY_SLOT) {
            slot = getNextSlot(slot);
        }
        slots[slot] = entry;
    }

    private int toSlot(int hash) {
        return IndexEntry.toRangeIndex(hash, slots.length);
    }

    private int getNextSlot(int slot) {
        return slot + 1 == slots.length ? 0 : slot + 1;
    }
}
