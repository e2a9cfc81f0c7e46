package io.eventd.aggregator.deploy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.Digests;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.upgrade.SemanticFingerprint;
import io.eventd.formats.InputFormats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of a pipeline's job: a pipeline file and a build. Settings are stored as digests, which reveal a change
 * but no secret.
 *
 * @param id names its files in the {@link JobGraphStore}
 * @param pipelineDigest covers the pipeline file except its addresses, which change with embedded services
 * @param pluginsDigest null if the job has no jars from the plugin path
 * @param precedingCheckpoint the number of the latest snapshot before this revision first ran. Any later snapshot
 *     belongs to this revision
 */
record JobRevision(
        @JsonProperty("id") String id,
        @JsonProperty("file") String pipelineDigest,
        @JsonProperty("connections") String connectionsDigest,
        @JsonProperty("flinkOptions") String flinkOptionsDigest,
        @JsonProperty("build") String buildId,

        @JsonProperty("plugins") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        String pluginsDigest,

        @JsonProperty("parallelism") int parallelism,
        @JsonProperty("after") long precedingCheckpoint) {
    static final String PARALLELISM_KEY = "parallelism.default";

    static JobRevision of(Pipeline pipeline, String buildId, int parallelism, long precedingCheckpoint) {
        Map<String, String> options = new TreeMap<>(pipeline.flink());
        options.remove(PARALLELISM_KEY);
        return new JobRevision(
                UUID.randomUUID().toString(),
                digestPipeline(pipeline),
                digestConnections(pipeline),
                Digests.digestValues(Stream.of(options)),
                buildId,
                JobPlugins.digestJars(pipeline),
                parallelism,
                precedingCheckpoint);
    }

    private static String digestConnections(Pipeline pipeline) {
        Stream<String> registryValues = pipeline.sources().stream()
                .flatMap(source -> source.findRegistry().stream())
                .flatMap(RegistrySettings::streamValues);
        return Digests.digestValues(Stream.concat(
                Stream.of(
                        pipeline.kafka().bootstrap(),
                        new TreeMap<>(pipeline.kafka().properties()),
                        pipeline.redis().uri()),
                registryValues));
    }

    static String digestPipeline(Pipeline pipeline) {
        return SemanticFingerprint.digestPipeline(pipeline, InputFormats::getFingerprint);
    }

    JobRevision withPipelineDigest(String digest) {
        return new JobRevision(
                id,
                digest,
                connectionsDigest,
                flinkOptionsDigest,
                buildId,
                pluginsDigest,
                parallelism,
                precedingCheckpoint);
    }

    /** Returns one line of the upgrade plan for each difference other than in the source and the metrics. */
    List<String> describeChangesSince(JobRevision previous) {
        List<String> changes = new ArrayList<>();
        if (parallelism != previous.parallelism) {
            changes.add("parallelism: " + previous.parallelism + " to " + parallelism + "; all state is kept");
        }
        if (!buildId.equals(previous.buildId)) {
            changes.add("build: " + previous.buildId + " to " + buildId + "; all state is kept. The projector, and the"
                    + " libraries of a managed cluster, change when their processes are restarted");
        }
        if (!Objects.equals(pluginsDigest, previous.pluginsDigest)) {
            changes.add("plugins: the job uses the jars that are on the plugin path now");
        }
        if (!connectionsDigest.equals(previous.connectionsDigest)) {
            changes.add("connections: the job uses the new settings; the projector and the dashboard need a restart");
        }
        if (!flinkOptionsDigest.equals(previous.flinkOptionsDigest)) {
            changes.add("flink: the job uses the new options; those of the cluster, such as memory, ports and"
                    + " heartbeats, need a restart of its processes");
        }
        return changes;
    }
}
