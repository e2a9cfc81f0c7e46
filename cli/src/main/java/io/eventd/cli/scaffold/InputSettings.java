package io.eventd.cli.scaffold;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.formats.InputFormats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings that cannot be derived from the events. A value that may be a secret is written as a reference to an
 * environment variable.
 *
 * @param bootstrap empty for a file
 */
public record InputSettings(
        String bootstrap,
        Map<String, String> kafkaProperties,
        @Nullable String registryUrl,
        @Nullable Path schemaFile,
        @Nullable String messageType,
        Map<String, String> environment) {
    private static final Pattern PUBLIC_PROPERTY = Pattern.compile(
            "security\\.protocol|sasl\\.mechanism|client\\.id|ssl\\.endpoint\\.identification\\.algorithm"
                    + "|ssl\\.(key|trust)store\\.(location|type)|sasl\\.[a-z.]+\\.class");

    List<String> formatKafkaLines() {
        if (bootstrap.isEmpty()) {
            return List.of();
        }
        List<String> lines = new ArrayList<>(List.of("kafka:", "  bootstrap: " + YamlText.formatScalar(bootstrap)));
        if (!kafkaProperties.isEmpty()) {
            lines.add("  properties:");
        }
        new TreeMap<>(kafkaProperties)
                .forEach((name, value) -> lines.add("    " + YamlText.formatScalar(name) + ": "
                        + (PUBLIC_PROPERTY.matcher(name).matches()
                                ? YamlText.formatScalar(value)
                                : "${" + formatVariableName(name) + "}")));
        return lines;
    }

    /** Returns the environment variables that stand for Kafka properties in the file. */
    public SortedMap<String, String> getKafkaVariables() {
        SortedMap<String, String> variables = new TreeMap<>();
        kafkaProperties.forEach((name, value) -> {
            if (!PUBLIC_PROPERTY.matcher(name).matches()) {
                variables.put(formatVariableName(name), value);
            }
        });
        return variables;
    }

    private static String formatVariableName(String property) {
        return "KAFKA_" + property.toUpperCase(Locale.ROOT).replaceAll("\\W", "_");
    }

    /** Returns the source settings that say where the schema of a binary format is. */
    List<String> formatSchemaLines() {
        List<String> lines = new ArrayList<>();
        if (registryUrl != null) {
            lines.addAll(List.of("registry:", "  url: " + YamlText.formatScalar(registryUrl)));
            for (String setting : List.of("username", "password", "token")) {
                String variable = "REGISTRY_" + setting.toUpperCase(Locale.ROOT);
                if (!environment.getOrDefault(variable, "").isEmpty()) {
                    lines.add("  " + setting + ": ${" + variable + "}");
                }
            }
        }
        if (schemaFile != null) {
            lines.add("schema: " + YamlText.formatScalar(schemaFile.toString()) + "  # relative to this file");
        }
        if (messageType != null) {
            lines.add("message: " + YamlText.formatScalar(messageType));
        }
        return lines;
    }

    /** Returns the formats that the registry or the schema file may describe. */
    List<SourceConfig.Format> listBinaryFormats() {
        List<String> names = schemaFile != null
                ? List.of(schemaFile.toString().endsWith(".proto") ? "protobuf" : "avro")
                : registryUrl != null ? List.of("avro", "protobuf") : List.of();
        return names.stream()
                .map(name -> parseMinimalPipeline(
                        Stream.concat(Stream.of("topics: [events]", "format: " + name), formatSchemaLines().stream())
                                .toList()))
                .map(pipeline -> pipeline.sources().getFirst().format())
                .toList();
    }

    /** Returns a pipeline with the validated Kafka settings and {@code topics}. */
    Pipeline createConnection(List<String> topics) {
        return parseMinimalPipeline(List.of("topics: " + YamlText.formatList(topics)));
    }

    private Pipeline parseMinimalPipeline(List<String> sourceLines) {
        List<String> lines = new ArrayList<>(formatKafkaLines());
        lines.addAll(List.of("name: init", "metrics: {events: {values: {events: count(*)}}}", "source:"));
        lines.addAll(YamlText.indentLines(sourceLines));
        Map<String, String> variables = new HashMap<>(environment);
        variables.putAll(getKafkaVariables());
        Pipeline pipeline = PipelineFile.parse(String.join("\n", lines), "the options of init", variables);
        InputFormats.validateSchemaFiles(pipeline);
        return pipeline;
    }

    /** Omits the settings, which may contain secrets. */
    @Override
    public String toString() {
        return "input settings";
    }
}
