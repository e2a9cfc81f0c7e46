package io.eventd.cli.aot;

import io.eventd.aggregator.launch.JobFailureListener;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.cli.demo.AlertReceiver;
import io.eventd.cli.demo.DemoEventProducer;
import io.eventd.cli.demo.DemoPipeline;
import io.eventd.cli.service.DataDirectory;
import io.eventd.cli.service.EmbeddedServices;
import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.dashboard.BindConfig;
import io.eventd.dashboard.Dashboard;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.engine.InputMode;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Map;

/**
 * The workload from which Java records the classes and method profiles of the AOT cache: the demo's pipeline on a backlog.
 * The broker runs in the same JVM, so that the embedded broker can use the cache too.
 */
public final class TrainingRun {
    // Enough for the JIT compiler to optimize the code for each event and each result, in large tables too.
    private static final int EVENT_COUNT = 500_000;
    private static final int USER_COUNT = 30_000;

    private static final int PARTITION_COUNT = 2;
    private static final long POLL_INTERVAL_MILLIS = 100;

    private TrainingRun() {}

    /** The caller must exit afterwards, which stops the broker. */
    public static void run(Path directory) throws IOException {
        DataDirectory data = new DataDirectory(directory);
        try (ResourceScope scope = ResourceScope.forTask()) {
            AlertReceiver alerts = scope.register(new AlertReceiver());
            Pipeline pipeline =
                    PipelineFile.parse(DemoPipeline.readYaml(alerts.getUrl()), DemoPipeline.FILE_NAME, Map.of());
            pipeline = EmbeddedServices.withEmbeddedBroker(pipeline, KafkaBroker.startInProcess(data.kafka()));
            // Redis may not be installed. A socket that never responds suffices to load most of its client.
            ServerSocket redis = scope.register(new ServerSocket(0, 0, InetAddress.ofLiteral(Ports.LOOPBACK)));
            pipeline =
                    EmbeddedServices.withRedisUri(pipeline, "redis://" + Ports.LOOPBACK + ":" + redis.getLocalPort());
            TopicAdmin.createInputTopics(pipeline, PARTITION_COUNT);
            DemoEventProducer.produceAssets(pipeline);
            Monitor monitor = scope.register(new Monitor(ServiceRole.ALL));
            Dashboard dashboard = scope.register(Dashboard.start(new BindConfig(Ports.LOOPBACK, 0, null), monitor));
            InProcessServices.attachDashboard(dashboard, pipeline);
            InProcessServices.startProjector(scope, pipeline);
            DemoEventProducer.produceHistory(pipeline, EVENT_COUNT, USER_COUNT);
            new InProcessServices(scope, pipeline, data, InputMode.STREAM, JobFailureListener.NONE)
                    .startAggregator(pipeline, RestoreOptions.NONE);
            awaitCommittedInput(scope, pipeline);
        }
    }

    private static void awaitCommittedInput(ResourceScope scope, Pipeline pipeline) {
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            CheckpointProgress progress = null;
            while (progress == null || progress.counters().recordsRead() < EVENT_COUNT) {
                scope.sleepOrFail(POLL_INTERVAL_MILLIS);
                progress = journal.poll().getCommittedProgress();
            }
        }
    }
}
