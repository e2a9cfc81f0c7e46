package io.eventd.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.spi.FileLayout;
import io.eventd.formats.spi.TextFieldReader;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * The columns and dialect of one CSV file. Each row carries it in the record header {@link RecordHeaders#LAYOUT}, so its
 * JSON form is a stored format.
 *
 * @param padded whether spaces around an unquoted cell are trimmed
 * @param decimalCommaColumns the indexes of the columns in which {@code 10,5} and {@code 1.200,5} are numbers
 * @param ambiguousColumns the indexes of the columns in which {@code 1.200} may mean either 1.2 or 1200
 */
public record CsvLayout(
        @JsonProperty("columns") List<String> columns,
        @JsonProperty("separator") char separator,
        @JsonProperty("padded") boolean padded,
        @JsonProperty("decimalCommas") List<Integer> decimalCommaColumns,

        @JsonProperty("inDoubt") @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<Integer> ambiguousColumns)
        implements FileLayout {
    static final int MAX_SERIALIZED_BYTES = 256 << 10;

    /**
     * A number in one of {@code decimalCommaColumns}. Four groups without a comma are excluded, since they may be an IP
     * address.
     */
    static final Pattern DECIMAL_COMMA_NUMBER =
            Pattern.compile("[-+]?(\\d+(,\\d+)?|[1-9]\\d{0,2}((\\.\\d{3}){1,2}|(\\.\\d{3}){1,32},\\d+))");

    private static final int VERSION = 1;

    private record VersionedLayout(
            @JsonProperty("version") int version,
            @JsonProperty("layout") CsvLayout layout) {}

    public CsvLayout {
        columns = List.copyOf(columns);
        decimalCommaColumns = List.copyOf(decimalCommaColumns);
        ambiguousColumns = List.copyOf(ambiguousColumns);
    }

    /** Creates a layout whose columns are all ambiguous if {@code decimalSeparator} is null. */
    public static CsvLayout of(
            List<String> columns, char separator, boolean padded, @Nullable Character decimalSeparator) {
        List<Integer> allColumns = IntStream.range(0, columns.size()).boxed().toList();
        CsvLayout unresolved = new CsvLayout(columns, separator, padded, List.of(), allColumns);
        return decimalSeparator == null ? unresolved : unresolved.withDecimalSeparator(decimalSeparator);
    }

    /** Applies {@code decimalSeparator} to the ambiguous columns. */
    public CsvLayout withDecimalSeparator(char decimalSeparator) {
        return ambiguousColumns.isEmpty()
                ? this
                : withDecimalColumns(decimalSeparator == ',' ? ambiguousColumns : List.of(), List.of());
    }

    CsvLayout withDecimalColumns(List<Integer> newDecimalCommaColumns, List<Integer> newAmbiguousColumns) {
        return new CsvLayout(columns, separator, padded, newDecimalCommaColumns, newAmbiguousColumns);
    }

    /** Returns the number of cells that a row must have. Trailing columns with an empty name are optional. */
    int countRequiredCells() {
        int cellCount = columns.size();
        while (cellCount > 0 && columns.get(cellCount - 1).isEmpty()) {
            cellCount--;
        }
        return cellCount;
    }

    @Override
    public byte[] encodeFileHeader() {
        return columns.stream()
                .map(name -> '"' + name.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining(String.valueOf(separator), "", "\n"))
                .getBytes(UTF_8);
    }

    public byte[] toBytes() {
        return JsonMapper.shared().writeValueAsBytes(new VersionedLayout(VERSION, this));
    }

    /** @throws RejectedException if {@code bytes} is not a serialized layout of a supported version */
    static CsvLayout parse(byte[] bytes) {
        RejectedException rejection = TextFieldReader.createMalformedError(
                "the record's " + RecordHeaders.LAYOUT + " header is malformed or has an unsupported version");
        VersionedLayout stored;
        try {
            stored = bytes.length > MAX_SERIALIZED_BYTES
                    ? null
                    : JsonMapper.shared().readValue(bytes, VersionedLayout.class);
        } catch (JacksonException e) {
            throw rejection;
        }
        if (stored == null
                || stored.version() != VERSION
                || stored.layout() == null
                || "\"\r\n".indexOf(stored.layout().separator()) >= 0) {
            throw rejection;
        }
        return stored.layout();
    }

    /** Returns the form in which names are compared when no column matches exactly. */
    static String normalizeName(String name) {
        return name.strip().toLowerCase(Locale.ROOT);
    }

    /**
     * Returns the indexes of the columns named exactly {@code field} or, if there are none, of those that match
     * ignoring case.
     */
    List<Integer> findColumnIndexes(String field) {
        List<Integer> exactMatches = filterColumnIndexes(field::equals);
        return exactMatches.isEmpty()
                ? filterColumnIndexes(column -> normalizeName(column).equals(normalizeName(field)))
                : exactMatches;
    }

    private List<Integer> filterColumnIndexes(Predicate<String> predicate) {
        return IntStream.range(0, columns.size())
                .filter(index -> predicate.test(columns.get(index)))
                .boxed()
                .toList();
    }
}
