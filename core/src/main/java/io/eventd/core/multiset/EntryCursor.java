package io.eventd.core.multiset;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/** Iterates over entries that each consist of a key and a number, such as those of a node or of a batch of changes. */
final class EntryCursor {
    private final ByteReader entries = new ByteReader();
    private final ByteReader key = new ByteReader();
    private long number;
    private int entryOffset;
    private boolean hasEntry;

    static void writeEntry(ByteReader key, long number, ByteWriter out) {
        out.writeBlock(key);
        out.writeSigned(number);
    }

    /** Moves to the first entry of {@code source}, which is not advanced. */
    EntryCursor open(ByteReader source) {
        entries.wrap(source.array(), source.position(), source.remaining());
        advance();
        return this;
    }

    void advance() {
        entryOffset = entries.position();
        hasEntry = entries.hasRemaining();
        if (hasEntry) {
            entries.readBlock(key);
            number = entries.readSigned();
        }
    }

    boolean hasEntry() {
        return hasEntry;
    }

    boolean isLast() {
        return !entries.hasRemaining();
    }

    /** A view that is valid until the cursor moves. */
    ByteReader key() {
        return key;
    }

    long number() {
        return number;
    }

    /** The offset in the source's array of the current entry, or of the end if there is none. */
    int entryOffset() {
        return entryOffset;
    }

    int compareKeyTo(ByteReader other) {
        return Arrays.compareUnsigned(
                key.array(),
                key.position(),
                key.position() + key.remaining(),
                other.array(),
                other.position(),
                other.position() + other.remaining());
    }

    /** Appends the entries from {@code startOffset} up to the current one, which is excluded. */
    void copyEntriesSince(int startOffset, ByteWriter out) {
        out.write(entries.array(), startOffset, entryOffset - startOffset);
    }

    /** Appends the current entry and all later ones, without moving. */
    void copyRemainingEntries(ByteWriter out) {
        out.write(entries.array(), entryOffset, entries.position() + entries.remaining() - entryOffset);
    }
}
