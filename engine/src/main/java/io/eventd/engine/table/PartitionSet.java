package io.eventd.engine.table;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/** A small, reusable set of the ids of {@link TableEntry#computePartitionId}. */
final class PartitionSet {
    private long[] ids = new long[1];
    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    boolean contains(long id) {
        return findIndex(id) >= 0;
    }

    void add(long id) {
        if (contains(id)) {
            return;
        }
        if (size == ids.length) {
            ids = Arrays.copyOf(ids, 2 * size);
        }
        ids[size++] = id;
    }

    void remove(long id) {
        int index = findIndex(id);
        if (index >= 0) {
            ids[index] = ids[--size];
        }
    }

    void clear() {
        size = 0;
    }

    void copyFrom(PartitionSet other) {
        if (ids.length < other.size) {
            ids = new long[other.size];
        }
        size = other.size;
        System.arraycopy(other.ids, 0, ids, 0, size);
    }

    void write(ByteWriter out) {
        out.writeUnsigned(size);
        for (int index = 0; index < size; index++) {
            out.writeUnsigned(ids[index]);
        }
    }

    /** Adds the ids that {@link #write} wrote. */
    void readIds(ByteReader in) {
        for (int remainingCount = in.readSize(); remainingCount > 0; remainingCount--) {
            add(in.readUnsigned());
        }
    }

    private int findIndex(long id) {
        for (int index = 0; index < size; index++) {
            if (ids[index] == id) {
                return index;
            }
        }
        return -1;
    }
}
