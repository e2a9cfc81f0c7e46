package io.eventd.cli;

import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.dashboard.Dashboard;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import io.eventd.kafka.TopicAdmin;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "up",
        description = {
            "Run a pipeline until it is stopped.",
            "Starts the aggregator, the projector and the dashboard, and an embedded Kafka or Redis where the file"
                    + " sets no address. The same command resumes after any kind of stop."
        })
final class UpCommand implements Runnable {
    @Mixin
    private PipelineArgument argument;

    @Mixin
    private DataOption dataOption;

    @Mixin
    private DashboardOptions dashboardOptions;

    @Mixin
    private RestoreFlags restoreFlags;

    @Override
    public void run() {
        Pipeline configured = argument.read();
        DataDirectory data = dataOption.resolveDirectory(configured);
        boolean embeddedKafka = configured.kafka().bootstrap().isEmpty();
        try (ResourceScope scope = ResourceScope.forService()) {
            Dashboard dashboard = dashboardOptions.startDashboard(scope, ServiceRole.ALL);
            Terminal.printInfo("Starting " + configured.name() + ", with its state in " + data.path());
            CompletableFuture<Pipeline> services =
                    new EmbeddedServices(scope, data, ServiceProfile.PERSISTENT).startMissing(configured);
            InProcessServices inProcessServices = new InProcessServices(
                    scope, configured, data, InputMode.STREAM, dashboard.monitor()::recordJobFailure);
            Pipeline pipeline = scope.await(services);
            if (embeddedKafka) {
                TopicAdmin.createInputTopics(pipeline, 1);
            }
            scope.register(data.register(argument.file(), pipeline));
            Terminal.printInfo("Kafka: " + pipeline.kafka() + ", reading "
                    + String.join(", ", PipelinePlan.of(pipeline).inputTopics()));
            Terminal.printInfo("Redis: " + pipeline.redis() + ", keys "
                    + pipeline.redis().formatKeyPrefix(pipeline.name()) + ":metrics:*");
            InProcessServices.attachDashboard(dashboard, pipeline);
            inProcessServices.startProjectorAndAggregator(pipeline, restoreFlags.toRestoreOptions(null));
            Terminal.printInfo("Running. `eventd status " + argument.file() + "` shows its status; Ctrl-C stops it.");
            scope.awaitFailure();
        }
    }
}
