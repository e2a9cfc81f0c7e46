package io.eventd.cli;

import io.eventd.aggregator.launch.JobFailureListener;
import io.eventd.aggregator.launch.JobManagerProcess;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.config.Pipeline;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "jobmanager",
        description = {
            "Run the aggregator as the JobManager of a Flink cluster.",
            "It resumes from the latest checkpoint in its data directory, which the TaskManagers must mount at the"
                    + " same path, or in the S3 bucket that the pipeline file names. With ZooKeeper, further JobManagers"
                    + " stand by."
        })
final class JobManagerCommand implements Runnable {
    static final int DEFAULT_RPC_PORT = 6123;

    @Mixin
    private PipelineArgument argument;

    @Mixin
    private DataOption data;

    @Option(
            names = "--port",
            paramLabel = "N",
            converter = ArgumentParsers.PortConverter.class,
            description = "The port of Flink's REST API. Default: ${DEFAULT-VALUE}.")
    private int restPort = 8081;

    @Option(
            names = "--rpc-port",
            paramLabel = "N",
            converter = ArgumentParsers.PortConverter.class,
            description = "The port that TaskManagers connect to. Default: ${DEFAULT-VALUE}.")
    private int rpcPort = DEFAULT_RPC_PORT;

    @Mixin
    private FlinkOptions flink;

    @Mixin
    private MetricsOptions metrics;

    @Mixin
    private RestoreFlags restoreFlags;

    @Override
    public void run() {
        Pipeline pipeline = argument.readWithKafka();
        Map<String, String> derived = Map.of(
                "jobmanager.rpc.address",
                flink.host(),
                "jobmanager.bind-host",
                flink.host(),
                "jobmanager.rpc.port",
                Integer.toString(rpcPort),
                "high-availability.jobmanager.port",
                Integer.toString(rpcPort),
                "rest.address",
                flink.host(),
                "rest.bind-address",
                flink.host(),
                "rest.port",
                Integer.toString(restPort),
                "rest.bind-port",
                Integer.toString(restPort));
        try (ResourceScope scope = ResourceScope.forService()) {
            JobFailureListener failureListener = metrics.startAggregatorServer(scope, pipeline);
            JobManagerProcess.run(
                    pipeline,
                    data.resolveDirectory(pipeline).aggregator(),
                    flink.mergeOver(derived),
                    restoreFlags.toRestoreOptions(null),
                    failureListener);
        }
    }
}
