package io.eventd.chaos.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Present;
import org.snakeyaml.engine.v2.api.lowlevel.Serialize;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import tools.jackson.databind.json.JsonMapper;

/**
 * Copies a pipeline file for a temporary cluster. The copy reads its input from the earliest offset and omits the real
 * deployment's addresses, credentials, directories and ports, so that no fault can reach that deployment.
 */
final class IsolatedPipelineConfig {
    private final String yaml;
    private final Map<String, Map<String, Object>> settingsBySource;
    private final Map<String, Object> targets;
    private final Map<String, String> flinkOptions;

    private IsolatedPipelineConfig(
            String yaml,
            Map<String, Map<String, Object>> settingsBySource,
            Map<String, Object> targets,
            Map<String, String> flinkOptions) {
        this.targets = targets;
        this.yaml = yaml;
        this.settingsBySource = settingsBySource;
        this.flinkOptions = new TreeMap<>(flinkOptions);
        this.flinkOptions
                .keySet()
                .removeIf(key -> !key.equals("parallelism.default") && !key.startsWith("taskmanager.memory."));
        // One fault needs an interval between checkpoints, which a busy machine would otherwise not leave.
        this.flinkOptions.put("execution.checkpointing.min-pause", "500ms");
    }

    /**
     * @param fileName the path of the original file, against which its schema files are resolved
     * @param schemaDirectory receives copies of the schema files
     */
    static IsolatedPipelineConfig create(
            String yaml, String fileName, String registryUrl, String webhookUrl, Path schemaDirectory) {
        Pipeline pipeline = PipelineFile.parse(yaml, fileName, System.getenv());
        Map<String, Map<String, Object>> settingsBySource = new HashMap<>();
        for (SourceConfig source : pipeline.sources()) {
            Map<String, Object> settings = new HashMap<>(Map.of("start", "earliest"));
            if (source.format() instanceof SourceConfig.Format.Binary binary) {
                switch (binary.schema()) {
                    case SchemaSettings.Registry _ -> settings.put("registry", Map.of("url", registryUrl));
                    case SchemaSettings.Files files ->
                        settings.put(
                                "schema",
                                copySchemaFiles(files, schemaDirectory, source.name())
                                        .toString());
                    case SchemaSettings.None _ -> {}
                }
            }
            settingsBySource.put(source.name(), settings);
        }
        return new IsolatedPipelineConfig(
                yaml, settingsBySource, isolateTargets(pipeline, webhookUrl), pipeline.flink());
    }

    /** Keeps only the name and the metrics of the first webhook. The receiver could not tell two apart. */
    private static Map<String, Object> isolateTargets(Pipeline pipeline, String webhookUrl) {
        Map<String, Object> isolated = new HashMap<>();
        pipeline.targets().stream()
                .filter(target -> target.destination() instanceof TargetConfig.Webhook)
                .findFirst()
                .ifPresent(webhook -> {
                    Map<String, Object> settings = new HashMap<>(Map.of("type", "webhook", "url", webhookUrl));
                    if (!webhook.metrics().isEmpty()) {
                        settings.put("metrics", webhook.metrics());
                    }
                    isolated.put(webhook.name(), settings);
                });
        return isolated;
    }

    /** Returns the copy of the main file. */
    private static Path copySchemaFiles(SchemaSettings.Files files, Path schemaDirectory, String sourceName) {
        Path root = schemaDirectory.toAbsolutePath().normalize();
        files.textByName().forEach((name, text) -> {
            Path copy = root.resolve(sourceName).resolve(name).normalize();
            if (!copy.startsWith(root)) {
                throw new FatalException("The schema of the source " + sourceName + " imports " + name
                        + ", which is outside its directory. Move that file next to the schema.");
            }
            try {
                FileUtils.write(copy.toFile(), text, UTF_8);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        return root.resolve(sourceName).resolve(files.mainName());
    }

    static Pipeline parse(String yaml) {
        return PipelineFile.parse(yaml, "pipeline.yaml", System.getenv());
    }

    IsolatedPipelineConfig withParallelism(int parallelism) {
        IsolatedPipelineConfig copy = new IsolatedPipelineConfig(yaml, settingsBySource, targets, flinkOptions);
        copy.flinkOptions.put("parallelism.default", Integer.toString(parallelism));
        return copy;
    }

    /** Returns a copy in which {@code metric} has one more value, so that its semantics change and its events do not. */
    IsolatedPipelineConfig withRevision(String metric, int revision) {
        MappingNode root = parseMapping(yaml);
        replaceSettings(
                getMapping(getMapping(getMapping(root, "metrics"), metric), "values"),
                Map.of("chaosRevision", "count(*) + " + revision));
        return new IsolatedPipelineConfig(formatYaml(root), settingsBySource, targets, flinkOptions);
    }

    String toYaml(String bootstrap, Map<String, String> kafkaProperties, String redisUri) {
        return toYaml(bootstrap, kafkaProperties, redisUri, Map.of());
    }

    /** @param clusterOptions Flink options that name the temporary cluster's own servers */
    String toYaml(
            String bootstrap,
            Map<String, String> kafkaProperties,
            String redisUri,
            Map<String, String> clusterOptions) {
        Map<String, String> allFlinkOptions = new TreeMap<>(flinkOptions);
        allFlinkOptions.putAll(clusterOptions);
        MappingNode root = parseMapping(yaml);
        for (NodeTuple setting : root.getValue()) {
            if (getSettingName(setting).equals("source")) {
                isolateSource(SourceConfig.DEFAULT_NAME, setting.getValueNode());
            } else if (getSettingName(setting).equals("sources")
                    && setting.getValueNode() instanceof MappingNode sources) {
                sources.getValue().forEach(source -> isolateSource(getSettingName(source), source.getValueNode()));
            }
        }
        replaceSettings(
                root,
                Map.of(
                        "kafka",
                        Map.of("bootstrap", bootstrap, "properties", kafkaProperties),
                        "redis",
                        Map.of("uri", redisUri),
                        "targets",
                        targets,
                        "flink",
                        allFlinkOptions));
        return formatYaml(root);
    }

    private static String formatYaml(MappingNode root) {
        DumpSettings settings =
                DumpSettings.builder().setSchema(new CoreSchema()).build();
        return new Present(settings)
                .emitToString(new Serialize(settings).serializeOne(root).iterator());
    }

    private void isolateSource(String name, Node source) {
        if (source instanceof MappingNode mapping) {
            replaceSettings(mapping, Objects.requireNonNull(settingsBySource.get(name), name));
        }
    }

    private static void replaceSettings(MappingNode mapping, Map<String, ?> settings) {
        mapping.getValue().removeIf(setting -> settings.containsKey(getSettingName(setting)));
        mapping.getValue()
                .addAll(parseMapping(JsonMapper.shared().writeValueAsString(settings))
                        .getValue());
    }

    private static MappingNode getMapping(MappingNode parent, String name) {
        return parent.getValue().stream()
                .filter(setting -> getSettingName(setting).equals(name))
                .map(setting -> (MappingNode) setting.getValueNode())
                .findFirst()
                .orElseThrow();
    }

    private static String getSettingName(NodeTuple setting) {
        return setting.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
    }

    /** Parses to nodes, which preserve the source text of each scalar. */
    private static MappingNode parseMapping(String text) {
        LoadSettings settings =
                LoadSettings.builder().setSchema(new CoreSchema()).build();
        for (Node document : new Compose(settings).composeAllFromString(text)) {
            if (document instanceof MappingNode mapping) {
                return mapping;
            }
        }
        throw new IllegalArgumentException("Expected a YAML mapping at the root of the pipeline file.");
    }
}
