package io.eventd.formats.csv;

import io.eventd.core.result.RejectedException;
import io.eventd.formats.spi.LookaheadBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** The first rows of a CSV file, parsed with one candidate separator. */
record CsvSample(char separator, List<Row> rows) {
    private static final int MAX_ROWS = 200;
    private static final int MAX_BYTES = 1 << 20;

    /** A non-blank row and its byte offsets. An empty cell is an empty string. */
    record Row(int start, int end, List<String> cells) {
        long countNonBlankCells() {
            return cells.stream().filter(cell -> !cell.isBlank()).count();
        }
    }

    static CsvSample of(LookaheadBuffer input, char separator) {
        CsvRowBoundaryFinder boundaryFinder = new CsvRowBoundaryFinder(input, separator, 0);
        CsvRowParser rowParser = new CsvRowParser(separator, false);
        List<Row> rows = new ArrayList<>();
        for (int start = 0, end;
                start < MAX_BYTES && rows.size() < MAX_ROWS && input.peek(start) != LookaheadBuffer.EOF;
                start = end + 1) {
            end = boundaryFinder.findRowEnd(start);
            Row row = new Row(
                    start,
                    end,
                    end - start > MAX_BYTES ? List.of() : parseCells(rowParser, input.peekBytes(start, end)));
            if (row.countNonBlankCells() > 0) {
                rows.add(row);
            }
        }
        return new CsvSample(separator, rows);
    }

    long countRowsWithCellCount(int cellCount) {
        return rows.stream().filter(row -> row.cells().size() == cellCount).count();
    }

    /** Returns the cell count that accounts for the most separators, weighted by its number of rows. */
    int findTypicalCellCount() {
        return rows.stream()
                .map(row -> row.cells().size())
                .max(Comparator.comparingLong(cellCount ->
                        countRowsWithCellCount(cellCount) * countRowsWithCellCount(cellCount) * (cellCount - 1)))
                .orElse(0);
    }

    static List<String> parseCells(CsvRowParser rowParser, byte[] row) {
        try {
            return rowParser.parseRow(row, 0, row.length).stream()
                    .map(cell -> Objects.requireNonNullElse(cell, ""))
                    .toList();
        } catch (RejectedException e) {
            return List.of();
        }
    }
}
