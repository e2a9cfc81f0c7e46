package io.eventd.cli;

import io.eventd.aggregator.deploy.LockedDeployment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The address of a Flink cluster that eventd does not manage. */
final class FlinkAddressOption {
    @Option(
            names = "--flink",
            paramLabel = "URL",
            split = ",",
            description = "The REST address of an external Flink cluster, or of each of its JobManagers. --data is then"
                    + " the job's execution.checkpointing.dir, by default the cluster's.")
    private @Nullable List<String> flinkAddresses;

    boolean isExternalCluster() {
        return flinkAddresses != null;
    }

    /** Returns empty without the option. */
    Optional<LockedDeployment> lockExternalDeployment(RunningPipeline running) {
        if (flinkAddresses == null) {
            return Optional.empty();
        }
        List<String> urls =
                flinkAddresses.stream().map(FlinkAddressOption::toUrl).toList();
        return Optional.of(LockedDeployment.connectToExternalCluster(running.read(), urls, running.getDataOption()));
    }

    private static String toUrl(String address) {
        if (!address.matches("(http://)?([A-Za-z0-9.-]+|\\[[0-9A-Fa-f:]+])(:\\d{1,5})?/?")) {
            throw new UsageException("--flink must be a plain HTTP address, such as http://localhost:8081.");
        }
        return address.startsWith("http://") ? address : "http://" + address;
    }
}
