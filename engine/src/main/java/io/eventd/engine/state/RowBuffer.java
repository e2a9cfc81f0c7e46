package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/**
 * Pending rows of one key group on the heap. Each has a time, a sequence number, and a body that consists of its key
 * block and its payload block. Rows sort by time and then by sequence number.
 */
final class RowBuffer {
    private static final int INITIAL_CAPACITY = 16;

    /** The heap that a row needs besides its body. */
    private static final int ROW_OVERHEAD_BYTES = 2 * Long.BYTES + Integer.BYTES;

    private final ByteWriter bodies = new ByteWriter();
    private long[] times = new long[INITIAL_CAPACITY];
    private long[] sequenceNumbers = new long[INITIAL_CAPACITY];
    private int[] offsets = new int[INITIAL_CAPACITY];
    private int rowCount;
    private long minTime = Long.MAX_VALUE;
    private long maxTime = Long.MIN_VALUE;

    int rowCount() {
        return rowCount;
    }

    long minTime() {
        return minTime;
    }

    long estimateHeapBytes() {
        return bodies.size() + (long) ROW_OVERHEAD_BYTES * rowCount;
    }

    /** Returns an empty buffer, which is this one if its arrays take at most {@code maxRetainedBytes}. */
    RowBuffer recycle(long maxRetainedBytes) {
        if (bodies.array().length + (long) ROW_OVERHEAD_BYTES * times.length > maxRetainedBytes) {
            return new RowBuffer();
        }
        bodies.clear();
        rowCount = 0;
        minTime = Long.MAX_VALUE;
        maxTime = Long.MIN_VALUE;
        return this;
    }

    long getTime(int row) {
        return times[row];
    }

    long getSequenceNumber(int row) {
        return sequenceNumbers[row];
    }

    ByteReader viewBody(int row, ByteReader view) {
        return view.wrap(bodies.array(), offsets[row], offsets[row + 1] - offsets[row]);
    }

    void addRow(long time, long sequenceNumber, ByteReader key, ByteReader payload) {
        bodies.writeBlock(key);
        bodies.writeBlock(payload);
        finishRow(time, sequenceNumber);
    }

    void copyRow(RowBuffer source, int row) {
        bodies.write(source.bodies.array(), source.offsets[row], source.offsets[row + 1] - source.offsets[row]);
        finishRow(source.times[row], source.sequenceNumbers[row]);
    }

    /** @param previousRow the row that was last written to {@code segment}, or -1 if it is empty */
    void writeRow(int row, int previousRow, ByteWriter segment) {
        segment.writeSigned(times[row] - (previousRow < 0 ? 0 : times[previousRow]));
        segment.writeSigned(sequenceNumbers[row] - (previousRow < 0 ? 0 : sequenceNumbers[previousRow]));
        segment.write(bodies.array(), offsets[row], offsets[row + 1] - offsets[row]);
    }

    /** Adds the rows that {@link #writeRow} wrote to {@code segment}. */
    void readRows(ByteReader segment) {
        long time = 0;
        long sequenceNumber = 0;
        while (segment.hasRemaining()) {
            time += segment.readSigned();
            sequenceNumber += segment.readSigned();
            int start = segment.position();
            segment.skip(segment.readSize());
            segment.skip(segment.readSize());
            bodies.write(segment.array(), start, segment.position() - start);
            finishRow(time, sequenceNumber);
        }
    }

    /** Returns true if the row sorts before one with {@code time} and {@code sequenceNumber}. */
    boolean isBefore(int row, long time, long sequenceNumber) {
        return times[row] < time || (times[row] == time && sequenceNumbers[row] < sequenceNumber);
    }

    /**
     * Returns the row indexes in sort order. One pass distributes them over as many time ranges as there are rows, which
     * usually leaves little to compare. The JDK cannot sort an {@code int[]} with a comparator.
     */
    int[] sortRows() {
        int shift = Math.max(0, Long.numberOfLeadingZeros(rowCount) - Long.numberOfLeadingZeros(maxTime - minTime));
        int[] bucketOffsets = new int[2 * rowCount + 1];
        for (int row = 0; row < rowCount; row++) {
            bucketOffsets[(int) ((times[row] - minTime) >>> shift) + 1]++;
        }
        for (int bucket = 1; bucket < bucketOffsets.length; bucket++) {
            bucketOffsets[bucket] += bucketOffsets[bucket - 1];
        }
        int[] rows = new int[rowCount];
        for (int row = 0; row < rowCount; row++) {
            rows[bucketOffsets[(int) ((times[row] - minTime) >>> shift)]++] = row;
        }
        int[] scratch = new int[rowCount];
        for (int bucket = 0, start = 0; start < rowCount; start = bucketOffsets[bucket++]) {
            mergeSort(rows, scratch, start, bucketOffsets[bucket]);
        }
        return rows;
    }

    private void mergeSort(int[] rows, int[] scratch, int fromIndex, int toIndex) {
        if (toIndex - fromIndex < 2) {
            return;
        }
        int middle = (fromIndex + toIndex) >>> 1;
        mergeSort(rows, scratch, fromIndex, middle);
        mergeSort(rows, scratch, middle, toIndex);
        if (isRowBefore(rows[middle - 1], rows[middle])) {
            return;
        }
        System.arraycopy(rows, fromIndex, scratch, fromIndex, middle - fromIndex);
        for (int left = fromIndex, right = middle, target = fromIndex; left < middle; target++) {
            rows[target] = right < toIndex && isRowBefore(rows[right], scratch[left]) ? rows[right++] : scratch[left++];
        }
    }

    private boolean isRowBefore(int row, int otherRow) {
        return isBefore(row, times[otherRow], sequenceNumbers[otherRow]);
    }

    private void finishRow(long time, long sequenceNumber) {
        times[rowCount] = time;
        sequenceNumbers[rowCount] = sequenceNumber;
        minTime = Math.min(minTime, time);
        maxTime = Math.max(maxTime, time);
        if (++rowCount == times.length) {
            times = Arrays.copyOf(times, rowCount * 2);
            sequenceNumbers = Arrays.copyOf(sequenceNumbers, rowCount * 2);
            offsets = Arrays.copyOf(offsets, rowCount * 2);
        }
        offsets[rowCount] = bodies.size();
    }
}
