package io.eventd.formats.csv;

import io.eventd.formats.csv.CsvSample.Row;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Detects whether the numbers in a CSV file have a decimal comma or a decimal point. */
final class DecimalSeparatorDetector {
    /** Excludes 1,234, where the comma may be a thousands separator. */
    private static final Pattern UNAMBIGUOUS_DECIMAL_COMMA =
            Pattern.compile("[-+]?(\\d+,(\\d\\d?|\\d{4,})|(0|\\d{4,}|\\d{1,3}(\\.\\d{3}){1,32}),\\d+)");

    private static final Pattern UNAMBIGUOUS_DECIMAL_POINT =
            Pattern.compile("[-+]?(\\d*\\.(\\d\\d?|\\d{4,})|(0|\\d{4,})\\.\\d+)");

    /** Neither a number nor a placeholder for a missing number, such as n/a. */
    private static final Pattern NON_NUMERIC =
            Pattern.compile("(?!" + CsvLayout.DECIMAL_COMMA_NUMBER + "$|(?i:n/?a|null|-)$).+", Pattern.DOTALL);

    private DecimalSeparatorDetector() {}

    /**
     * Returns {@code layout} updated with the evidence in {@code sample}. A decimal comma in one numeric column applies
     * to all of them, because such a spreadsheet writes 1.200 for 1200 everywhere.
     */
    static CsvLayout resolveAmbiguousColumns(CsvLayout layout, List<Row> sample, List<String> nullLiterals) {
        if (layout.ambiguousColumns().isEmpty()) {
            return layout;
        }
        List<Row> rows = sample.stream()
                .filter(row -> row.cells().size() >= layout.countRequiredCells())
                .toList();
        // A decimal point resolves only its own column, since 03.2024 and 2.1 may be a month and a version.
        List<Integer> unresolvedColumns = layout.ambiguousColumns().stream()
                .filter(column -> column < layout.countRequiredCells()
                        && countMatchingCells(rows, column, UNAMBIGUOUS_DECIMAL_POINT.asMatchPredicate()) == 0)
                .toList();
        Predicate<String> isNonNumeric = NON_NUMERIC.asMatchPredicate().and(cell -> !nullLiterals.contains(cell));
        List<Integer> numericColumns = unresolvedColumns.stream()
                .filter(column -> countMatchingCells(rows, column, CsvLayout.DECIMAL_COMMA_NUMBER.asMatchPredicate())
                        >= countMatchingCells(rows, column, isNonNumeric))
                .toList();
        return numericColumns.stream()
                        .anyMatch(column ->
                                countMatchingCells(rows, column, UNAMBIGUOUS_DECIMAL_COMMA.asMatchPredicate()) > 0)
                ? layout.withDecimalColumns(numericColumns, List.of())
                : layout.withDecimalColumns(List.of(), unresolvedColumns);
    }

    /**
     * Returns true if a cell in an ambiguous column reveals the decimal separator, or has a value that depends on it.
     */
    static boolean hasRelevantCell(CsvLayout layout, List<String> cells) {
        return layout.ambiguousColumns().stream()
                .filter(column -> column < cells.size())
                .map(cells::get)
                .anyMatch(cell -> (cell.indexOf('.') >= 0 || cell.indexOf(',') >= 0)
                        && (UNAMBIGUOUS_DECIMAL_POINT.matcher(cell).matches()
                                || CsvLayout.DECIMAL_COMMA_NUMBER.matcher(cell).matches()));
    }

    private static long countMatchingCells(List<Row> rows, int column, Predicate<String> predicate) {
        return rows.stream()
                .filter(row -> predicate.test(row.cells().get(column).strip()))
                .count();
    }
}
