package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.RestorePlan;
import io.eventd.aggregator.restore.RestoreSource;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.util.EnvironmentInformation;

/**
 * Replaces a pipeline's job with one for a new pipeline file or build.
 *
 * @param timeout applies to the savepoint, and separately to the new job's first checkpoint
 * @param planListener receives each line of the upgrade plan
 * @param progressListener receives a message before each step
 */
public record UpgradeExecutor(
        Pipeline pipeline,
        RestoreOptions options,
        JobArtifact artifact,
        Duration timeout,
        Consumer<String> planListener,
        Consumer<String> progressListener) {

    /** Prints the plan without changing anything. */
    public void printPlan(StateDirectory stateDirectory, ClusterDescriptor cluster, boolean jobIsRunning) {
        DeploymentState.requirePipelineName(stateDirectory, pipeline.name());
        printPlan(
                stateDirectory,
                cluster,
                createPlanner(stateDirectory, jobIsRunning).preview());
    }

    private JobPlanner createPlanner(StateDirectory stateDirectory, boolean stateIsHealthy) {
        return JobPlanner.forStream(pipeline, options, new RestoreSource.Directory(stateDirectory, stateIsHealthy));
    }

    /** Returns whether the plan has any changes. */
    private boolean printPlan(StateDirectory stateDirectory, ClusterDescriptor cluster, RestorePlan preview) {
        List<String> lines = new ArrayList<>();
        preview.upgradePlan().steps().forEach(step -> lines.add(step.toString()));
        JobRevision current = DeploymentState.readResolved(stateDirectory).currentRevision();
        if (current != null) {
            lines.addAll(JobRevision.of(pipeline, artifact.computeBuildId(), getParallelism(cluster), 0)
                    .describeChangesSince(current));
        }
        String withoutChanges = options.backfill() == null ? "Nothing changes." : "An unfinished backfill continues.";
        (lines.isEmpty() ? List.of(withoutChanges) : lines).forEach(planListener);
        return !lines.isEmpty();
    }

    /** Prints the plan and executes it. Throws if the upgrade was rolled back. */
    public void execute(Deployment deployment) {
        StateDirectory stateDirectory = deployment.stateDirectory();
        DeploymentState.requirePipelineName(stateDirectory, pipeline.name());
        if (DeploymentState.read(stateDirectory).pendingUpgrade() != null) {
            progressListener.accept("Completing an earlier upgrade, which was interrupted.");
            deployment
                    .completeUpgrade(timeout)
                    .ifPresent(reason -> progressListener.accept("Its job took no checkpoint. " + reason));
        }

        Optional<JobID> oldJob = deployment.cluster().findRunningJob(pipeline.name());
        JobPlanner planner = createPlanner(stateDirectory, oldJob.isPresent());
        RestorePlan preview = planner.preview();
        boolean hasChanges = printPlan(stateDirectory, deployment.descriptor(), preview);
        preview.upgradePlan().approve(options.reset());
        FlinkVersionCheck.requireCompatible(
                deployment.descriptor(), deployment.cluster().getFlinkVersion(), EnvironmentInformation.getVersion());
        if (oldJob.isPresent()) {
            if (!hasChanges) {
                return;
            }
            requireSafeToStop(deployment);
        }
        // Creating the topics and loading Flink's classes now shortens the time for which no job runs.
        deployment.configure(planner.plan(preview)).buildJobGraph();
        Optional<StoragePath> savepoint = oldJob.flatMap(jobId -> tryTakeSavepoint(deployment, jobId));
        if (oldJob.isPresent() && savepoint.isEmpty()) {
            planner = createPlanner(stateDirectory, false);
        }

        long precedingCheckpoint = replaceJob(deployment, planner, oldJob);
        progressListener.accept("Waiting for its first checkpoint.");
        completeUpgrade(deployment).ifPresent(reason -> {
            throw createRollbackError(oldJob.isPresent(), reason);
        });
        awaitFirstCommit(deployment.cluster(), precedingCheckpoint, savepoint);
        stateDirectory.savepoints().deleteOldUpgradeSavepoints();
        if (options.backfill() == null) {
            progressListener.accept("Upgraded." + formatRollbackHint(savepoint));
        }
    }

    /**
     * Stops the old job and submits the new one. Each step is first saved in the {@link DeploymentState}, so that
     * another process can complete the upgrade if this one crashes.
     *
     * @return the number of the latest snapshot before the new job
     */
    private long replaceJob(Deployment deployment, JobPlanner planner, Optional<JobID> oldJob) {
        StateDirectory stateDirectory = deployment.stateDirectory();
        var pending = new DeploymentState.PendingUpgrade(JobRevision.digestPipeline(pipeline), options);
        DeploymentState state = DeploymentState.read(stateDirectory)
                .withPipelineName(pipeline.name())
                .withPendingUpgrade(pending, null)
                .save(stateDirectory);
        oldJob.ifPresent(jobId -> stopOldJob(deployment, jobId));
        try {
            long precedingCheckpoint = stateDirectory.getLatestSnapshotNumber();
            deployment.submit(planner.plan(), artifact, candidate -> {
                state.withPendingUpgrade(pending, candidate).save(stateDirectory);
                progressListener.accept("Starting the new job.");
            });
            return precedingCheckpoint;
        } catch (EventdException failure) {
            completeUpgrade(deployment);
            throw createRollbackError(oldJob.isPresent(), String.valueOf(failure.getMessage()));
        }
    }

    /** After a failure the job may still stop, so the upgrade stays pending, and its completion resumes the job. */
    private void stopOldJob(Deployment deployment, JobID jobId) {
        progressListener.accept("Stopping the job.");
        try {
            deployment.cluster().cancelJob(jobId);
        } catch (RetriableException failure) {
            throw new RetriableException(
                    failure.getMessage() + "\nThe old job may still be stopping, and the new one was not started."
                            + " Nothing is lost. "
                            + (deployment.descriptor().hasOnlyFlink()
                                    ? "Run the upgrade again, because no job may be running until you do."
                                    : "The cluster resumes the old job once it has stopped. Run the upgrade again."),
                    failure);
        }
    }

    private int getParallelism(ClusterDescriptor cluster) {
        return cluster.createJobConfiguration(pipeline).get(CoreOptions.DEFAULT_PARALLELISM);
    }

    /** Fails unless the running job can be resubmitted, and the cluster has enough slots for the new one. */
    private void requireSafeToStop(Deployment deployment) {
        StateDirectory stateDirectory = deployment.stateDirectory();
        JobRevision current = DeploymentState.read(stateDirectory).currentRevision();
        if (current == null || !JobGraphStore.of(stateDirectory).contains(current)) {
            throw new FatalException(stateDirectory.root() + " has no record of the running job, so a failed upgrade"
                    + " could not resume it. Use `flink stop` and `flink run -s`, with access to that directory.");
        }
        int parallelism = getParallelism(deployment.descriptor());
        // An external cluster may start TaskManagers on demand, so its free slots are no limit.
        if (!deployment.descriptor().hasOnlyFlink() && parallelism > current.parallelism()) {
            deployment
                    .cluster()
                    .checkFreeSlots(parallelism, current.parallelism())
                    .ifPresent(error -> {
                        throw new FatalException(error + " The old job is still running.");
                    });
        }
    }

    /** Returns empty if the savepoint fails, because the upgrade may be the fix for a failing job. */
    private Optional<StoragePath> tryTakeSavepoint(Deployment deployment, JobID jobId) {
        FlinkClusterClient cluster = deployment.cluster();
        Optional<StoragePath> savepoint = Optional.empty();
        progressListener.accept("Taking a savepoint.");
        try {
            StoragePath directory = deployment.stateDirectory().savepoints().upgradesDirectory();
            savepoint = Optional.of(cluster.triggerSavepoint(jobId, directory, SavepointFormatType.NATIVE, timeout));
            // The new job can claim a checkpoint's files, whereas it would have to copy all of a savepoint's.
            cluster.triggerCheckpoint(jobId, timeout);
        } catch (RetriableException failure) {
            if (cluster.getJobStatus(jobId) == JobStatus.CANCELED) {
                throw new FatalException(
                        "The job " + jobId + " was cancelled externally. Nothing was upgraded.", failure);
            }
            progressListener.accept(failure.getMessage() + "\nContinuing from the latest checkpoint.");
        }
        return savepoint;
    }

    private Optional<String> completeUpgrade(Deployment deployment) {
        try {
            return deployment.completeUpgrade(timeout);
        } catch (EventdException failure) {
            throw new RetriableException(
                    failure.getMessage() + "\nThe upgrade was interrupted, and nothing is lost. Run it again.",
                    failure);
        }
    }

    private static FatalException createRollbackError(boolean wasRunning, String reason) {
        return new FatalException("The new job took no checkpoint. " + reason + "\n"
                + (wasRunning ? "The old job was resumed, and nothing is lost." : "The saved state is unchanged."));
    }

    private void awaitFirstCommit(
            FlinkClusterClient cluster, long precedingCheckpoint, Optional<StoragePath> savepoint) {
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            boolean timedOut = !Polling.waitUntil(timeout, () -> {
                CheckpointProgress progress = journal.poll().getCommittedProgress();
                return (progress != null && progress.checkpointId() > precedingCheckpoint)
                        || cluster.findRunningJob(pipeline.name()).isEmpty();
            });
            if (timedOut || cluster.findRunningJob(pipeline.name()).isEmpty()) {
                throw new FatalException("The new job took a checkpoint, so the upgrade has taken effect, but then it "
                        + (timedOut ? "committed no output within " + timeout.toSeconds() + " s" : "terminated")
                        + ". See its log for the cause." + formatRollbackHint(savepoint));
            }
        }
    }

    private String formatRollbackHint(Optional<StoragePath> savepoint) {
        return savepoint
                .filter(path -> !options.discardsCommittedOutput())
                .map(path -> " To roll back, upgrade to the old file with --from-savepoint " + path)
                .orElse("");
    }
}
