package io.eventd.engine.sequence;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.Arrays;

/**
 * A ring buffer of the serialized operands that one call kept for the current row and the rows before it. An operand is
 * all that later rows need to know about a row.
 */
final class OperandHistory {
    private final ByteWriter[] operands;
    private final ByteReader view = new ByteReader();
    private int currentIndex;
    private int size;
    private long endIndex;

    OperandHistory(int precedingRowCount) {
        operands = new ByteWriter[precedingRowCount + 1];
        Arrays.setAll(operands, index -> new ByteWriter());
    }

    void clear() {
        size = 0;
    }

    /** Adds a row, which becomes the current one, and returns the empty buffer for its operand. */
    ByteWriter addRow() {
        currentIndex = currentIndex + 1 == operands.length ? 0 : currentIndex + 1;
        endIndex++;
        size = Math.min(size + 1, operands.length);
        return operands[currentIndex].clear();
    }

    /** The number of rows, including the current one. */
    int size() {
        return size;
    }

    /** Returns the number of rows that were ever added. {@link #clear} keeps it, so no two rows have the same index. */
    long getEndIndex() {
        return endIndex;
    }

    /** Returns a reused view of the operand {@code distance} rows back. It is empty if there is no such row. */
    ByteReader viewOperand(int distance) {
        int index = currentIndex - distance;
        ByteWriter operand = operands[index < 0 ? index + operands.length : index];
        return view.wrap(operand.array(), 0, distance < size ? operand.size() : 0);
    }
}
