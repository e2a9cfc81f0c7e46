package io.eventd.aggregator.deploy;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.config.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * The cluster that a job is configured for. A managed cluster saves this as {@code jobs/host.json}, where the commands
 * of any build find it.
 *
 * @param address the URL of its REST API
 * @param buildId the build on its classpath; null for an external cluster, which has only Flink
 * @param defaults Flink options that the pipeline file overrides
 * @param overrides Flink options that override the pipeline file
 */
public record ClusterDescriptor(
        @JsonProperty("address") String address,
        @JsonProperty("build") @Nullable String buildId,
        @JsonProperty("defaults") Map<String, String> defaults,
        @JsonProperty("overrides") Map<String, String> overrides) {

    public static Optional<ClusterDescriptor> find(StateDirectory stateDirectory) {
        return Optional.of(resolveFile(stateDirectory))
                .filter(StoragePath::exists)
                .map(file -> JsonMapper.shared().readValue(file.readBytes(), ClusterDescriptor.class));
    }

    public void save(StateDirectory stateDirectory) {
        resolveFile(stateDirectory).writeBytes(JsonMapper.shared().writeValueAsBytes(this));
    }

    private static StoragePath resolveFile(StateDirectory stateDirectory) {
        return stateDirectory.jobsDirectory().resolve("host.json");
    }

    /** Returns empty unless this is a managed cluster with high availability. */
    public Optional<ZooKeeperRecovery> findRecovery() {
        return ZooKeeperRecovery.find(overrides);
    }

    boolean hasOnlyFlink() {
        return buildId == null;
    }

    Configuration createJobConfiguration(Pipeline pipeline) {
        Configuration configuration = new Configuration();
        List.of(defaults, pipeline.flink(), overrides).forEach(layer -> layer.forEach(configuration::setString));
        return FlinkConfigurations.forJob(configuration);
    }

    /** Omits the options, which may contain secrets. */
    @Override
    public String toString() {
        return address;
    }
}
