package io.eventd.core.multiset;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.Arrays;

/**
 * The net change in the count of each element, for the multisets of many groups. One dictionary holds the elements of
 * all groups, each prefixed with its group index, and a linked list joins those of a group.
 */
public final class MultisetChanges {
    private static final int END_OF_LIST = -1;

    private final BytesDictionary keys = new BytesDictionary();
    private final KeySorter sorter = new KeySorter(keys);
    private final ByteWriter key = new ByteWriter();
    private final ByteReader view = new ByteReader();

    // Indexed by key.
    private long[] counts = {};
    private int[] previousKeyIndexes = {};

    /** Indexed by group. */
    private int[] lastKeyIndexes = {};

    private long[] sortedKeyIndexes = {};

    public void ensureCapacity(int groupCount) {
        int oldGroupCount = lastKeyIndexes.length;
        lastKeyIndexes = Arrays.copyOf(lastKeyIndexes, groupCount);
        Arrays.fill(lastKeyIndexes, oldGroupCount, groupCount, END_OF_LIST);
    }

    /** Returns the buffer to which the caller appends an element before it calls {@link #finishChange}. */
    public ByteWriter beginChange(int group) {
        key.clear().writeUnsigned(group);
        return key;
    }

    public void finishChange(int group, long count) {
        int keyCount = keys.size();
        int keyIndex = keys.add(key);
        if (keyIndex < keyCount) {
            counts[keyIndex] += count;
            return;
        }
        if (keyIndex == counts.length) {
            counts = Arrays.copyOf(counts, keyIndex + keyIndex / 2 + 4);
            previousKeyIndexes = Arrays.copyOf(previousKeyIndexes, counts.length);
        }
        counts[keyIndex] = count;
        previousKeyIndexes[keyIndex] = lastKeyIndexes[group];
        lastKeyIndexes[group] = keyIndex;
    }

    /** Adds the changes that {@link #write} serialized, multiplied by {@code sign}. */
    public void merge(int group, ByteReader in, int sign) {
        for (long count = in.readSigned(); count != 0; count = in.readSigned()) {
            in.readBlock(view);
            beginChange(group).write(view.array(), view.position(), view.remaining());
            finishChange(group, sign * count);
        }
    }

    /** Writes the changes that have not cancelled, each as a count and an element, and then a count of 0. */
    public void write(int group, ByteWriter out) {
        for (int keyIndex = lastKeyIndexes[group]; keyIndex != END_OF_LIST; keyIndex = previousKeyIndexes[keyIndex]) {
            if (counts[keyIndex] != 0) {
                out.writeSigned(counts[keyIndex]);
                out.writeBlock(viewElement(keyIndex));
            }
        }
        out.writeSigned(0);
    }

    /** Removes the group's changes, and appends them in the format of {@link PagedMultiset#applyChanges}. */
    public void drainSorted(int group, ByteWriter out) {
        int changeCount = 0;
        for (int keyIndex = lastKeyIndexes[group]; keyIndex != END_OF_LIST; keyIndex = previousKeyIndexes[keyIndex]) {
            if (counts[keyIndex] != 0) {
                if (changeCount == sortedKeyIndexes.length) {
                    sortedKeyIndexes = Arrays.copyOf(sortedKeyIndexes, changeCount * 2 + 4);
                }
                sortedKeyIndexes[changeCount++] = keyIndex;
            }
        }
        sorter.sortKeyIndexes(sortedKeyIndexes, changeCount);
        for (int i = 0; i < changeCount; i++) {
            int keyIndex = (int) sortedKeyIndexes[i];
            EntryCursor.writeEntry(viewElement(keyIndex), counts[keyIndex], out);
            counts[keyIndex] = 0;
        }
    }

    public void clear(int groupCount) {
        Arrays.fill(lastKeyIndexes, 0, groupCount, END_OF_LIST);
        keys.clear();
    }

    public long estimateHeapBytes() {
        return keys.estimateHeapBytes() + (long) (Long.BYTES + Integer.BYTES) * keys.size();
    }

    private ByteReader viewElement(int keyIndex) {
        keys.viewKey(keyIndex, view).readSize();
        return view;
    }
}
