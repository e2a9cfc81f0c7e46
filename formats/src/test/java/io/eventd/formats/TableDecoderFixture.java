package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.TableChange;
import io.eventd.core.expression.Expression.Field;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.ValueText;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Decodes a table's records, and formats each change as text. */
final class TableDecoderFixture {
    final Event event;
    private final SourceConfig source;
    private final List<FieldPath> fields;
    private final EventDecoder decoder;

    /** @param settings those of the source, in YAML's flow style */
    TableDecoderFixture(String settings, String... paths) {
        String yaml = "{name: p, source: {topics: [t], " + settings + "}, metrics: {m: {values: {n: count(*)}}}}";
        source = PipelineFile.parse(yaml, "test.yaml", Map.of()).sources().getFirst();
        fields = Stream.of(paths).map(Field::parse).map(Field::path).toList();
        decoder = InputFormats.createDecoder(source, fields, null);
        event = new Event(fields.size());
    }

    MissingFieldDetector createDetector() {
        return MissingFieldDetector.of(source, fields);
    }

    /** Single quotes stand for double quotes. */
    String decode(String key, String value) {
        return decodeBytes(toBytes(key), toBytes(value));
    }

    String decodeBytes(byte[] key, byte[] value) {
        event.key = key;
        event.setValue(value);
        TableChange change = event.getTableChange();
        try {
            if (!decoder.decode(event)) {
                return "skipped";
            }
        } catch (RejectedException e) {
            return (change.hasKey ? formatChange(change) + ", " : "")
                    + e.reason().label() + ": " + e.detail();
        }
        return (change.hasPreviousKey ? "delete " + toText(change.previousKey) + ", " : "") + formatChange(change);
    }

    private String formatChange(TableChange change) {
        return switch (event.weight) {
            case 0 -> "truncate";
            case -1 -> (change.isConditionalDeletion ? "conditionally delete " : "delete ") + toText(change.key);
            default ->
                IntStream.range(0, fields.size())
                        .mapToObj(event::getField)
                        .map(ValueText::of)
                        .collect(joining("|", "upsert " + toText(change.key) + ": ", ""));
        };
    }

    private static byte[] toBytes(String text) {
        return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
    }

    private static String toText(ByteWriter bytes) {
        return new String(bytes.toByteArray(), UTF_8);
    }
}
