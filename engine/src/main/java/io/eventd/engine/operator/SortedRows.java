package io.eventd.engine.operator;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.row.Row;
import io.eventd.engine.state.ListCursor;
import io.eventd.engine.state.SortedList;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable cursor that reads and edits a {@link SortedList} of rows in position order. Each row has an attachment,
 * which is the operator's state for it. Views stay valid until the visit of the key ends.
 *
 * <p>If a correction changes a row's key in an upstream operator, the new row can arrive before the retraction of the old
 * one. The list then holds both, in arrival order.
 */
public final class SortedRows {
    private final boolean inputRetracts;
    private final ListCursor cursor = new ListCursor();
    private final ListCursor duplicateCursor = new ListCursor();
    private final Row currentRow = new Row();
    private final Row probedRow = new Row();
    private final ByteReader tieBreakView = new ByteReader();
    private final ByteReader valueView = new ByteReader();
    private final ByteWriter value = new ByteWriter();
    private @Nullable SortedList list;

    public SortedRows(boolean inputRetracts) {
        this.inputRetracts = inputRetracts;
    }

    /** Orders rows by position, and rows of one position by their bytes. */
    public static int compareRows(Row a, Row b) {
        int order = Row.compare(a, b);
        return order != 0
                ? order
                : Arrays.compare(
                        a.array(), a.offset(), a.offset() + a.length(), b.array(), b.offset(), b.offset() + b.length());
    }

    public void open(SortedList newList) {
        list = newList;
    }

    public SortedList list() {
        return Objects.requireNonNull(list, "No list is open.");
    }

    /** Moves to the first row whose time is at least {@code time}. */
    public boolean seekCeiling(long time) {
        return !list().isEmpty() && cursor.seekCeiling(list(), time);
    }

    /** Moves to the last row whose position is less than that of {@code row}. */
    public boolean seekPredecessor(Row row) {
        return cursor.seekFloor(list(), row.time(), viewTieBreak(row))
                && (Row.compare(row(), row) < 0 || cursor.previous());
    }

    /** Moves to the oldest row that has the position of {@code row}. */
    public boolean seekPosition(Row row) {
        return cursor.seekCeiling(list(), row.time(), viewTieBreak(row)) && Row.compare(row(), row) == 0;
    }

    /**
     * Moves to a row that has the bytes of {@code row}. A retraction has other bytes than its row only if a new build has
     * encoded a field differently, such as the message of its error.
     */
    public boolean seekIdenticalRow(Row row) {
        boolean found = seekPosition(row);
        while (found && compareRows(row(), row) != 0) {
            found = next() && Row.compare(row(), row) == 0;
        }
        return found;
    }

    /** Moves to the row that {@code retraction} retracts: an identical row, or else the oldest with its position. */
    public boolean seekRetractedRow(Row retraction) {
        return seekIdenticalRow(retraction) || seekPosition(retraction);
    }

    public boolean next() {
        return cursor.next();
    }

    public long time() {
        return cursor.time();
    }

    /** Returns a view that the next call resets. */
    public Row row() {
        return currentRow.readBlock(cursor.value());
    }

    /** Returns a view that the next call resets. */
    public ByteReader attachment() {
        ByteReader stored = cursor.value();
        stored.skip(stored.readSize());
        return stored;
    }

    /** Does not move the cursor. */
    public void insert(Row row, ByteReader attachment) {
        ByteReader tieBreak = inputRetracts ? findUnusedTieBreak(row) : viewTieBreak(row);
        list().put(row.time(), tieBreak, encodeValue(row, attachment));
    }

    public void replaceAttachment(ByteReader attachment) {
        list().put(cursor.time(), cursor.tieBreak(), encodeValue(row(), attachment));
    }

    /** {@link #next} continues with the following row. */
    public void removeRow() {
        list().remove(cursor.time(), cursor.tieBreak());
    }

    /** A row gets the tie-break of the last row with its position, followed by a zero byte. */
    private ByteReader findUnusedTieBreak(Row row) {
        ByteReader tieBreak = viewTieBreak(row);
        boolean found = duplicateCursor.seekCeiling(list(), row.time(), tieBreak);
        while (found && Row.compare(probedRow.readBlock(duplicateCursor.value()), row) == 0) {
            byte[] used = duplicateCursor.tieBreak().copyRemaining();
            tieBreak = ByteReader.of(Arrays.copyOf(used, used.length + 1));
            found = duplicateCursor.next();
        }
        return tieBreak;
    }

    /** The position without its time, which the list stores separately. */
    private ByteReader viewTieBreak(Row row) {
        return tieBreakView.wrap(row.array(), row.positionOffset() + Long.BYTES, row.positionLength() - Long.BYTES);
    }

    private ByteReader encodeValue(Row row, ByteReader attachment) {
        row.writeBlock(value.clear());
        value.write(attachment.array(), attachment.position(), attachment.remaining());
        return valueView.wrap(value.array(), 0, value.size());
    }
}
