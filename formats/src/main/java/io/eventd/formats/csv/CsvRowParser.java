package io.eventd.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.spi.TextFieldReader;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** Splits rows into cells with one long-lived parser. Not thread-safe. */
final class CsvRowParser {
    /** Bounds the memory for a row that consists only of separators. */
    private static final int MAX_CELL_COUNT = 20_000;

    /**
     * At the end of a row the parser looks ahead, and would close itself at the end of its input. So each row is
     * followed by this character, which becomes an extra first cell of the next row and is discarded.
     */
    private final char sentinel;

    private static final CsvMapper DEFAULT_MAPPER = CsvMapper.builder()
            .enable(CsvReadFeature.EMPTY_UNQUOTED_STRING_AS_NULL)
            .build();
    private static final CsvMapper TRIMMING_MAPPER =
            DEFAULT_MAPPER.rebuild().enable(CsvReadFeature.TRIM_SPACES).build();

    private final CsvMapper mapper;
    private final CsvSchema schema;
    private final RowReader input = new RowReader();
    private final Writer nullWriter = Writer.nullWriter();
    private final List<@Nullable String> cells = new ArrayList<>();
    private @Nullable JsonParser reusableParser;

    CsvRowParser(char separator, boolean padded) {
        sentinel = separator == 'x' ? 'y' : 'x';
        mapper = padded ? TRIMMING_MAPPER : DEFAULT_MAPPER;
        schema = CsvSchema.emptySchema().withColumnSeparator(separator);
    }

    /**
     * Returns the cells of one row, valid until the next call. An empty unquoted cell is null.
     *
     * @throws RejectedException if the bytes are not exactly one row
     */
    List<@Nullable String> parseRow(byte[] bytes, int start, int end) {
        while (start < end && (bytes[end - 1] == '\n' || bytes[end - 1] == '\r')) {
            end--;
        }
        JsonParser parser = reusableParser;
        reusableParser = null;
        input.text.setLength(0);
        input.position = 0;
        if (parser == null) {
            input.text.append(sentinel);
            parser = mapper.reader(schema).createParser(input);
        }
        input.text.append(schema.getColumnSeparator());
        input.text
                .append(new String(bytes, start, end - start, UTF_8))
                .append('\n')
                .append(sentinel);
        readCells(parser);
        if (parser.releaseBuffered(nullWriter) != 1 || input.position < input.text.length()) {
            throw TextFieldReader.createMalformedError("the record contains more than one row");
        }
        reusableParser = parser;
        return cells;
    }

    private void readCells(JsonParser parser) {
        cells.clear();
        try {
            parser.nextToken();
            parser.nextToken();
            for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
                if (cells.size() == MAX_CELL_COUNT) {
                    throw new RejectedException(
                            RejectionReason.TOO_LARGE, "the row has more than " + MAX_CELL_COUNT + " cells");
                }
                cells.add(token == JsonToken.VALUE_NULL ? null : parser.getString());
            }
        } catch (JacksonException e) {
            throw TextFieldReader.createMalformedError(
                    "cell " + (cells.size() + 1) + " starts with a quote but does not end with one");
        }
    }

    private static final class RowReader extends Reader {
        private final StringBuilder text = new StringBuilder();
        private int position;

        @Override
        public int read(char[] buffer, int offset, int length) {
            int count = Math.min(length, text.length() - position);
            text.getChars(position, position + count, buffer, offset);
            position += count;
            return count == 0 ? -1 : count;
        }

        @Override
        public void close() {}
    }
}
