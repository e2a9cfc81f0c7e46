package io.eventd.formats;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.event.FieldPath;
import io.eventd.core.expression.ExpressionEvaluator;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.repair.RepairIndex;
import io.eventd.formats.avro.AvroInputFormat;
import io.eventd.formats.csv.CsvInputFormat;
import io.eventd.formats.json.JsonInputFormat;
import io.eventd.formats.protobuf.ProtobufInputFormat;
import io.eventd.formats.spi.InputFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The registry of input formats. */
public final class InputFormats {
    private InputFormats() {}

    public static InputFormat of(SourceConfig.Format config) {
        return switch (config) {
            case SourceConfig.Format.Json json -> new JsonInputFormat(json);
            case SourceConfig.Format.Csv csv -> new CsvInputFormat(csv);
            case SourceConfig.Format.Avro avro -> new AvroInputFormat(avro);
            case SourceConfig.Format.Protobuf protobuf -> new ProtobufInputFormat(protobuf);
        };
    }

    /** Throws a FatalException if a source's schema file is invalid. The pipeline file's parser only reads its text. */
    public static void validateSchemaFiles(Pipeline pipeline) {
        for (SourceConfig source : pipeline.sources()) {
            if (source.format() instanceof SourceConfig.Format.Binary binary
                    && binary.schema() instanceof SchemaSettings.Files) {
                of(binary).createFieldReader(List.of());
            }
        }
    }

    /** Creates a decoder for the fields that the metrics of {@code source} use. */
    public static EventDecoder createDecoder(CompiledSource source) {
        return createDecoder(source, RepairIndex.EMPTY);
    }

    /** Creates a decoder that reads {@code repairs} in place of their events. */
    public static EventDecoder createDecoder(CompiledSource source, RepairIndex repairs) {
        return blockForSchemas(source.config(), createNonBlockingDecoder(source, repairs));
    }

    /**
     * Creates a decoder for the given fields.
     *
     * @param fields the distinct paths to decode, each into the event field with the same index
     * @param timeField reads the event time from the decoded fields; null to use the Kafka record's timestamp
     */
    public static EventDecoder createDecoder(
            SourceConfig source, List<FieldPath> fields, @Nullable ExpressionEvaluator timeField) {
        return createDecoder(source, fields, timeField, RepairIndex.EMPTY);
    }

    public static EventDecoder createDecoder(
            SourceConfig source, List<FieldPath> fields, @Nullable ExpressionEvaluator timeField, RepairIndex repairs) {
        return blockForSchemas(source, createNonBlockingDecoder(source, fields, Map.of(), timeField, repairs));
    }

    private static EventDecoder blockForSchemas(SourceConfig source, EventDecoder decoder) {
        return source.findRegistry().isPresent() ? new BlockingEventDecoder(decoder) : decoder;
    }

    /** Creates a decoder that throws {@link SchemaPendingException} where the others wait for a schema registry. */
    public static EventDecoder createNonBlockingDecoder(CompiledSource source) {
        return createNonBlockingDecoder(source, RepairIndex.EMPTY);
    }

    public static EventDecoder createNonBlockingDecoder(CompiledSource source, RepairIndex repairs) {
        return createNonBlockingDecoder(
                source.config(), source.fields(), source.findUnnestOnlyFields(), source.timeField(), repairs);
    }

    private static EventDecoder createNonBlockingDecoder(
            SourceConfig source,
            List<FieldPath> fields,
            Map<Integer, List<FieldPath>> unnestOnlyFields,
            @Nullable ExpressionEvaluator timeField,
            RepairIndex repairs) {
        InputFormat format = of(source.format());
        EventDecoder decoder = createFormatDecoder(source, format, fields, unnestOnlyFields, timeField);
        if (repairs.isEmpty()) {
            return decoder;
        }
        InputFormat json = of(new SourceConfig.Format.Json(List.of()));
        return new RepairingEventDecoder(
                repairs,
                decoder,
                createFormatDecoder(source, json, fields, Map.of(), timeField),
                format instanceof JsonInputFormat ? format.createFieldReader(List.of()) : null);
    }

    private static EventDecoder createFormatDecoder(
            SourceConfig source,
            InputFormat format,
            List<FieldPath> fields,
            Map<Integer, List<FieldPath>> unnestOnlyFields,
            @Nullable ExpressionEvaluator timeField) {
        return source.table() == null
                ? new SourceEventDecoder(
                        format, format.createFieldReader(fields, unnestOnlyFields), source.time(), fields, timeField)
                : new TableEventDecoder(source, format, fields, timeField);
    }

    /** See {@link InputFormat#getFingerprint}. */
    public static Map<String, String> getFingerprint(SourceConfig.Format config) {
        return of(config).getFingerprint();
    }
}
