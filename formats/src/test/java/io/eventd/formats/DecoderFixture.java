package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decodes records and formats the result as text: the fields joined by {@code |}, "blank", or a rejection reason and
 * its detail.
 */
final class DecoderFixture {
    final SourceConfig source;
    final List<FieldPath> fields;
    private final EventDecoder decoder;
    private final Event event;

    /** Each of {@code paths} has the form {@code a/b/0}. */
    DecoderFixture(SourceConfig.Format format, String... paths) {
        source = new SourceConfig(
                SourceConfig.DEFAULT_NAME,
                List.of("t"),
                format,
                new SourceConfig.Start.Earliest(),
                new TimeSettings(null, null, null, ZoneOffset.UTC, 0, 0, 0),
                null,
                List.of(),
                null);
        fields = Arrays.stream(paths).map(DecoderFixture::parsePath).toList();
        decoder = InputFormats.createDecoder(source, fields, null);
        event = new Event(paths.length);
    }

    static DecoderFixture forJson(String... paths) {
        return new DecoderFixture(new SourceConfig.Format.Json(List.of()), paths);
    }

    static DecoderFixture forCsv(List<String> columns, String... paths) {
        return new DecoderFixture(new SourceConfig.Format.Csv(columns, null, null, List.of("NA")), paths);
    }

    String decode(String record) {
        return decode(record.getBytes(UTF_8), null);
    }

    String decode(byte[] record, byte[] layoutHeader) {
        // As in a Kafka batch, the record is a slice of a larger array.
        event.beginRecord(
                record == null
                        ? null
                        : ByteBuffer.allocate(record.length + 6)
                                .put(new byte[] {'{', '"', -1})
                                .put(record)
                                .put(new byte[] {'"', '}', -1})
                                .slice(2, record.length + 1)
                                .position(1));
        event.headers.set(RecordHeaders.LAYOUT, layoutHeader);
        try {
            return decoder.decode(event)
                    ? IntStream.range(0, fields.size())
                            .mapToObj(event::getField)
                            .map(DecoderFixture::formatValue)
                            .collect(Collectors.joining("|"))
                    : "blank";
        } catch (RejectedException e) {
            return e.reason().label() + ": " + e.detail();
        }
    }

    private static String formatValue(Value value) {
        return value.kind() == Value.Kind.TEXT ? "<" + value.text() + ">" : ValueText.of(value);
    }

    private static FieldPath parsePath(String text) {
        return new FieldPath(Arrays.stream(text.split("/"))
                .<FieldPath.Segment>map(segment -> segment.matches("\\d+")
                        ? new FieldPath.Index(Integer.parseInt(segment))
                        : new FieldPath.Name(segment))
                .toList());
    }
}
