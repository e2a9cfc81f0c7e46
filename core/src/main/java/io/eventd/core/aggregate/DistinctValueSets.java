package io.eventd.core.aggregate;

import io.eventd.core.aggregate.DistinctAccumulators.DistinctValueConsumer;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The distinct values of many groups. Each value has a mask, with one bit for each of the calls that share these sets.
 * One dictionary holds the values of all groups, each prefixed with its group index. A linked list joins those of a group.
 */
final class DistinctValueSets {
    private static final int MAX_PENDING_KEYS = 32;

    /** Set in a serialized size if a mask follows each value. eventd 0.1 stored a separate set for each call. */
    private static final long HAS_MASKS_FLAG = 1L << Integer.SIZE;

    private final BytesDictionary keys = new BytesDictionary();

    /** Keys are inserted in batches, so that their cache misses overlap. */
    private final List<ByteWriter> pendingKeys = new ArrayList<>();

    private final int[] pendingHashes = new int[MAX_PENDING_KEYS];
    private final int[] pendingMasks = new int[MAX_PENDING_KEYS];
    private int pendingCount;
    private final ByteReader view = new ByteReader();
    private final ByteWriter element = new ByteWriter();

    // Indexed by group.
    private int[] sizes = {};
    private int[] lastKeyIndexes = {};

    // Indexed by key.
    private int[] previousKeyIndexes = new int[16];
    private int[] masks = new int[16];

    void ensureCapacity(int capacity) {
        sizes = Arrays.copyOf(sizes, capacity);
        lastKeyIndexes = Arrays.copyOf(lastKeyIndexes, capacity);
    }

    void addValue(int group, Value[] arguments, int mask) {
        ByteWriter key = startPendingKey(group);
        CountDistinct.writeTuple(arguments, element, key);
        // The calls that accept one event add the same value in succession.
        if (pendingCount > 0 && hasSameBytes(key, pendingKeys.get(pendingCount - 1))) {
            pendingMasks[pendingCount - 1] |= mask;
        } else {
            pendingMasks[pendingCount++] = mask;
        }
    }

    /** @param defaultMask applies to the values that were serialized without one */
    void mergeSet(int group, ByteReader in, int defaultMask) {
        long header = in.readUnsigned();
        for (int remaining = (int) header; remaining > 0; remaining--) {
            ByteWriter key = startPendingKey(group);
            key.write(in.readBlock(view));
            pendingMasks[pendingCount++] = header >= HAS_MASKS_FLAG ? in.readSize() : defaultMask;
        }
    }

    void writeSet(int group, boolean withMasks, ByteWriter out) {
        flushPendingKeys();
        out.writeUnsigned(withMasks && sizes[group] > 0 ? HAS_MASKS_FLAG | sizes[group] : sizes[group]);
        for (int remaining = sizes[group], keyIndex = lastKeyIndexes[group];
                remaining > 0;
                remaining--, keyIndex = previousKeyIndexes[keyIndex]) {
            viewValue(keyIndex);
            out.writeBlock(view);
            if (withMasks) {
                out.writeUnsigned(masks[keyIndex]);
            }
        }
    }

    int countValues(int group, int mask) {
        flushPendingKeys();
        int count = 0;
        for (int remaining = sizes[group], keyIndex = lastKeyIndexes[group];
                remaining > 0;
                remaining--, keyIndex = previousKeyIndexes[keyIndex]) {
            count += (masks[keyIndex] & mask) == 0 ? 0 : 1;
        }
        return count;
    }

    /** {@code context} avoids a capturing lambda. */
    <T> void forEachValue(int group, int mask, T context, BiConsumer<ByteReader, T> consumer) {
        flushPendingKeys();
        for (int remaining = sizes[group], keyIndex = lastKeyIndexes[group];
                remaining > 0;
                remaining--, keyIndex = previousKeyIndexes[keyIndex]) {
            if ((masks[keyIndex] & mask) != 0) {
                viewValue(keyIndex);
                consumer.accept(view, context);
            }
        }
    }

    void drainValues(DistinctValueConsumer consumer) {
        flushPendingKeys();
        for (int keyIndex = 0; keyIndex < keys.size(); keyIndex++) {
            int group = viewValue(keyIndex);
            sizes[group] = 0;
            consumer.accept(group, view, masks[keyIndex]);
        }
        keys.clear();
    }

    void clear(int groupCount) {
        pendingCount = 0;
        Arrays.fill(sizes, 0, groupCount, 0);
        keys.clear();
    }

    long estimateHeapBytes() {
        flushPendingKeys();
        return keys.estimateHeapBytes() + 2L * Integer.BYTES * keys.size();
    }

    private static boolean hasSameBytes(ByteWriter left, ByteWriter right) {
        return Arrays.equals(left.array(), 0, left.size(), right.array(), 0, right.size());
    }

    /** The key becomes pending when the caller increments {@link #pendingCount}. */
    private ByteWriter startPendingKey(int group) {
        if (pendingCount == MAX_PENDING_KEYS) {
            flushPendingKeys();
        } else if (pendingCount == pendingKeys.size()) {
            pendingKeys.add(new ByteWriter());
        }
        ByteWriter key = pendingKeys.get(pendingCount).clear();
        key.writeUnsigned(group);
        return key;
    }

    private void flushPendingKeys() {
        for (int i = 0; i < pendingCount; i++) {
            pendingHashes[i] = keys.computeSlotHash(pendingKeys.get(i));
        }
        for (int i = 0; i < pendingCount; i++) {
            keys.prefetch(pendingHashes[i]);
        }
        for (int i = 0; i < pendingCount; i++) {
            addKey(pendingKeys.get(i), pendingHashes[i], pendingMasks[i]);
        }
        pendingCount = 0;
    }

    private void addKey(ByteWriter key, int hash, int mask) {
        int previousKeyCount = keys.size();
        int keyIndex = keys.add(key, hash);
        if (keyIndex < previousKeyCount) {
            masks[keyIndex] |= mask;
            return;
        }
        if (keyIndex == masks.length) {
            masks = Arrays.copyOf(masks, keyIndex + keyIndex / 2);
            previousKeyIndexes = Arrays.copyOf(previousKeyIndexes, masks.length);
        }
        int group = viewValue(keyIndex);
        masks[keyIndex] = mask;
        previousKeyIndexes[keyIndex] = lastKeyIndexes[group];
        lastKeyIndexes[group] = keyIndex;
        sizes[group]++;
    }

    /** Points {@link #view} at the key's value, and returns its group index. */
    private int viewValue(int keyIndex) {
        return keys.viewKey(keyIndex, view).readSize();
    }
}
