package io.eventd.formats.csv;

import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.core.upgrade.SemanticFingerprint;
import io.eventd.formats.json.JsonInputFormat;
import io.eventd.formats.spi.FieldReader;
import io.eventd.formats.spi.FieldScanner;
import io.eventd.formats.spi.FileLayout;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import io.eventd.formats.spi.TextFiles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** {@code format: csv}: each record is one row, whose columns come from its layout header or {@code source.columns}. */
public final class CsvInputFormat implements InputFormat {
    private final SourceConfig.Format.Csv config;

    public CsvInputFormat(SourceConfig.Format.Csv config) {
        this.config = config;
    }

    /** Detects the separator, and numbers the columns unless a header row names them. Consumes no input. */
    public static SourceConfig.Format.Csv detectSettings(LookaheadBuffer input, boolean mayHaveHeader) {
        CsvHeader header = CsvHeader.detectByCellCount(TextFiles.COMMON_SEPARATORS.stream()
                .map(separator -> CsvSample.of(input, separator))
                .toList());
        List<String> columns = mayHaveHeader && header.row() != null
                ? List.of()
                : IntStream.rangeClosed(1, header.sample().findTypicalCellCount())
                        .mapToObj(number -> "column" + number)
                        .toList();
        return new SourceConfig.Format.Csv(columns, header.sample().separator(), null, List.of());
    }

    @Override
    public FieldReader createFieldReader(List<FieldPath> fields) {
        return new CsvFieldReader(config, fields);
    }

    @Override
    public List<String> getHeaderNames() {
        return List.of(RecordHeaders.LAYOUT);
    }

    @Override
    public FieldScanner createFieldScanner() {
        return new CsvFieldScanner(config);
    }

    @Override
    public void checkFile(LookaheadBuffer input) {
        if (JsonInputFormat.startsWithObject(TextFiles.peekTextPrefix(input))) {
            throw new FatalException(
                    input.getFileName() + " is JSON, but source.format is csv. Set source.format to json.");
        }
    }

    @Override
    public RecordReader openFile(LookaheadBuffer input, List<FieldPath> fields) {
        return CsvFileReader.open(input, config, fields);
    }

    @Override
    public FileLayout getExportLayout(byte @Nullable [] layoutHeader) {
        try {
            // Resolving the ambiguous columns keeps rows together whose layouts differ only in those.
            return layoutHeader == null
                    ? FileLayout.HEADERLESS
                    : CsvLayout.parse(layoutHeader).withDecimalSeparator('.');
        } catch (RejectedException e) {
            return FileLayout.HEADERLESS;
        }
    }

    @Override
    public byte[] encodeExportRecord(Event event) {
        return TextFiles.appendLineFeed(Objects.requireNonNull(event.copyValue()));
    }

    @Override
    public Map<String, String> getFingerprint() {
        Map<String, String> settings = new TreeMap<>();
        settings.put("format", "csv");
        if (!config.columns().isEmpty()) {
            settings.put("columns", SemanticFingerprint.quoteAll(config.columns()));
        }
        if (config.separator() != null) {
            settings.put(
                    "separator", SemanticFingerprint.quote(config.separator().toString()));
        }
        if (config.decimal() != null) {
            settings.put("decimal", SemanticFingerprint.quote(config.decimal().toString()));
        }
        if (!config.nulls().isEmpty()) {
            settings.put(
                    "nulls",
                    SemanticFingerprint.quoteAll(
                            config.nulls().stream().sorted().toList()));
        }
        return settings;
    }
}
