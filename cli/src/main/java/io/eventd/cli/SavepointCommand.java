package io.eventd.cli;

import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.engine.InputMode;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "savepoint",
        description = {
            "Take a savepoint of a pipeline's state, and print its path.",
            "The pipeline keeps running. `eventd upgrade --from-savepoint` rolls back to the savepoint."
        })
final class SavepointCommand implements Runnable {
    @Mixin
    private RunningPipeline running;

    @Mixin
    private DeploymentOptions deploymentOptions;

    @Override
    public void run() {
        Optional<LockedDeployment> found = deploymentOptions.lockDeployment(running);
        if (found.isPresent()) {
            try (LockedDeployment locked = found.get()) {
                Terminal.printLine(locked.deployment()
                        .takeSavepoint(deploymentOptions.timeout())
                        .toString());
            }
            return;
        }
        Terminal.printInfo("The pipeline is stopped. Its job runs in this process until the savepoint is taken.");
        Pipeline configured = running.read();
        Path dataDirectory = running.resolveDataDirectory(configured).aggregator();
        try (ResourceScope scope = ResourceScope.forTask()) {
            Pipeline pipeline = running.startEmbeddedServices(scope);
            LocalAggregator aggregator =
                    scope.register(LocalAggregator.open(configured, dataDirectory, InputMode.STREAM));
            Terminal.printLine(aggregator
                    .takeSavepoint(pipeline, deploymentOptions.timeout())
                    .toString());
        }
    }
}
