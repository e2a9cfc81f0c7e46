package io.eventd.cli;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.config.ReservedOptions;
import io.eventd.embedded.Ports;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options that the processes of a Flink cluster share. */
final class FlinkOptions {
    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "The address to listen on, by which the cluster's other processes reach this one."
                    + " Default: ${DEFAULT-VALUE}.")
    private String host = Ports.LOOPBACK;

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "Any Flink option.")
    private Map<String, String> userOptions = new LinkedHashMap<>();

    String host() {
        return host;
    }

    /** Returns {@code derived}, overridden by the {@code -D} options. */
    Map<String, String> mergeOver(Map<String, String> derived) {
        Map<String, String> options = new LinkedHashMap<>(derived);
        userOptions.forEach((name, value) -> {
            try {
                ReservedOptions.checkFlinkOption(name, value);
            } catch (IllegalArgumentException e) {
                throw new UsageException("-D " + name + " " + e.getMessage());
            }
            options.put(name, value);
        });
        if (StateDirectory.findConfiguredLocation(userOptions).isPresent()) {
            throw new UsageException(
                    "Set execution.checkpointing.dir under flink: in the pipeline file, where the other commands find it.");
        }
        return options;
    }
}
