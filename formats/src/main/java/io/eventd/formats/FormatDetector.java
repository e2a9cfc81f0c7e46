package io.eventd.formats;

import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.formats.csv.CsvInputFormat;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.TextFiles;
import java.util.List;
import java.util.regex.Pattern;

/** Detects the format of a file for which there is no pipeline file yet. */
public final class FormatDetector {
    private static final Pattern JSON_START = Pattern.compile("[\\[\\s\\x1E]*+\\{|(?s:.*?)\\n\\{\"");

    private FormatDetector() {}

    /**
     * Returns JSON, CSV, or Avro for a container file. Consumes no input.
     *
     * @throws io.eventd.core.FatalException if the input is in another binary format
     */
    public static SourceConfig.Format detectFormat(LookaheadBuffer input) {
        if (TextFiles.isAvroContainer(input)) {
            return new SourceConfig.Format.Avro(new SchemaSettings.None());
        }
        String prefix = TextFiles.peekTextPrefix(input);
        return prefix.isBlank() || JSON_START.matcher(prefix).lookingAt()
                ? new SourceConfig.Format.Json(List.of())
                : CsvInputFormat.detectSettings(input, true);
    }
}
