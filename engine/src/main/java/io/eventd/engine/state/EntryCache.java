package io.eventd.engine.state;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A hash map from bytes to bytes in two flat arrays, so that the garbage collector has no object per key to trace. A
 * value of unchanged length is overwritten in place, and any other is appended.
 */
final class EntryCache {
    static final int NO_ENTRY = -1;

    private static final int MIN_SLOT_COUNT = 16;
    private static final int MIN_GARBAGE_BYTES = 4 << 10;
    private static final byte LIVE = 1;
    private static final byte GARBAGE = 0;

    /** Keys come from events, so the seed is random to prevent hash flooding. */
    private final long seed = ThreadLocalRandom.current().nextLong();

    private final ByteReader reader = new ByteReader();
    private final ByteReader keyView = new ByteReader();
    private final ByteReader valueView = new ByteReader();

    /** Each entry is {@link #LIVE} or {@link #GARBAGE}, followed by the format of {@link EntryCodec}. */
    private ByteWriter entries = new ByteWriter();

    /** Linear probing. A slot has the key's hash in its high half and its entry's offset plus one in its low half. */
    private long[] slots = new long[MIN_SLOT_COUNT];

    private int entryCount;
    private int emptyValueCount;
    private int garbageBytes;

    /** Accumulates what {@link #prefetchKeys} reads, so that the JIT compiler does not eliminate the reads. */
    @SuppressWarnings("UnusedVariable")
    private long prefetched;

    int entryCount() {
        return entryCount;
    }

    int emptyValueCount() {
        return emptyValueCount;
    }

    int liveBytes() {
        return entries.size() - garbageBytes;
    }

    /** Omits the unused capacity, so that it grows gradually and not by doubling. */
    long estimateHeapBytes() {
        return entries.size() + (long) Long.BYTES * slots.length;
    }

    int computeHash(ByteReader key) {
        return (int) ByteHash.hashWithSeed(seed, key.array(), key.position(), key.remaining());
    }

    /** Returns the {@link #computeHash} of each key. Its short loops overlap the cache misses of the keys' lookups. */
    int[] prefetchKeys(BytesDictionary keys) {
        int[] hashes = new int[keys.size()];
        Arrays.setAll(hashes, keyIndex -> computeHash(keys.viewKey(keyIndex, keyView)));
        byte[] bytes = entries.array();
        long sum = 0;
        for (int hash : hashes) {
            sum += bytes[(int) slots[hash & (slots.length - 1)]];
        }
        prefetched += sum;
        return hashes;
    }

    /** Returns the key's slot, which is valid until the next change, or {@link #NO_ENTRY}. */
    int findSlot(ByteReader key, int hash) {
        int mask = slots.length - 1;
        for (int slot = hash & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
            if ((int) (slots[slot] >>> 32) == hash
                    && openEntry(slot).readBlock(keyView).hasSameBytes(key)) {
                return slot;
            }
        }
        return NO_ENTRY;
    }

    /** The view is valid until the next change. */
    ByteReader viewValue(int slot, ByteReader view) {
        reader.skip(openEntry(slot).readSize());
        return reader.readBlock(view);
    }

    /** @param slot the result of {@link #findSlot} for the key */
    void putEntry(int slot, ByteReader key, int hash, ByteReader value) {
        if (slot == NO_ENTRY) {
            if (++entryCount > slots.length / 4 * 3) {
                resizeSlots(2 * slots.length);
            }
            insertSlot(appendEntry(key, hash, value));
        } else if (viewValue(slot, valueView).remaining() == value.remaining()) {
            System.arraycopy(value.array(), value.position(), entries.array(), valueView.position(), value.remaining());
        } else {
            markAsGarbage(slot);
            slots[slot] = appendEntry(key, hash, value);
            compactIfFragmented();
        }
    }

    /** Moves later slots of the probe sequence back, so that none follows a gap. */
    void removeEntry(int slot) {
        markAsGarbage(slot);
        entryCount--;
        int mask = slots.length - 1;
        int gap = slot;
        for (int next = (slot + 1) & mask; slots[next] != 0; next = (next + 1) & mask) {
            int probeLength = (next - (int) (slots[next] >>> 32)) & mask;
            if (probeLength >= ((next - gap) & mask)) {
                slots[gap] = slots[next];
                gap = next;
            }
        }
        slots[gap] = 0;
        compactIfFragmented();
    }

    /** {@code visitor} must not change the cache. */
    void forEachEntry(EntryCodec.Visitor visitor) {
        ByteReader key = new ByteReader();
        ByteReader value = new ByteReader();
        for (ByteReader in = new ByteReader().wrap(entries); in.hasRemaining(); ) {
            boolean isLive = in.readByte() == LIVE;
            in.readBlock(key);
            in.readBlock(value);
            if (isLive) {
                visitor.visit(key, value);
            }
        }
    }

    /** Also releases the memory. */
    void clear() {
        entries = new ByteWriter();
        // The views would keep the old array reachable.
        reader.wrap(entries);
        keyView.wrap(entries);
        valueView.wrap(entries);
        slots = new long[MIN_SLOT_COUNT];
        entryCount = 0;
        emptyValueCount = 0;
        garbageBytes = 0;
    }

    /** Points {@link #reader} at the entry's key block. */
    private ByteReader openEntry(int slot) {
        int keyOffset = (int) slots[slot];
        return reader.wrap(entries.array(), keyOffset, entries.size() - keyOffset);
    }

    /** Returns the content of the entry's slot. */
    private long appendEntry(ByteReader key, int hash, ByteReader value) {
        emptyValueCount += value.hasRemaining() ? 0 : 1;
        entries.write(LIVE);
        long slotContent = (long) hash << 32 | entries.size();
        entries.writeBlock(key);
        entries.writeBlock(value);
        return slotContent;
    }

    private void markAsGarbage(int slot) {
        int offset = (int) slots[slot] - 1;
        emptyValueCount -= viewValue(slot, valueView).hasRemaining() ? 0 : 1;
        entries.array()[offset] = GARBAGE;
        garbageBytes += reader.position() - offset;
    }

    private void insertSlot(long slotContent) {
        int mask = slots.length - 1;
        int slot = (int) (slotContent >>> 32) & mask;
        while (slots[slot] != 0) {
            slot = (slot + 1) & mask;
        }
        slots[slot] = slotContent;
    }

    private void resizeSlots(int slotCount) {
        long[] oldSlots = slots;
        slots = new long[slotCount];
        for (long slotContent : oldSlots) {
            if (slotContent != 0) {
                insertSlot(slotContent);
            }
        }
    }

    /** Moves the live entries to the start of the same array. */
    private void compactIfFragmented() {
        if (garbageBytes < Math.max(MIN_GARBAGE_BYTES + slots.length, liveBytes() / 2)) {
            return;
        }
        ByteReader in = new ByteReader().wrap(entries);
        entries.clear();
        garbageBytes = 0;
        Arrays.fill(slots, 0);
        while (in.hasRemaining()) {
            int offset = in.position();
            boolean isLive = in.readByte() == LIVE;
            in.readBlock(keyView);
            in.skip(in.readSize());
            if (isLive) {
                insertSlot((long) computeHash(keyView) << 32 | (entries.size() + 1));
                entries.write(in.array(), offset, in.position() - offset);
            }
        }
    }
}
