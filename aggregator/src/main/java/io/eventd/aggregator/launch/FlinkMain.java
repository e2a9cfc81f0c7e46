package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.FlinkRunSubmitter;
import io.eventd.aggregator.deploy.JobPlan;
import io.eventd.aggregator.deploy.JobPlanner;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.RestoreSource;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.CodeLocations;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plugin.PluginPath;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The main class of the jar for {@code flink run}. Flink displays its arguments, so they must contain no secret. */
public final class FlinkMain {
    private static final List<String> FLAGS = List.of("--reset", "--reprocess", "--rollback");

    private FlinkMain() {}

    public static void main(String[] arguments) throws Exception {
        List<String> flags = List.of(arguments).subList(Math.min(1, arguments.length), arguments.length);
        if (arguments.length == 0 || !FLAGS.containsAll(flags)) {
            throw new FatalException("Usage: flink run [-s SAVEPOINT] eventd-aggregator.jar PIPELINE " + FLAGS);
        }
        PluginPath.install(System.getenv().getOrDefault(PluginPath.ENVIRONMENT_VARIABLE, ""));
        Pipeline pipeline = PipelineFile.read(Path.of(arguments[0]), System.getenv());
        if (pipeline.kafka().bootstrap().isEmpty()) {
            throw new FatalException(arguments[0] + " does not set kafka.bootstrap. Set it.");
        }
        Configuration cluster = Configuration.fromMap(StreamExecutionEnvironment.getExecutionEnvironment()
                .getConfiguration()
                .toMap());
        StoragePath checkpointDirectory = StateDirectory.findConfiguredLocation(pipeline.flink())
                .or(() -> cluster.getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                        .map(StoragePath::parse))
                .orElseThrow(() -> new FatalException("Set " + CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()
                        + " to a directory that all of the cluster's processes share."));
        String savepoint = cluster.get(StateRecoveryOptions.SAVEPOINT_PATH);
        if (flags.contains("--rollback") ? savepoint == null : savepoint != null && flags.contains("--reprocess")) {
            throw new FatalException("--rollback requires -s SAVEPOINT, and --reprocess cannot be combined with it.");
        }
        RestoreOptions options = new RestoreOptions(
                flags.contains("--reset"),
                flags.contains("--reprocess"),
                flags.contains("--rollback") ? savepoint : null,
                null);

        var submitter = new FlinkRunSubmitter(pipeline, options, cluster, checkpointDirectory);
        if (submitter.resumeAfterFailover()) {
            return;
        }

        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        var source = new RestoreSource.FlinkRun(savepoint, submitter.isRecoverableApplication());
        // An exception would end such an application, and with it any state that Flink keeps for its recovery.
        if (!source.highAvailability()) {
            clients.requireBroker();
        }
        JobPlan plan = JobPlanner.forFlinkRun(pipeline, options, source).planWhenKafkaIsAvailable();
        plan.upgradeSteps().forEach(System.out::println);
        clients.retryDuringOutage(() -> TopicAdmin.findDurabilityWarnings(pipeline))
                .forEach(System.err::println);
        submitter.submit(plan, CodeLocations.findLocation(FlinkMain.class));
    }
}
