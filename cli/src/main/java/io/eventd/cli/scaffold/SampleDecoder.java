package io.eventd.cli.scaffold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.cli.load.DryRunDecoder;
import io.eventd.cli.scaffold.SourceSample.SampledEvent;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.expression.Expression;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import io.eventd.formats.InputFormats;
import io.eventd.formats.csv.CsvLayout;
import io.eventd.formats.spi.WirePrefix;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Decodes whole records into JSON trees, with the decoder that the pipeline will use. */
final class SampleDecoder {
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final SourceConfig.Format format;
    private final Map<List<String>, DryRunDecoder> decodersByColumns = new HashMap<>();

    SampleDecoder(SourceConfig.Format format) {
        this.format = format;
    }

    /** Omits the events that cannot be decoded. */
    List<SampledEvent> decodeRecords(List<ConsumerRecord<byte[], byte[]>> records) {
        List<SampledEvent> events = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            JsonNode key = decodeKey(record);
            decodeValue(record)
                    .forEach(value -> events.add(new SampledEvent(record.partition(), record.timestamp(), key, value)));
        }
        return events;
    }

    private List<JsonNode> decodeValue(ConsumerRecord<byte[], byte[]> record) {
        List<String> columns = listColumns(record);
        DryRunDecoder decoder = decodersByColumns.computeIfAbsent(columns, this::createDecoder);
        List<JsonNode> values = new ArrayList<>();
        decoder.decodeAll(
                record,
                event -> values.add(
                        format instanceof SourceConfig.Format.Csv
                                ? readCells(event, columns)
                                : parseJson(decoder.getDisplayValue(event))),
                (_, _) -> {});
        values.removeIf(value -> !value.isObject());
        return values;
    }

    /** Omits the columns that a field name cannot select unambiguously. */
    private List<String> listColumns(ConsumerRecord<byte[], byte[]> record) {
        if (!(format instanceof SourceConfig.Format.Csv csv)) {
            return List.of();
        }
        byte[] layoutHeader = ConsumerRecordAdapter.findHeader(record, RecordHeaders.LAYOUT);
        List<String> columns = InputFormats.of(format).getExportLayout(layoutHeader) instanceof CsvLayout layout
                ? layout.columns()
                : csv.columns();
        Map<String, Long> countsByName =
                columns.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        return columns.stream()
                .filter(column -> countsByName.getOrDefault(column, 0L) == 1)
                .toList();
    }

    private DryRunDecoder createDecoder(List<String> columns) {
        SourceConfig source = new SourceConfig(
                SourceConfig.DEFAULT_NAME,
                List.of(),
                format,
                new SourceConfig.Start.Earliest(),
                new TimeSettings(null, null, null, ZoneOffset.UTC, 0, 0, 0),
                null,
                List.of(),
                null);
        List<FieldPath> fields = columns.stream()
                .map(column -> Expression.Field.named(column).path())
                .toList();
        return new DryRunDecoder(InputFormats.createDecoder(source, fields, null), new Event(fields.size()));
    }

    private static JsonNode readCells(Event event, List<String> columns) {
        ObjectNode row = MAPPER.createObjectNode();
        for (int index = 0; index < columns.size(); index++) {
            Value cell = event.getField(index);
            row.put(columns.get(index), cell.isNull() ? null : ValueText.of(cell));
        }
        return row;
    }

    private JsonNode decodeKey(ConsumerRecord<byte[], byte[]> record) {
        byte[] key = record.key();
        if (key == null) {
            return MAPPER.missingNode();
        }
        byte[] schemaId = ConsumerRecordAdapter.findHeader(record, RecordHeaders.KEY_SCHEMA_ID);
        if (schemaId != null || WirePrefix.getLength(key, 0, key.length) > 0) {
            ConsumerRecord<byte[], byte[]> keyRecord = new ConsumerRecord<>(record.topic(), 0, 0, null, key);
            if (schemaId != null) {
                keyRecord.headers().add(RecordHeaders.VALUE_SCHEMA_ID, schemaId);
            }
            return decodeValue(keyRecord).stream().findFirst().orElse(MAPPER.missingNode());
        }
        JsonNode json = SourceSample.unwrapPayload(parseJson(key));
        return json.isObject() || json.isString()
                ? json
                : MAPPER.getNodeFactory().stringNode(new String(key, UTF_8));
    }

    private static JsonNode parseJson(byte[] json) {
        try {
            return MAPPER.readTree(json);
        } catch (JacksonException _) {
            return MAPPER.missingNode();
        }
    }
}
