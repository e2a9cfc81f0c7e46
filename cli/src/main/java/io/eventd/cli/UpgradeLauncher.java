package io.eventd.cli;

import io.eventd.aggregator.deploy.ClusterDescriptor;
import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.LockedDeployment;
import io.eventd.aggregator.deploy.UpgradeExecutor;
import io.eventd.aggregator.launch.LocalAggregator;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.engine.InputMode;
import io.eventd.kafka.KafkaClientFactory;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Runs an upgrade wherever the pipeline is: on the cluster of another process or, if it is stopped, in this one. */
record UpgradeLauncher(RunningPipeline running, DeploymentOptions deploymentOptions) {
    /** Runs after an upgrade, while its job is running. */
    interface CompletionAction {
        /** Receives the pipeline with its addresses, and the id of the latest checkpoint of that job. */
        void run(Pipeline pipeline, long checkpointId);
    }

    void printPlan(RestoreOptions options) {
        Optional<LockedDeployment> found = deploymentOptions.lockDeployment(running);
        if (found.isEmpty()) {
            try (ResourceScope scope = ResourceScope.forTask()) {
                ClusterDescriptor localCluster =
                        new ClusterDescriptor("", null, LocalAggregator.createJobDefaults(InputMode.STREAM), Map.of());
                createExecutor(running.startEmbeddedServices(scope), options)
                        .printPlan(running.openStateDirectory(), localCluster, false);
            }
            return;
        }
        try (LockedDeployment locked = found.get()) {
            Pipeline pipeline = connectRunningPipeline();
            Deployment deployment = locked.deployment();
            createExecutor(pipeline, options)
                    .printPlan(deployment.stateDirectory(), deployment.descriptor(), deployment.hasRunningJob());
        }
    }

    void upgrade(RestoreOptions options, CompletionAction completion) {
        Optional<LockedDeployment> found = deploymentOptions.lockDeployment(running);
        if (found.isEmpty()) {
            upgradeStoppedPipeline(options, completion);
            return;
        }
        Pipeline pipeline;
        long checkpointId;
        try (LockedDeployment locked = found.get()) {
            pipeline = connectRunningPipeline();
            createExecutor(pipeline, options).execute(locked.deployment());
            checkpointId = locked.deployment().stateDirectory().getLatestSnapshotNumber();
        }
        // Without the lock, so that the cluster can be restarted and the job upgraded in the meantime.
        completion.run(pipeline, checkpointId);
    }

    private Pipeline connectRunningPipeline() {
        Pipeline pipeline = deploymentOptions.isExternalCluster() ? running.read() : running.resolveRunningServices();
        if (pipeline.kafka().bootstrap().isEmpty()) {
            throw new UsageException(
                    running.file() + " does not set kafka.bootstrap, and the pipeline has no embedded broker. Set it.");
        }
        KafkaClientFactory.of(pipeline).requireBroker();
        return pipeline;
    }

    /** Runs the new job in this process, so that a failure shows now and not at the next start. */
    private void upgradeStoppedPipeline(RestoreOptions options, CompletionAction completion) {
        Terminal.printInfo("The pipeline is stopped. Its new job runs in this process until "
                + (options.backfill() == null ? "its first checkpoint." : "the backfill is complete."));
        StateDirectory stateDirectory = running.openStateDirectory();
        Pipeline configured = running.read();
        try (ResourceScope scope = ResourceScope.forTask()) {
            Pipeline pipeline = running.startEmbeddedServices(scope);
            scope.register(LocalAggregator.open(
                            configured, running.resolveDataDirectory(configured).aggregator(), InputMode.STREAM))
                    .upgrade(createExecutor(pipeline, options));
            completion.run(pipeline, stateDirectory.getLatestSnapshotNumber());
        }
    }

    private UpgradeExecutor createExecutor(Pipeline pipeline, RestoreOptions options) {
        JobArtifact artifact = JobArtifact.ofCurrentBuild(
                deploymentOptions.isExternalCluster()
                        ? Path.of(System.getProperty("eventd.flinkJar", "eventd-aggregator.jar"))
                        : null);
        return new UpgradeExecutor(
                pipeline,
                options,
                artifact,
                deploymentOptions.timeout(),
                UpgradeLauncher::printAndFlush,
                Terminal::printInfo);
    }

    private static void printAndFlush(String line) {
        Terminal.printLine(line);
        Terminal.flush();
    }
}
