package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.SnapshotHandle;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans and submits the first job of a managed cluster. */
public final class StartupSubmitter {
    private static final Logger LOG = LoggerFactory.getLogger(StartupSubmitter.class);

    private StartupSubmitter() {}

    /** Submits the job that {@link StartupRequest#resolve} selects, as the current revision. */
    public static JobID submit(Deployment deployment, Pipeline configured, RestoreOptions flags, JobArtifact artifact) {
        StateDirectory stateDirectory = deployment.stateDirectory();
        DeploymentState.requirePipelineName(stateDirectory, configured.name());
        DeploymentState state = DeploymentState.readResolved(stateDirectory);
        StartupRequest request = StartupRequest.resolve(configured, flags, state, stateDirectory);

        JobPlan plan = JobPlanner.forStream(request.pipeline(), request.options(), stateDirectory)
                .planWhenKafkaIsAvailable();
        plan.upgradeSteps().forEach(step -> LOG.warn("Upgrading {}", step));
        KafkaClientFactory.of(configured)
                .retryDuringOutage(() -> TopicAdmin.findDurabilityWarnings(request.pipeline()))
                .forEach(LOG::warn);

        long reprocessCheckpoint = request.options().reprocess()
                ? plan.spec().definitions().checkpointBase() + 1
                : state.reprocessCheckpoint();
        // A standby may still have the previous file.
        boolean supersedesPrevious = request.completesUpgrade()
                || deployment.descriptor().findRecovery().isPresent();
        return deployment.submit(
                plan,
                artifact,
                revision -> state.withPipelineName(configured.name())
                        .withCurrentRevision(revision.withPipelineDigest(request.pipelineDigest()), supersedesPrevious)
                        .withReprocessCheckpoint(flags.reprocess() ? reprocessCheckpoint : 0)
                        .save(stateDirectory));
    }

    /**
     * Resumes the latest snapshot with its own definitions, and waits for the job's first checkpoint. A pending upgrade
     * is abandoned unless its candidate has completed a checkpoint.
     */
    public static void resumeUnchanged(Deployment deployment, Pipeline configured, Duration timeout) {
        StateDirectory stateDirectory = deployment.stateDirectory();
        SnapshotHandle latest = stateDirectory
                .findLatestSnapshot()
                .orElseThrow(() -> new FatalException(stateDirectory.root() + " has no checkpoint or savepoint yet."));
        DeploymentState.readResolved(stateDirectory)
                .withPendingUpgrade(null, null)
                .save(stateDirectory);

        Pipeline saved = StartupRequest.withSavedDefinitions(configured, latest, 1);
        JobPlan plan =
                JobPlanner.forStream(saved, RestoreOptions.NONE, stateDirectory).plan();
        var result = deployment.cluster().requestJobResult(deployment.submitTemporary(plan));
        Polling.waitUntil(
                timeout, () -> result.isDone() || stateDirectory.checkpoints().getLatestNumber() > latest.number());
        result.getNow(Optional.empty()).ifPresent(failure -> {
            throw failure;
        });
    }
}
