package io.eventd.core.config;

import java.io.Serializable;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The configuration of a source: its topics, and how their records are decoded, timed and deduplicated.
 *
 * @param name no state depends on it; across upgrades, a source is identified by its topics
 * @param fields the computed fields, in file order
 * @param table null unless the source has a {@code key}
 */
public record SourceConfig(
        String name,
        List<String> topics,
        Format format,
        Start start,
        TimeSettings time,
        @Nullable Dedupe dedupe,
        List<NamedExpression> fields,
        @Nullable Table table)
        implements Serializable {

    /** The name of the source that {@code source:} declares. */
    public static final String DEFAULT_NAME = "source";

    public SourceConfig withTopics(List<String> newTopics) {
        return new SourceConfig(name, newTopics, format, start, time, dedupe, fields, table);
    }

    public SourceConfig withStart(Start newStart) {
        return new SourceConfig(name, topics, format, newStart, time, dedupe, fields, table);
    }

    public boolean isDebezium() {
        return table != null && table.debezium();
    }

    /** Returns true if the records may have a schema, which can declare a field as a date or a timestamp. */
    public boolean mayHaveSchema() {
        return format instanceof Format.Binary || isDebezium();
    }

    public boolean readsAnyOf(List<String> otherTopics) {
        return !Collections.disjoint(topics, otherTopics);
    }

    /** Finds this source among those of another version of the pipeline. */
    public Optional<SourceConfig> findSameSource(List<SourceConfig> candidates) {
        return candidates.stream()
                .filter(candidate -> candidate.readsAnyOf(topics))
                .findFirst();
    }

    /** Where the pipeline file declares this source, for messages. */
    public String settingPath() {
        return name.equals(DEFAULT_NAME) ? "source" : "sources." + name;
    }

    /** Returns the text of each schema file by its name, or an empty map. */
    public Map<String, String> getSchemaTexts() {
        return format instanceof Format.Binary binary && binary.schema() instanceof SchemaSettings.Files files
                ? files.textByName()
                : Map.of();
    }

    public Optional<RegistrySettings> findRegistry() {
        return format instanceof Format.Binary binary && binary.schema() instanceof SchemaSettings.Registry registry
                ? Optional.of(registry.settings())
                : Optional.empty();
    }

    /** Returns this source unchanged if it uses no registry. */
    public SourceConfig withRegistry(RegistrySettings settings) {
        if (!(format instanceof Format.Binary binary) || findRegistry().isEmpty()) {
            return this;
        }
        SchemaSettings schema = new SchemaSettings.Registry(settings);
        Format newFormat = switch (binary) {
            case Format.Avro avro -> new Format.Avro(schema);
            case Format.Protobuf protobuf -> new Format.Protobuf(schema);
        };
        return new SourceConfig(name, topics, newFormat, start, time, dedupe, fields, table);
    }

    public sealed interface Format extends Serializable {
        /** The strings in {@code nulls} are decoded as null. */
        record Json(List<String> nulls) implements Format {}

        /**
         * If {@code columns} is empty, a file's header names them. A null {@code separator} or {@code decimal} is
         * detected from the file.
         */
        record Csv(
                List<String> columns,
                @Nullable Character separator,
                @Nullable Character decimal,
                List<String> nulls) implements Format {}

        /** A format whose records cannot be decoded without a schema. */
        sealed interface Binary extends Format {
            SchemaSettings schema();
        }

        record Avro(SchemaSettings schema) implements Binary {}

        record Protobuf(SchemaSettings schema) implements Binary {}
    }

    /** Where to begin reading when there is no saved state. */
    public sealed interface Start extends Serializable {
        record Earliest() implements Start {}

        record Latest() implements Start {}

        record At(Instant instant) implements Start {}
    }

    public record Dedupe(List<String> fields, long withinMillis) implements Serializable {}

    /**
     * Each record of a table replaces or deletes the row with its key.
     *
     * @param key the names of the key's fields, which may be computed
     * @param debezium whether each record is a Debezium envelope
     */
    public record Table(List<String> key, boolean debezium) implements Serializable {}
}
