package io.eventd.engine.join;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.row.Row;
import org.jspecify.annotations.Nullable;

/** The left row that is being processed, with what has been emitted for it. It is reused for the next row. */
final class LeftRow {
    private static final int TIMED_OUT_FLAG = 1;
    private static final int REJECTED_FLAG = 2;

    final Row row = new Row();

    /** The times of the right rows that it can match, both inclusive. */
    long rangeStart;

    long rangeEnd;

    /** At most 1 without {@code all}. It is not exact above the limit. */
    int matchCount;

    /** Whether the end of the range has been processed. The row is then emitted even if it has no match. */
    boolean timedOut;

    /** Whether it has ever exceeded the limit, for which it gets only one dead letter. */
    boolean wasRejected;

    private final JoinNode node;
    private final Row earliestMatch = new Row();
    private final ByteWriter encoded = new ByteWriter();
    private final ByteReader encodedView = new ByteReader();

    LeftRow(JoinNode node) {
        this.node = node;
    }

    /** Switches to a row for which nothing has been emitted. */
    void reset(Row newRow) {
        row.wrap(newRow.array(), newRow.offset(), newRow.length());
        rangeStart = row.time() - node.beforeMillis();
        rangeEnd = row.time() + node.withinMillis();
        matchCount = 0;
        timedOut = false;
        wasRejected = false;
    }

    /** Reads what {@link #encodeAttachment} wrote. */
    void readAttachment(ByteReader attachment) {
        int flags = attachment.readByte();
        timedOut = (flags & TIMED_OUT_FLAG) != 0;
        wasRejected = (flags & REJECTED_FLAG) != 0;
        matchCount = attachment.readSize();
        if (attachment.hasRemaining()) {
            earliestMatch.readBlock(attachment);
        }
    }

    ByteReader encodeAttachment() {
        encoded.clear().write((timedOut ? TIMED_OUT_FLAG : 0) | (wasRejected ? REJECTED_FLAG : 0));
        encoded.writeUnsigned(matchCount);
        if (getEarliestMatch() != null) {
            earliestMatch.writeBlock(encoded);
        }
        return encodedView.wrap(encoded.array(), 0, encoded.size());
    }

    /** A join with {@code all} does not keep it. */
    @Nullable
    Row getEarliestMatch() {
        return matchCount > 0 && !node.all() ? earliestMatch : null;
    }

    void setEarliestMatch(@Nullable Row match) {
        matchCount = match == null ? 0 : 1;
        if (match != null) {
            earliestMatch.wrap(match.array(), match.offset(), match.length());
        }
    }

    /** Returns true if its output is one row with a null alias. */
    boolean isUnmatched() {
        return timedOut && matchCount == 0;
    }
}
