package io.eventd.formats.csv;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.formats.spi.TextFieldReader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads fields from a CSV row, using the record's layout header or, without one, {@code source.columns}. */
final class CsvFieldReader extends TextFieldReader {
    /** Rows from several files may be interleaved in one topic. */
    private static final int MAX_CACHED_LAYOUTS = 32;

    private final SourceConfig.Format.Csv format;
    private final List<FieldPath> fields;
    private final Map<ByteBuffer, CsvRowDecoder> decodersByLayout = new HashMap<>();
    private byte @Nullable [] lastLayoutHeader;
    private @Nullable CsvRowDecoder lastDecoder;

    CsvFieldReader(SourceConfig.Format.Csv format, List<FieldPath> fields) {
        this.format = format;
        this.fields = fields;
    }

    static CsvLayout resolveLayout(SourceConfig.Format.Csv format, byte @Nullable [] layoutHeader) {
        if (layoutHeader != null) {
            CsvLayout layout = CsvLayout.parse(layoutHeader);
            return format.decimal() == null ? layout : layout.withDecimalSeparator(format.decimal());
        }
        if (format.columns().isEmpty()) {
            throw createMalformedError(
                    "the record has no " + RecordHeaders.LAYOUT + " header with its column names; set source.columns");
        }
        return CsvLayout.of(
                format.columns(),
                Objects.requireNonNullElse(format.separator(), ','),
                false,
                Objects.requireNonNullElse(format.decimal(), '.'));
    }

    @Override
    protected boolean readFields(Event event, byte[] bytes, int start, int end) {
        byte[] layoutHeader = event.headers.get(RecordHeaders.LAYOUT);
        if (lastDecoder == null || !Arrays.equals(lastLayoutHeader, layoutHeader)) {
            lastDecoder = getRowDecoder(layoutHeader);
            lastLayoutHeader = layoutHeader;
        }
        return lastDecoder.readFields(event, bytes, start, end);
    }

    private CsvRowDecoder getRowDecoder(byte @Nullable [] layoutHeader) {
        if (decodersByLayout.size() > MAX_CACHED_LAYOUTS) {
            decodersByLayout.clear();
        }
        return decodersByLayout.computeIfAbsent(
                layoutHeader == null ? null : ByteBuffer.wrap(layoutHeader),
                key -> new CsvRowDecoder(resolveLayout(format, layoutHeader), format.nulls(), fields));
    }
}
