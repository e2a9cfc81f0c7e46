package io.eventd.formats.csv;

import io.eventd.core.FatalException;
import io.eventd.core.Limits;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.Utf8;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import io.eventd.formats.spi.TextFiles;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the data rows of a CSV file, each with the file's layout. */
final class CsvFileReader implements RecordReader {
    /** Excel's declaration of the separator, such as {@code sep=;}. */
    private static final Pattern SEPARATOR_LINE =
            Pattern.compile("\"?sep=([\\t!#-~])\"?[\\r\\n]", Pattern.CASE_INSENSITIVE);

    private final LookaheadBuffer input;
    private final CsvRowBoundaryFinder boundaryFinder;
    private final CsvRowParser rowParser;
    private final List<String> nullLiterals;
    private final Deque<FileRecord> recordsAboveHeader = new ArrayDeque<>();
    private CsvLayout layout;
    private byte[] layoutHeader;

    /** The number of following rows that the last sample for the decimal separator already covers. */
    private int rowsUntilNextSample;

    private CsvFileReader(LookaheadBuffer input, CsvLayout layout, List<String> nullLiterals) {
        this.nullLiterals = nullLiterals;
        this.input = input;
        this.boundaryFinder = new CsvRowBoundaryFinder(
                input, layout.separator(), layout.columns().size());
        this.rowParser = new CsvRowParser(layout.separator(), true);
        this.layout = layout;
        this.layoutHeader = layout.toBytes();
    }

    static CsvFileReader open(LookaheadBuffer input, SourceConfig.Format.Csv format, List<FieldPath> fields) {
        CsvHeader header = CsvHeader.detect(input, findCandidateSeparators(input, format), format.columns(), fields);
        CsvSample.Row row = header.row();
        if (row != null
                && new Utf8().findInvalidByte(input.peekBytes(row.start(), row.end()), 0, row.end() - row.start())
                        >= 0) {
            throw TextFiles.createNotUtf8Error(input);
        }
        CsvLayout layout = header.createLayout(format);
        validateLayout(input, layout, fields);
        CsvFileReader reader = new CsvFileReader(input, layout, format.nulls());
        if (row != null) {
            reader.skipHeader(header.findDataRowsAboveHeader(format.columns()), row);
        }
        return reader;
    }

    private void skipHeader(List<CsvSample.Row> dataRowsAboveHeader, CsvSample.Row header) {
        int consumed = 0;
        for (CsvSample.Row row : dataRowsAboveHeader) {
            input.skip(row.start() - consumed);
            long lineNumber = input.getLineNumber();
            recordsAboveHeader.add(new FileRecord(input.readBytes(row.end() - row.start()), layoutHeader, lineNumber));
            consumed = row.end();
        }
        input.skip(header.end() - consumed);
    }

    @Override
    public @Nullable FileRecord readRecord() {
        if (!recordsAboveHeader.isEmpty()) {
            return recordsAboveHeader.removeFirst();
        }
        while (input.peek(0) != LookaheadBuffer.EOF) {
            long lineNumber = input.getLineNumber();
            int end = boundaryFinder.findRowEnd(0);
            if (!layout.ambiguousColumns().isEmpty()) {
                detectDecimalSeparator(end);
            }
            byte[] row = input.readBytes(end);
            input.skipLine();
            input.skip(input.peek(0) == LookaheadBuffer.EOF ? 0 : 1);
            if (row.length == LookaheadBuffer.MAX_RECORD_BYTES
                    || Utf8.skipWhitespace(row, 0, row.length) < row.length) {
                return new FileRecord(row, layoutHeader, lineNumber);
            }
        }
        return null;
    }

    /** The first number with a decimal separator may be anywhere in the file. A new sample then starts at its row. */
    private void detectDecimalSeparator(int rowEnd) {
        if (rowsUntilNextSample > 0) {
            rowsUntilNextSample--;
        } else if (rowEnd <= Limits.MAX_EVENT_BYTES
                && DecimalSeparatorDetector.hasRelevantCell(
                        layout, CsvSample.parseCells(rowParser, input.peekBytes(0, rowEnd)))) {
            List<CsvSample.Row> rows = CsvSample.of(input, layout.separator()).rows();
            layout = DecimalSeparatorDetector.resolveAmbiguousColumns(layout, rows, nullLiterals);
            layoutHeader = layout.toBytes();
            rowsUntilNextSample = rows.size() / 2;
        }
    }

    private static List<Character> findCandidateSeparators(LookaheadBuffer input, SourceConfig.Format.Csv format) {
        Matcher declared = SEPARATOR_LINE.matcher(input.peekString("\"sep=;\"\n".length()));
        if (declared.lookingAt()) {
            input.skipLine();
            return List.of(declared.group(1).charAt(0));
        }
        // source.separator describes the topic. A file may use another separator.
        return Stream.concat(Stream.ofNullable(format.separator()), TextFiles.COMMON_SEPARATORS.stream())
                .distinct()
                .toList();
    }

    private static void validateLayout(LookaheadBuffer input, CsvLayout layout, List<FieldPath> fields) {
        for (FieldPath field : fields) {
            if (layout.findColumnIndexes(field.toString()).size() > 1) {
                throw new FatalException(
                        input.getFileName() + " has more than one column named " + field + ". Rename all but one.");
            }
        }
        if (layout.toBytes().length > CsvLayout.MAX_SERIALIZED_BYTES) {
            throw new FatalException("The header row of " + input.getFileName() + " is longer than "
                    + (CsvLayout.MAX_SERIALIZED_BYTES >> 10) + " KiB.");
        }
    }
}
