package io.eventd.formats.csv;

import io.eventd.formats.spi.LookaheadBuffer;

/**
 * Finds where CSV rows end. A row continues past a quoted line break only if the result is a valid row. Otherwise the
 * quote is unbalanced, and the row ends with its line.
 *
 * @param columnCount the number of cells in a row, or 0 if it is not yet known
 */
record CsvRowBoundaryFinder(LookaheadBuffer input, char separator, int columnCount) {
    /**
     * With this many separators, lines that each have a full row's separators are unlikely to be the text of one cell.
     */
    private static final int MIN_SEPARATORS_FOR_SEPARATE_ROWS = 8;

    /** Returns the end offset of the row that starts at {@code from}, scanning at most the maximum record size. */
    int findRowEnd(int from) {
        int lineEnd = input.findLineEnd(from);
        int cellCount = 1;
        int position = from;
        for (; ; position++, cellCount++) {
            int cellStart = position;
            while (cellStart - from < LookaheadBuffer.MAX_RECORD_BYTES
                    && input.peek(cellStart) == ' '
                    && separator != ' ') {
                cellStart++;
            }
            position = input.peek(cellStart) == '"'
                    ? skipQuotedCell(cellStart, from + LookaheadBuffer.MAX_RECORD_BYTES)
                    : findCellEnd(cellStart, from + LookaheadBuffer.MAX_RECORD_BYTES);
            if (position < 0 || (columnCount > 0 && cellCount > columnCount)) {
                return lineEnd;
            }
            if (input.peek(position) != separator) {
                break;
            }
        }
        return position == lineEnd
                        || !LookaheadBuffer.isLineEnd(input.peek(position))
                        || (columnCount > 0 && (cellCount < columnCount - 1 || isEachLineARow(from, position)))
                ? lineEnd
                : position;
    }

    private int findCellEnd(int from, int limit) {
        for (int position = from; position < limit; position++) {
            int next = input.peek(position);
            if (next == separator || LookaheadBuffer.isLineEnd(next)) {
                return position;
            }
        }
        return -1;
    }

    /** Returns the offset after the closing quote and any spaces, or -1 if the quote is not closed. */
    private int skipQuotedCell(int cellStart, int limit) {
        for (int position = cellStart + 1;
                position < limit && input.peek(position) != LookaheadBuffer.EOF;
                position++) {
            if (input.peek(position) == '"' && input.peek(++position) != '"') {
                while (position < limit && input.peek(position) == ' ' && separator != ' ') {
                    position++;
                }
                return position;
            }
        }
        return -1;
    }

    /** Detects two unbalanced quotes in different rows, which would otherwise parse as one multi-line cell. */
    private boolean isEachLineARow(int from, int to) {
        int totalSeparatorCount = 0;
        for (int start = from, end; start < to; start = end + 1) {
            end = input.findLineEnd(start);
            int separatorCount = 0;
            for (int position = start; position < end; position++) {
                separatorCount += input.peek(position) == separator ? 1 : 0;
            }
            if (end > start && separatorCount != columnCount - 1) {
                return false;
            }
            totalSeparatorCount += separatorCount;
        }
        return totalSeparatorCount >= MIN_SEPARATORS_FOR_SEPARATE_ROWS;
    }
}
