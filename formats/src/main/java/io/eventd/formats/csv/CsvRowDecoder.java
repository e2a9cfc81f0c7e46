package io.eventd.formats.csv;

import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.value.Value;
import io.eventd.formats.spi.TextFieldReader;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Decodes the rows of one {@link CsvLayout}, with each of the pipeline's fields bound to a column. */
final class CsvRowDecoder {

    private static final Pattern AMBIGUOUS_NUMBER = Pattern.compile("[-+]?[1-9]\\d{0,2}\\.\\d{3}");

    private final CsvLayout layout;
    private final Set<String> nullLiterals;
    private final CsvRowParser rowParser;

    /** The column index for each field index, or -1 if the layout has no such column. */
    private final int[] columnIndexes;

    private final boolean[] hasDecimalComma;

    private final boolean[] hasAmbiguousDecimal;
    private final int columnCount;

    /** The index of the field with the empty path, or -1. */
    private final int wholeRowFieldIndex;

    CsvRowDecoder(CsvLayout layout, List<String> nullLiterals, List<FieldPath> fields) {
        this.layout = layout;
        this.nullLiterals = new HashSet<>(nullLiterals);
        rowParser = new CsvRowParser(layout.separator(), layout.padded());
        columnIndexes = new int[fields.size()];
        hasDecimalComma = new boolean[fields.size()];
        hasAmbiguousDecimal = new boolean[fields.size()];
        for (int fieldIndex = 0; fieldIndex < columnIndexes.length; fieldIndex++) {
            List<Integer> matchingColumns =
                    layout.findColumnIndexes(fields.get(fieldIndex).toString());
            if (matchingColumns.size() > 1) {
                throw TextFieldReader.createMalformedError("more than one column is named " + fields.get(fieldIndex));
            }
            columnIndexes[fieldIndex] = matchingColumns.isEmpty() ? -1 : matchingColumns.getFirst();
            hasDecimalComma[fieldIndex] = layout.decimalCommaColumns().contains(columnIndexes[fieldIndex]);
            hasAmbiguousDecimal[fieldIndex] = layout.ambiguousColumns().contains(columnIndexes[fieldIndex]);
        }
        columnCount = layout.countRequiredCells();
        wholeRowFieldIndex = fields.indexOf(new FieldPath(List.of()));
    }

    /** Sets every field. Returns false for a row of empty cells or a repeated header row. */
    boolean readFields(Event event, byte[] bytes, int start, int end) {
        List<@Nullable String> cells = rowParser.parseRow(bytes, start, end);
        int usedCellCount = cells.size();
        while (usedCellCount > 0 && isEmpty(cells.get(usedCellCount - 1))) {
            usedCellCount--;
        }
        if (usedCellCount == 0 && (columnCount != 1 || cells.getFirst() == null)) {
            return false;
        }
        if (cells.size() < columnCount || usedCellCount > layout.columns().size()) {
            throw TextFieldReader.createMalformedError(describeCellCountMismatch(cells.size()));
        }
        if (isHeaderRow(cells)) {
            return false;
        }
        for (int fieldIndex = 0; fieldIndex < columnIndexes.length; fieldIndex++) {
            String cell = columnIndexes[fieldIndex] < 0 || columnIndexes[fieldIndex] >= columnCount
                    ? null
                    : cells.get(columnIndexes[fieldIndex]);
            if (cell == null || (!nullLiterals.isEmpty() && nullLiterals.contains(cell))) {
                event.getField(fieldIndex).setNull();
            } else {
                event.getField(fieldIndex).setText(normalizeDecimalSeparator(cell, fieldIndex));
            }
        }
        if (wholeRowFieldIndex >= 0) {
            writeWholeRow(cells, event.getField(wholeRowFieldIndex));
        }
        return true;
    }

    private void writeWholeRow(List<@Nullable String> cells, Value out) {
        Map<String, @Nullable String> cellByColumn = new LinkedHashMap<>();
        for (int column = 0; column < columnCount; column++) {
            String cell = cells.get(column);
            cellByColumn.put(layout.columns().get(column), nullLiterals.contains(cell) ? null : cell);
        }
        out.startJson().write(JsonMapper.shared().writeValueAsBytes(cellByColumn));
    }

    private String normalizeDecimalSeparator(String cell, int fieldIndex) {
        if (hasDecimalComma[fieldIndex]
                && CsvLayout.DECIMAL_COMMA_NUMBER.matcher(cell.strip()).matches()) {
            return cell.replace(".", "").replace(',', '.');
        }
        if (hasAmbiguousDecimal[fieldIndex]
                && cell.indexOf('.') > 0
                && AMBIGUOUS_NUMBER.matcher(cell.strip()).matches()) {
            throw TextFieldReader.createMalformedError(
                    cell.strip() + " may be " + cell.strip().replace(".", "")
                            + " or have a decimal point, and the nearby rows do not determine which;"
                            + " set source.decimal to comma or point");
        }
        return cell;
    }

    /** Always false for a single column, where a value may equal the column name. */
    private boolean isHeaderRow(List<@Nullable String> cells) {
        for (int column = 0; column < columnCount; column++) {
            String cell = cells.get(column);
            if (!layout.columns().get(column).equalsIgnoreCase(cell == null ? "" : cell.strip())) {
                return false;
            }
        }
        return columnCount > 1;
    }

    private String describeCellCountMismatch(int cellCount) {
        String counts =
                "the row has " + cellCount + (cellCount == 1 ? " cell" : " cells") + " for " + columnCount + " columns";
        if (cellCount > columnCount) {
            return counts + "; a cell that contains the separator must be quoted";
        }
        return cellCount == 1 ? counts + "; check source.separator and source.format" : counts;
    }

    private static boolean isEmpty(@Nullable String cell) {
        return cell == null || cell.isBlank();
    }
}
