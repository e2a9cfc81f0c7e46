package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.Limits;
import io.eventd.core.NameSuggester;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.core.metric.CompiledSource;
import io.eventd.formats.spi.FieldInventory;
import io.eventd.formats.spi.FieldScanner;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.table.DebeziumEnvelopeReader;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the pipeline's fields that occur in no record, since a misspelled field reads as null. Not thread-safe. */
public final class MissingFieldDetector {
    private static final String FIRST_ELEMENT = "[0].";
    private static final int MAX_SAMPLE_BYTES = 256 << 10;

    /**
     * A field that occurs in no record.
     *
     * @param suggestion a similar name that does occur
     * @param occursAsValue whether {@code field} occurs as a value, so that a string literal may have been intended
     * @param missingFromSchema whether a schema was searched instead of records
     */
    public record MissingField(
            String field, Optional<String> suggestion, boolean occursAsValue, boolean missingFromSchema) {
        /** Returns a sentence for users, without an initial capital or a final period. */
        public String formatMessage() {
            String literalHint = occursAsValue ? "; if you meant text, write '" + field + "'" : "";
            return (missingFromSchema ? "the schema has no field " : "no event has the field ")
                    + field
                    + suggestion.map(this::formatSuggestion).orElse(literalHint);
        }

        private String formatSuggestion(String name) {
            int arrayNameLength = name.lastIndexOf(FIRST_ELEMENT);
            if (arrayNameLength <= 0 || field.contains(FIRST_ELEMENT)) {
                return "; did you mean " + name + "?";
            }
            return ", but the elements of the array %1$s have %2$s; add a stream with unnest: {item: %1$s}, and read item.%2$s from it"
                    .formatted(
                            name.substring(0, arrayNameLength),
                            name.substring(arrayNameLength + FIRST_ELEMENT.length()));
        }
    }

    private final SourceConfig source;
    private final InputFormat format;
    private final FieldScanner scanner;
    private final FieldInventory inventory;

    /** The first records, one per line. */
    private final ByteWriter sample = new ByteWriter();

    private boolean hasValidRecord;

    private MissingFieldDetector(SourceConfig source, List<FieldPath> fields) {
        this.source = source;
        this.format = InputFormats.of(source.format());
        this.scanner = format.createFieldScanner();
        this.inventory = new FieldInventory(
                source.isDebezium() ? DebeziumEnvelopeReader.ROW_PATHS : List.of(new FieldPath(List.of())),
                fields.stream()
                        .filter(field -> !HeaderFields.isHeaderField(field))
                        .toList());
    }

    public static MissingFieldDetector of(CompiledSource source) {
        return of(source.config(), source.listReferencedPaths());
    }

    public static MissingFieldDetector of(SourceConfig source, List<FieldPath> fields) {
        return new MissingFieldDetector(source, fields);
    }

    /** Scans a record, unless all fields have already occurred. A malformed record causes no error. */
    public void addRecord(byte @Nullable [] value, byte @Nullable [] layoutHeader) {
        if ((hasValidRecord && !inventory.hasMissingFields())
                || value == null
                || value.length > Limits.MAX_EVENT_BYTES) {
            return;
        }
        if (sample.size() + value.length < MAX_SAMPLE_BYTES) {
            sample.write(value);
            sample.write('\n');
        }
        hasValidRecord |= scanner.scanRecord(value, layoutHeader, inventory);
    }

    /** Returns an empty list until at least one valid record has been added. */
    public List<MissingField> findMissingFields() {
        return hasValidRecord ? listMissingFields(false) : List.of();
    }

    /** Returns an empty list if the source declares no schema. See {@link InputFormat#addSchemaFields}. */
    public List<MissingField> findFieldsMissingFromSchema() {
        return format.addSchemaFields(source.topics(), inventory) ? listMissingFields(true) : List.of();
    }

    /** Returns a sentence like that of a missing field if the source reads Debezium's envelopes as plain events. */
    public Optional<String> findChangelogHint() {
        boolean hasEnvelope = Stream.of("", "payload.")
                .anyMatch(prefix -> Stream.of("before", "after", "op")
                        .allMatch(name -> inventory.getNames().contains(prefix + name)));
        return hasEnvelope && !source.isDebezium()
                ? Optional.of(
                        "the records are Debezium's envelopes, so each change counts as an event; to aggregate the"
                                + " current rows, set changelog: debezium and key in " + source.settingPath())
                : Optional.empty();
    }

    private List<MissingField> listMissingFields(boolean missingFromSchema) {
        return inventory.getMissingFields().stream()
                .map(FieldPath::toString)
                .map(field -> new MissingField(field, suggestName(field), occursAsValue(field), missingFromSchema))
                .toList();
    }

    private Optional<String> suggestName(String field) {
        Set<String> names = inventory.getNames();
        if (names.contains(field)) {
            // The nested path a.b and the single name "a.b" have the same text.
            FieldPath singleName = new FieldPath(List.of(new FieldPath.Name(field)));
            return Optional.of(
                    inventory.getMissingFields().contains(singleName) ? field + " without quotes" : '"' + field + '"');
        }
        return names.stream()
                .filter(name -> name.replace(FIRST_ELEMENT, ".").equals(field))
                .findFirst()
                .or(() -> NameSuggester.findClosestName(field, names))
                .or(() -> names.stream()
                        .filter(name -> name.endsWith("." + field))
                        .findFirst());
    }

    private boolean occursAsValue(String field) {
        return Pattern.compile("(?m)(?:^|[\",;|\\t])" + Pattern.quote(field) + "(?:$|[,;|\\t]|\"(?!\\s*:))")
                .matcher(new String(sample.toByteArray(), UTF_8))
                .find();
    }
}
