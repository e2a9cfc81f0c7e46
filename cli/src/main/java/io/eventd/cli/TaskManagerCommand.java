package io.eventd.cli;

import io.eventd.aggregator.launch.TaskManagerProcess;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.config.Pipeline;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.Ports;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "taskmanager", description = "Run a TaskManager, which executes a JobManager's tasks or stands by.")
final class TaskManagerCommand implements Runnable {
    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "PIPELINE",
            description = "The pipeline file, for its Flink options, such as those of S3 and ZooKeeper.")
    private @Nullable Path file;

    @Mixin
    private DataOption data;

    @Option(
            names = "--jobmanager",
            paramLabel = "HOST:PORT",
            converter = ArgumentParsers.AddressConverter.class,
            defaultValue = Ports.LOOPBACK + ":" + JobManagerCommand.DEFAULT_RPC_PORT,
            description = "The JobManager's --host and --rpc-port. Default: ${DEFAULT-VALUE}.")
    private InetSocketAddress jobManager;

    @Option(
            names = "--slots",
            paramLabel = "N",
            converter = ArgumentParsers.PositiveIntConverter.class,
            description = "The number of task slots. Default: ${DEFAULT-VALUE}.")
    private int slots = 2;

    @Mixin
    private FlinkOptions flink;

    @Mixin
    private MetricsOptions metrics;

    @Override
    public void run() {
        Map<String, String> options = flink.mergeOver(Map.of(
                "jobmanager.rpc.address", jobManager.getHostString(),
                "jobmanager.rpc.port", Integer.toString(jobManager.getPort()),
                "taskmanager.host", flink.host(),
                "taskmanager.bind-host", flink.host(),
                "taskmanager.numberOfTaskSlots", Integer.toString(slots)));
        try (ResourceScope scope = ResourceScope.forService()) {
            metrics.startServer(scope, ServiceRole.TASK_MANAGER);
            if (file == null) {
                TaskManagerProcess.run(options);
            } else {
                Pipeline pipeline = PipelineArgument.readFile(file);
                TaskManagerProcess.run(pipeline, data.resolveDirectory(pipeline).aggregator(), options);
            }
        }
    }
}
