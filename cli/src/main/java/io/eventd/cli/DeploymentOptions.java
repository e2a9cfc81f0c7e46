package io.eventd.cli;

import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.core.config.Pipeline;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that locate the job that a command acts on. */
final class DeploymentOptions {
    @Mixin
    private FlinkAddressOption flink;

    @Option(
            names = "--timeout",
            paramLabel = "DURATION",
            description =
                    "The timeout for a savepoint, and for each checkpoint that the command waits for. Default: 2m.")
    private Duration timeout = Deployment.DEFAULT_TIMEOUT;

    Duration timeout() {
        return timeout;
    }

    boolean isExternalCluster() {
        return flink.isExternalCluster();
    }

    /** Returns empty if the pipeline is stopped. */
    Optional<LockedDeployment> lockDeployment(RunningPipeline running) {
        Pipeline pipeline = running.read();
        return flink.lockExternalDeployment(running)
                .or(() -> LockedDeployment.findOnManagedCluster(pipeline.name(), running.openStateDirectory()));
    }
}
