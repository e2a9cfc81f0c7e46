package io.eventd.bench.environment;

import io.eventd.bench.workload.BinaryOrders;
import io.eventd.bench.workload.DatasetProfile;
import io.eventd.bench.workload.DerivedStream;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.QueryFiles;
import io.eventd.bench.workload.Workload;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/**
 * The broker address and the directory in which benchmark pipelines run.
 *
 * @param sections YAML to add to every pipeline, by top-level setting
 */
public record BenchmarkTarget(String bootstrap, Path directory, Map<String, String> sections) {
    /** The parallelism that eventd chooses by default on this machine. */
    static final int PARALLELISM = Math.min(Runtime.getRuntime().availableProcessors(), InputDataset.PARTITIONS);

    public BenchmarkTarget(String bootstrap, Path directory) {
        this(bootstrap, directory, Map.of());
    }

    public BenchmarkTarget withSetting(String section, String yaml) {
        Map<String, String> merged = new TreeMap<>(sections);
        merged.merge(section, yaml.indent(2), String::concat);
        return new BenchmarkTarget(bootstrap, directory, merged);
    }

    public TemporaryPipeline createPipeline(Workload workload, InputDataset input) throws IOException {
        if (workload.hasQueryFiles()) {
            return writePipeline(QueryFiles.readPipelineYaml(workload).replaceFirst("(?m)^name: .*\n", ""));
        }
        BenchmarkTarget target = this;
        for (DatasetProfile profile : input.profiles()) {
            target =
                    target.withSetting("sources", profile.sourceName() + ": {" + input.formatSourceYaml(profile) + "}");
        }
        for (DerivedStream stream : workload.streams()) {
            target = target.withSetting("streams", stream.name() + ": " + stream.yaml());
        }
        return target.withSetting("metrics", workload.metricsYaml()).writePipeline("");
    }

    /** {@code source} is a YAML flow mapping without its braces. */
    public TemporaryPipeline createPipeline(String source, String metrics) throws IOException {
        return withSetting("source", "{" + source + "}")
                .withSetting("metrics", metrics)
                .writePipeline("");
    }

    /** Gives the pipeline a unique name and its own directory. {@code otherYaml} has none of this target's sections. */
    private TemporaryPipeline writePipeline(String otherYaml) throws IOException {
        Path pipelineDirectory = Files.createTempDirectory(directory, "pipeline");
        BinaryOrders.copySchemaFiles(pipelineDirectory);
        int restPort = Ports.allocateFreePort();
        // Topics are deleted by name prefix, so the "x" prevents one pipeline name from being a prefix of another.
        StringBuilder yaml = new StringBuilder("name: " + pipelineDirectory.getFileName() + "x\n" + otherYaml);
        withSetting("kafka", "bootstrap: " + bootstrap)
                .withSetting("flink", "parallelism.default: " + PARALLELISM)
                .withSetting("flink", "rest.bind-port: " + restPort)
                .withSetting("flink", "web.checkpoints.history: 1000")
                .sections
                .forEach((section, settings) ->
                        yaml.append(section).append(":\n").append(settings));
        Path file = Files.writeString(pipelineDirectory.resolve("pipeline.yaml"), yaml);
        return new TemporaryPipeline(PipelineFile.read(file, Map.of()), file, pipelineDirectory, restPort);
    }
}
