package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.ZooKeeperRecovery;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What the JobManagers and TaskManagers of a managed cluster derive from the pipeline file and their arguments. */
record ClusterSettings(StateDirectory stateDirectory, Map<String, String> flinkOptions) {
    /** @param overrides Flink options that override the pipeline file */
    static ClusterSettings resolve(Pipeline pipeline, Path dataDirectory, Map<String, String> overrides) {
        Map<String, String> options = new HashMap<>(pipeline.flink());
        options.putAll(overrides);
        StateDirectory stateDirectory = StateDirectory.open(pipeline.name(), options, dataDirectory);
        if (ZooKeeperRecovery.find(options).isPresent()) {
            ZooKeeperRecovery.createDefaults(pipeline.name(), stateDirectory).forEach(options::putIfAbsent);
        }
        return new ClusterSettings(stateDirectory, options);
    }

    /** Omits the options, which may contain secrets. */
    @Override
    public String toString() {
        return stateDirectory.toString();
    }
}
