package io.eventd.cli.repair;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import io.eventd.formats.InputFormats;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The lines of a file for {@code replay}, and the errors that have been found in them. */
public final class CorrectionFile {
    private static final int MAX_FILE_BYTES = 64 << 20;
    private static final int MAX_REPORTED_ERRORS = 20;

    private final String name;
    private final List<CorrectedLine> lines = new ArrayList<>();
    private final Map<Long, String> errorsByLineNumber = new TreeMap<>();

    /** Accepts what any JSON input file may be: JSON Lines, pretty-printed objects, or an array of them. */
    CorrectionFile(String name, byte[] content) {
        this.name = name;
        RecordReader reader = InputFormats.of(new SourceConfig.Format.Json(List.of()))
                .openFile(new LookaheadBuffer(name, new ByteArrayInputStream(convertToUtf8(content))), List.of());
        for (FileRecord record = reader.readRecord(); record != null; record = reader.readRecord()) {
            try {
                lines.add(CorrectedLine.parse(record.lineNumber(), record.value()));
            } catch (InvalidCorrectionException e) {
                reportError(record.lineNumber(), e);
            }
        }
    }

    /** Reads standard input for {@code -}. */
    public static CorrectionFile read(Path path) throws IOException {
        boolean standardInput = path.toString().equals("-");
        String name = standardInput ? "standard input" : path.toString();
        try (InputStream input = standardInput ? System.in : Files.newInputStream(path)) {
            byte[] content = input.readNBytes(MAX_FILE_BYTES + 1);
            if (content.length > MAX_FILE_BYTES) {
                throw new FatalException(name + " is over " + (MAX_FILE_BYTES >> 20) + " MiB. Replay it in parts.");
            }
            return new CorrectionFile(name, content);
        }
    }

    /** Windows PowerShell redirects output as UTF-16, with a byte order mark. */
    private static byte[] convertToUtf8(byte[] content) {
        boolean isUtf16 = content.length >= 2
                && ((content[0] == (byte) 0xFF && content[1] == (byte) 0xFE)
                        || (content[0] == (byte) 0xFE && content[1] == (byte) 0xFF));
        return isUtf16 ? new String(content, UTF_16).getBytes(UTF_8) : content;
    }

    public List<EventPosition> listPositions() {
        return lines.stream().map(CorrectedLine::position).toList();
    }

    List<CorrectedLine> getLines() {
        return lines;
    }

    void reportError(long lineNumber, InvalidCorrectionException error) {
        errorsByLineNumber.putIfAbsent(lineNumber, error.getMessage());
    }

    /** Throws an exception that lists the first errors, if there is one. */
    void requireNoErrors() {
        if (errorsByLineNumber.isEmpty()) {
            return;
        }
        StringBuilder message = new StringBuilder();
        errorsByLineNumber.entrySet().stream()
                .limit(MAX_REPORTED_ERRORS)
                .forEach(error -> message.append("%s:%d: %s\n"
                        .formatted(name, error.getKey(), DisplayFormats.escapeControlCharacters(error.getValue()))));
        throw new FatalException(message + "Nothing was stored. Correct or remove "
                + DisplayFormats.formatCount(errorsByLineNumber.size(), "line") + ", and run it again.");
    }
}
