package io.eventd.cli;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.cli.demo.AlertReceiver;
import io.eventd.cli.demo.DemoEventProducer;
import io.eventd.cli.demo.DemoPipeline;
import io.eventd.cli.demo.TerminalDashboard;
import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.service.TempDirectory;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.dashboard.Dashboard;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.ServiceProfile;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.client.ResultReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "demo",
        description = {
            "Run an example pipeline on generated orders, and show its results live.",
            "It uses a temporary Kafka and Redis, and begins with ten minutes of history."
        })
final class DemoCommand implements Callable<Integer> {
    private static final long REFRESH_INTERVAL_MILLIS = 500;

    @Mixin
    private DashboardOptions dashboardOptions;

    @Override
    public Integer call() throws IOException {
        try (ResourceScope scope = ResourceScope.forService()) {
            Dashboard dashboard = dashboardOptions.startDashboard(scope, ServiceRole.ALL);
            Terminal.printInfo("Starting Kafka, Flink and Redis...");
            DataDirectory data =
                    new DataDirectory(scope.register(TempDirectory.create()).path());
            AlertReceiver alerts = scope.register(new AlertReceiver());
            Path file = Files.writeString(
                    data.path().resolve(DemoPipeline.FILE_NAME), DemoPipeline.readYaml(alerts.getUrl()));
            Pipeline pipeline = startPipeline(scope, PipelineFile.read(file, Map.of()), data, dashboard.monitor());
            scope.register(data.register(file, pipeline));
            InProcessServices.attachDashboard(dashboard, pipeline);
            String hint = "Open " + dashboard.url() + " or try: eventd status " + file;
            Terminal.printInfo("Kafka: " + pipeline.kafka() + "\nRedis: " + pipeline.redis() + "\n" + hint);
            refreshUntilStopped(scope, pipeline, alerts, hint);
            return 0;
        }
    }

    private static Pipeline startPipeline(
            ResourceScope scope, Pipeline configured, DataDirectory data, Monitor monitor) {
        CompletableFuture<Pipeline> services =
                new EmbeddedServices(scope, data, ServiceProfile.TEMPORARY).startMissing(configured);
        InProcessServices inProcessServices =
                new InProcessServices(scope, configured, data, InputMode.STREAM, monitor::recordJobFailure);
        Pipeline pipeline = scope.await(services);
        TopicAdmin.createInputTopics(pipeline, 1);
        DemoEventProducer.produceAssets(pipeline);
        scope.propagateFailure(scope.runAsync(() -> DemoEventProducer.produceEvents(pipeline)));
        inProcessServices.startProjectorAndAggregator(pipeline, RestoreOptions.NONE);
        return pipeline;
    }

    private static void refreshUntilStopped(ResourceScope scope, Pipeline pipeline, AlertReceiver alerts, String hint) {
        TerminalDashboard terminalDashboard = scope.register(
                new TerminalDashboard(pipeline, scope.register(ResultReader.open(pipeline)), alerts, hint));
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            while (true) {
                CheckpointProgress progress = journal.poll().getCommittedProgress();
                if (progress != null) {
                    terminalDashboard.refresh(progress.counters());
                }
                scope.sleepOrFail(REFRESH_INTERVAL_MILLIS);
            }
        }
    }
}
