package io.eventd.cli;

import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.dashboard.monitor.ServiceRole;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "projector",
        description = {
            "Run only the projector: from the results topics to Redis.",
            "Several projectors divide the partitions among themselves."
        })
final class ProjectorCommand implements Runnable {
    @Mixin
    private PipelineArgument argument;

    @Mixin
    private MetricsOptions metrics;

    @Override
    public void run() {
        Pipeline pipeline = argument.readWithKafkaAndRedis();
        try (ResourceScope scope = ResourceScope.forService()) {
            metrics.startServer(scope, ServiceRole.PROJECTOR).ifPresent(monitor -> monitor.startPolling(pipeline));
            InProcessServices.startProjector(scope, pipeline);

            Terminal.printInfo("The projector of " + pipeline.name() + " has started.");
            scope.awaitFailure();
        }
    }
}
