package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.BytesDictionary;
import java.util.Arrays;

/**
 * Rows that a {@link PendingRowBuffer} has released, grouped by key. They are numbered from 0 in the order of their
 * times and then of their arrival. They are valid only during the call that receives them.
 */
public final class DrainedRows {
    private final RowBuffer buffer;
    private final int[] bufferRows;
    private final BytesDictionary keys;
    private final ByteReader body = new ByteReader();
    private final int[] firstRows;
    private final int[] lastRows;
    private final int[] nextRows;

    /**
     * @param bufferRows sorted indexes in {@code buffer}, of which the first {@code rowCount} form the batch
     * @param keys cleared and reused
     */
    DrainedRows(RowBuffer buffer, int[] bufferRows, int rowCount, BytesDictionary keys) {
        this.keys = keys;
        keys.clear();
        this.buffer = buffer;
        this.bufferRows = bufferRows;
        firstRows = new int[rowCount];
        lastRows = new int[rowCount];
        nextRows = new int[rowCount];
        Arrays.fill(firstRows, -1);
        ByteReader key = new ByteReader();
        for (int row = rowCount - 1; row >= 0; row--) {
            int keyIndex = keys.add(buffer.viewBody(bufferRows[row], body).readBlock(key));
            nextRows[row] = firstRows[keyIndex];
            firstRows[keyIndex] = row;
            lastRows[keyIndex] = Math.max(lastRows[keyIndex], row);
        }
    }

    public BytesDictionary keys() {
        return keys;
    }

    public int rowCount() {
        return nextRows.length;
    }

    public int firstRow(int keyIndex) {
        return firstRows[keyIndex];
    }

    public int lastRow(int keyIndex) {
        return lastRows[keyIndex];
    }

    /** Returns the next row with the same key, or -1. */
    public int nextRow(int row) {
        return nextRows[row];
    }

    public long time(int row) {
        return buffer.getTime(bufferRows[row]);
    }

    public ByteReader viewPayload(int row, ByteReader view) {
        body.skip(buffer.viewBody(bufferRows[row], body).readSize());
        return body.readBlock(view);
    }
}
