package io.eventd.engine.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.row.Row;

/**
 * A reusable cursor over a batch of keyed rows. Each entry is a block with the key, and a block with one byte of flags
 * and the row, so a batch is also a valid log of a {@code PagedHashTable}.
 */
public final class RowBatch {
    private static final int WEIGHT_MASK = 3;
    private static final int NULL_KEY_FLAG = 4;

    private final ByteReader remainingEntries = new ByteReader();
    private final ByteReader key = new ByteReader();
    private final ByteReader value = new ByteReader();
    private final Row row = new Row();
    private int flags;

    /** Appends one entry. {@code key} is not advanced. */
    public static void writeEntry(ByteReader key, boolean hasNullKey, int weight, Row row, ByteWriter out) {
        out.writeBlock(key);
        out.writeUnsigned(1L + row.length());
        out.write((weight + 1) | (hasNullKey ? NULL_KEY_FLAG : 0));
        out.write(row.array(), row.offset(), row.length());
    }

    /** Positions the cursor before the first of {@code entries}, which is not advanced. */
    public RowBatch wrap(ByteReader entries) {
        remainingEntries.wrap(entries.array(), entries.position(), entries.remaining());
        return this;
    }

    /** The entries after the current one. The array of a batch from the shuffle never changes, and may be retained. */
    public ByteReader remainingEntries() {
        return remainingEntries;
    }

    /** Moves to the next entry, and returns false if there is none. */
    public boolean advance() {
        if (!remainingEntries.hasRemaining()) {
            return false;
        }
        remainingEntries.readBlock(key);
        flags = remainingEntries.readBlock(value).readByte();
        row.wrap(value);
        return true;
    }

    /** Encoded like a group key. Its {@code ByteHash} selects the key group, unless {@link #hasNullKey}. */
    public ByteReader key() {
        return key;
    }

    /**
     * Returns true for a row of the main input of a lookup or a join that matches nothing, because a part of its key is
     * null. Its {@link #key} is then its position, which spreads such rows over the key groups.
     */
    public boolean hasNullKey() {
        return (flags & NULL_KEY_FLAG) != 0;
    }

    /** See {@link io.eventd.core.event.Event#weight}. Among the versions of a lookup's table, -1 is a deletion. */
    public int weight() {
        return (flags & WEIGHT_MASK) - 1;
    }

    public Row row() {
        return row;
    }
}
