package io.eventd.audit.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;

/**
 * A row in the input of a keyed operator.
 *
 * @param deleted true for the version that deletes the row of a table
 */
public record KeyedRow(RowHeader header, ProjectedRow content, boolean deleted) {
    static KeyedRow read(ByteReader in) {
        return new KeyedRow(RowHeader.read(in), ProjectedRow.read(in), in.readBoolean());
    }

    /** Sorts by time and position. */
    void write(ByteWriter out) {
        header.write(out);
        content.write(out);
        out.writeBoolean(deleted);
    }

    String key() {
        return content.key();
    }

    long time() {
        return header.time();
    }

    /** Returns true if the order of the two rows of one key depends on which of several duplicates was processed. */
    boolean hasAmbiguousOrderWith(KeyedRow other) {
        return key().equals(other.key())
                && time() == other.time()
                && !(header.orderKnown() && other.header.orderKnown())
                && !header.position().equals(other.header.position());
    }
}
