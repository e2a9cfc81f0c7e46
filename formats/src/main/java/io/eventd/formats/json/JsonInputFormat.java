package io.eventd.formats.json;

import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.upgrade.SemanticFingerprint;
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
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code format: json}: each record is a JSON object, or a batch of them. */
public final class JsonInputFormat implements InputFormat {
    private static final Pattern FIRST_OBJECT = Pattern.compile("[\\[\\s]*+\\{\\s*+\"");
    private static final Pattern JSON_LINE = Pattern.compile("^[ \\t\\x1E]*+[\\[{][^\\x00]", Pattern.MULTILINE);

    private final SourceConfig.Format.Json config;

    public JsonInputFormat(SourceConfig.Format.Json config) {
        this.config = config;
    }

    /** Returns true if a file that starts with {@code prefix} can only be JSON. */
    public static boolean startsWithObject(String prefix) {
        return FIRST_OBJECT.matcher(prefix).lookingAt();
    }

    @Override
    public FieldReader createFieldReader(List<FieldPath> fields) {
        return createFieldReader(fields, Map.of());
    }

    @Override
    public FieldReader createFieldReader(List<FieldPath> fields, Map<Integer, List<FieldPath>> unnestOnlyFields) {
        return new JsonRecordReader(new JsonFieldReader(fields, unnestOnlyFields, config.nulls()));
    }

    @Override
    public FieldReader createEnvelopeReader(List<FieldPath> fields) {
        return new JsonRecordReader(new ConnectJsonReader(fields, config.nulls()));
    }

    @Override
    public List<String> getHeaderNames() {
        return List.of();
    }

    @Override
    public FieldScanner createFieldScanner() {
        return new JsonFieldScanner();
    }

    @Override
    public void checkFile(LookaheadBuffer input) {
        // The common case must not block until a pipe has delivered the whole prefix.
        if (input.peek(0) == '{' && input.peek(1) != 0) {
            return;
        }
        String prefix = TextFiles.peekTextPrefix(input);
        if (!JSON_LINE.matcher(prefix).find()
                && TextFiles.COMMON_SEPARATORS.stream().anyMatch(separator -> prefix.indexOf(separator) >= 0)) {
            throw new FatalException(input.getFileName()
                    + " is not JSON, but source.format is json. If it is CSV or TSV, set source.format to csv.");
        }
    }

    @Override
    public RecordReader openFile(LookaheadBuffer input, List<FieldPath> fields) {
        return new JsonFileReader(input);
    }

    @Override
    public FileLayout getExportLayout(byte @Nullable [] layoutHeader) {
        return FileLayout.HEADERLESS;
    }

    @Override
    public byte[] encodeExportRecord(Event event) {
        byte[] value = Objects.requireNonNull(event.copyValue());
        byte[] line = TextFiles.appendLineFeed(value);
        for (int index = 0; index < value.length; index++) {
            // In valid JSON a line break is only whitespace, so a space is equivalent.
            if (line[index] == '\n' || line[index] == '\r') {
                line[index] = ' ';
            }
        }
        return line;
    }

    @Override
    public Map<String, String> getFingerprint() {
        return config.nulls().isEmpty()
                ? Map.of("format", "json")
                : Map.of(
                        "format",
                        "json",
                        "nulls",
                        SemanticFingerprint.quoteAll(
                                config.nulls().stream().sorted().toList()));
    }
}
