package io.eventd.core.pipelinefile;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Parses a pipeline file, in YAML or JSON. Both methods throw a {@link PipelineFileException} that lists all errors.
 * Paths in the file are relative to its directory.
 */
public final class PipelineFile {
    static final List<String> SETTINGS =
            List.of("name", "kafka", "redis", "flink", "models", "source", "sources", "streams", "metrics", "targets");

    static final String NAME_PATTERN = "[A-Za-z0-9][\\w.-]{0,199}";
    private static final int MAX_FILE_BYTES = 1 << 20;

    private PipelineFile() {}

    public static Pipeline read(Path file, Map<String, String> environment) {
        String error;
        try {
            if (Files.size(file) <= MAX_FILE_BYTES) {
                return parse(Files.readString(file), file.toString(), environment);
            }
            error = "is over 1 MiB, which is too large for a pipeline file; is it a file of events?";
        } catch (NoSuchFileException e) {
            error = "no such file";
        } catch (CharacterCodingException e) {
            error = "is not UTF-8 text; save it as UTF-8";
        } catch (IOException e) {
            error = Files.isDirectory(file)
                    ? "is a directory; name the pipeline file"
                    : "cannot be read; check its permissions";
        }
        throw new PipelineFileException(List.of(file + ": " + error));
    }

    public static Pipeline parse(String yaml, String fileName, Map<String, String> environment) {
        ConfigParseContext context = new ConfigParseContext(yaml, fileName, environment);
        ConfigNode root = YamlDocument.parse(yaml, context).rejectUnknownKeys(SETTINGS);
        String name = root.get("name")
                .requireValue("name: shop")
                .parseWith(PipelineFile::parseName)
                .orElse("");
        if (root.get("models").isPresent()) {
            context.setModelDigests(ModelConfigParser.openModels(root.get("models")));
        }
        InputGraphParser inputs = new InputGraphParser(root);
        List<Metric> metrics = root
                .get("metrics")
                .requireValue("metrics: {events: {values: {count: count(*)}}}")
                .getEntries()
                .entrySet()
                .stream()
                .map(metric -> MetricConfigParser.parse(metric.getKey(), metric.getValue(), inputs))
                .toList();
        if (!metrics.isEmpty()) {
            inputs.rejectUnreadInputs();
        }
        Pipeline pipeline = new Pipeline(
                name,
                ConnectionConfigParser.parseKafka(root.get("kafka")),
                ConnectionConfigParser.parseRedis(root.get("redis")),
                ConnectionConfigParser.parseFlinkOptions(root.get("flink")),
                inputs.getSources(),
                inputs.getStreams(),
                metrics,
                TargetConfigParser.parse(root.get("targets"), name, metrics));
        pipeline.sources().forEach(source -> rejectOutputTopics(pipeline, source, inputs.getNode(source.name())));
        if (computeSchemaBytes(pipeline) > SchemaFileReader.MAX_SCHEMA_BYTES) {
            root.get("sources").reportError("the schema files of all sources are over 1 MiB together; use a registry");
        }
        if (context.hasErrors()) {
            throw context.toException();
        }
        return pipeline;
    }

    private static void rejectOutputTopics(Pipeline pipeline, SourceConfig source, ConfigNode node) {
        for (String outputTopic : pipeline.ownTopics()) {
            if (source.topics().contains(outputTopic)) {
                node.get("topics")
                        .reportError("the pipeline writes to its topic *"
                                + outputTopic.substring(pipeline.name().length())
                                + ", so it cannot read it; change the pipeline's name");
            }
        }
    }

    private static long computeSchemaBytes(Pipeline pipeline) {
        return pipeline.sources().stream()
                .flatMap(source -> source.getSchemaTexts().values().stream())
                .mapToLong(text -> text.getBytes(UTF_8).length)
                .sum();
    }

    /** The name prefixes topic names and Redis keys. With a colon, the keys of two pipelines could collide. */
    private static String parseName(String text) {
        if (!text.matches(NAME_PATTERN)) {
            throw new IllegalArgumentException(
                    "expected at most 200 ASCII letters, digits, -, _ and ., starting with a letter or a digit");
        }
        return text;
    }
}
