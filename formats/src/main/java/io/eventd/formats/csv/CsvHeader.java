package io.eventd.formats.csv;

import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.formats.csv.CsvSample.Row;
import io.eventd.formats.spi.LookaheadBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The separator and header row detected in the first rows of a CSV file. The header is the row with the most names that
 * the pipeline uses.
 *
 * @param row null if the file has no header row
 */
record CsvHeader(CsvSample sample, @Nullable Row row) {
    private static final int BLANK_CHECK_BYTES = 1 << 20;

    private static final Pattern NUMBER_OR_TIME = Pattern.compile("[-+]?\\d[\\d\\s.,:/+TZ-]*");

    static CsvHeader detect(
            LookaheadBuffer input, List<Character> separators, List<String> columns, List<FieldPath> fields) {
        List<CsvSample> samples = separators.stream()
                .map(separator -> CsvSample.of(input, separator))
                .toList();
        Set<String> names = (columns.isEmpty() ? fields.stream().map(FieldPath::toString) : columns.stream())
                .map(CsvLayout::normalizeName)
                .collect(Collectors.toSet());
        Optional<CsvHeader> headerWithKnownNames = samples.stream()
                .flatMap(sample -> sample.rows().stream().map(row -> new CsvHeader(sample, row)))
                .filter(header -> header.countKnownNames(names) > columns.size() / 2)
                .max(Comparator.<CsvHeader>comparingLong(header -> header.countKnownNames(names))
                        .thenComparing(header -> header.getCells().size() >= header.sample.findTypicalCellCount()));
        if (headerWithKnownNames.isPresent()) {
            return headerWithKnownNames.get();
        }
        if (!columns.isEmpty()) {
            return new CsvHeader(
                    Collections.max(
                            samples, Comparator.comparingLong(sample -> sample.countRowsWithCellCount(columns.size()))),
                    null);
        }
        return requireHeaderRow(input, detectByCellCount(samples));
    }

    private static CsvHeader requireHeaderRow(LookaheadBuffer input, CsvHeader header) {
        if (header.row == null && !input.peekString(BLANK_CHECK_BYTES).isBlank()) {
            throw new FatalException(
                    input.getFileName() + " has no header row with the pipeline's fields. Add one, or list the"
                            + " columns in source.columns.");
        }
        return header;
    }

    /**
     * Without any known name, the header is the first row that has the typical cell count and is more than half
     * non-blank, unless that row contains a number or a time.
     */
    static CsvHeader detectByCellCount(List<CsvSample> samples) {
        CsvSample sample = Collections.max(
                samples,
                Comparator.comparingLong(candidate -> candidate.findTypicalCellCount() > 1
                        ? candidate.countRowsWithCellCount(candidate.findTypicalCellCount())
                        : 0));
        int cellCount = sample.findTypicalCellCount();
        return new CsvHeader(
                sample,
                sample.rows().stream()
                        .filter(row -> row.cells().size() == cellCount && row.countNonBlankCells() * 2 > cellCount)
                        .findFirst()
                        .filter(row -> row.cells().stream().noneMatch(NUMBER_OR_TIME.asMatchPredicate()))
                        .orElse(null));
    }

    CsvLayout createLayout(SourceConfig.Format.Csv format) {
        List<String> columns = format.columns();
        List<String> names = row == null || matchesColumnOrder(columns)
                ? columns
                : getCells().stream().map(String::strip).toList();
        List<Row> dataRows = sample.rows().stream()
                .filter(candidate -> (row == null || candidate.start() > row.start())
                        && candidate.cells().size() == names.size())
                .toList();
        CsvLayout layout = CsvLayout.of(names, sample.separator(), isPadded(dataRows), format.decimal());
        // The decimal separator is ambiguous only in a file that is separated by semicolons.
        return sample.separator() == ';'
                ? DecimalSeparatorDetector.resolveAmbiguousColumns(layout, dataRows, format.nulls())
                : layout.withDecimalSeparator('.');
    }

    /**
     * Returns the rows above the header that are data and not titles, which is possible only with configured {@code
     * columns}.
     */
    List<Row> findDataRowsAboveHeader(List<String> columns) {
        return sample.rows().stream()
                .filter(candidate -> row != null && candidate.start() < row.start())
                .filter(candidate -> candidate.cells().size() == columns.size()
                        && candidate.countNonBlankCells() * 2 > columns.size())
                .toList();
    }

    /** Returns true if the header has the configured {@code columns} in order, possibly with some of them renamed. */
    private boolean matchesColumnOrder(List<String> columns) {
        List<String> headerNames =
                getCells().stream().map(CsvLayout::normalizeName).toList();
        return headerNames.size() == columns.size()
                && IntStream.range(0, headerNames.size()).allMatch(index -> {
                    String column = CsvLayout.normalizeName(columns.get(index));
                    return headerNames.get(index).equals(column) || !headerNames.contains(column);
                });
    }

    /** Returns true if the file has a space after each separator, or aligned columns. */
    private boolean isPadded(List<Row> dataRows) {
        Predicate<String> hasPadding = cell -> !cell.isBlank() && !cell.equals(cell.strip());
        return getCells().stream().anyMatch(hasPadding)
                || (!dataRows.isEmpty()
                        && dataRows.stream()
                                .allMatch(candidate -> candidate.cells().size() > 1
                                        && candidate.cells().stream().skip(1).allMatch(cell -> cell.startsWith(" "))));
    }

    private List<String> getCells() {
        return row == null ? List.of() : row.cells();
    }

    private long countKnownNames(Set<String> names) {
        return getCells().stream()
                .map(CsvLayout::normalizeName)
                .filter(names::contains)
                .distinct()
                .count();
    }
}
