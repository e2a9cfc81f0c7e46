package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.SnapshotHandle;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.slf4j.LoggerFactory;

/**
 * One pipeline on one cluster: submits its jobs, and completes its upgrades. The caller must hold {@link
 * StateDirectory#tryLockJobs()}.
 *
 * <p>A job commits no output before its first checkpoint. That checkpoint is therefore the commit point of an upgrade,
 * and after a crash any process can determine the outcome from the state directory.
 */
public record Deployment(
        String pipelineName, StateDirectory stateDirectory, FlinkClusterClient cluster, ClusterDescriptor descriptor) {
    /** The default timeout for a savepoint, and for a new job's first checkpoint. */
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);

    private static final int MAX_CANDIDATE_FAILURES = 3;

    /**
     * Stores a planned job as a new revision, and submits it. No job may be running.
     *
     * @param saveState records the revision in the {@link DeploymentState}. It is called after the job graph is stored
     *     and before it is submitted
     */
    JobID submit(JobPlan plan, JobArtifact artifact, Consumer<JobRevision> saveState) {
        JobRevision revision = JobGraphStore.of(stateDirectory)
                .add(configure(plan), artifact, stateDirectory.getLatestSnapshotNumber());
        saveState.accept(revision);
        return submitStored(revision);
    }

    /** Submits a job that no upgrade will replace, and that therefore needs no stored revision. */
    public JobID submitTemporary(JobPlan plan) {
        JobGraph graph = configure(plan).buildJobGraph();
        JobPlugins.listJars(plan.spec().pipeline(), false)
                .forEach(jar -> graph.addJar(new org.apache.flink.core.fs.Path(jar.toUri())));
        return cluster.submitJob(graph);
    }

    ConfiguredJob configure(JobPlan plan) {
        return ConfiguredJob.of(plan, descriptor, stateDirectory);
    }

    /** Restores the revision's own latest snapshot if it has one, and otherwise the snapshot in its plan. */
    private JobID submitStored(JobRevision revision) {
        JobGraph graph = JobGraphStore.of(stateDirectory).load(revision);
        stateDirectory
                .findLatestSnapshot()
                .filter(latest -> latest.number() > revision.precedingCheckpoint())
                .map(SnapshotHandle::toRestoreSettings)
                .ifPresent(graph::setSavepointRestoreSettings);
        stateDirectory.checkpoints().deleteAllExceptLatest();
        return cluster.submitJob(graph);
    }

    public boolean hasRunningJob() {
        return cluster.findRunningJob(pipelineName).isPresent();
    }

    /** Takes a savepoint in Flink's canonical format, which is independent of RocksDB's version. The job continues. */
    public StoragePath takeSavepoint(Duration timeout) {
        JobID jobId = cluster.findRunningJob(pipelineName)
                .orElseThrow(() -> new FatalException(
                        "Flink at " + descriptor + " has no running job named " + pipelineName + "."));
        return cluster.triggerSavepoint(
                jobId, stateDirectory.savepoints().root(), SavepointFormatType.CANONICAL, timeout);
    }

    /**
     * Completes the pending upgrade, if there is one, from whichever step it has reached. Either the candidate revision
     * completes a checkpoint and becomes current, or the previous revision is resubmitted.
     *
     * @return the reason, if the candidate was rolled back
     */
    public Optional<String> completeUpgrade(Duration timeout) {
        DeploymentState pending = DeploymentState.read(stateDirectory);
        if (pending.pendingUpgrade() == null) {
            return Optional.empty();
        }
        Optional<String> failure = Optional.ofNullable(pending.candidateRevision())
                .flatMap(candidate -> awaitFirstCheckpoint(candidate, timeout));
        // Checked again, because the candidate may have completed a checkpoint while it was being cancelled.
        DeploymentState resolved = pending.promoteCandidateIfCheckpointed(
                stateDirectory.checkpoints().getLatestNumber());
        boolean rolledBack = resolved.candidateRevision() != null;
        resolved = resolved.withPendingUpgrade(DeploymentState.PendingUpgrade.RESUME, null)
                .save(stateDirectory);
        JobRevision current = resolved.currentRevision();
        JobGraphStore jobGraphs = JobGraphStore.of(stateDirectory);
        if (current != null && jobGraphs.contains(current)) {
            // A job that is being cancelled still counts as running, so its termination is awaited.
            cluster.findRunningJob(pipelineName)
                    .filter(jobId -> cluster.getJobStatus(jobId) == JobStatus.CANCELLING)
                    .ifPresent(cluster::cancelJob);
            if (cluster.findRunningJob(pipelineName).isEmpty()) {
                submitStored(current);
            }
            jobGraphs.deleteAllExcept(current);
        }
        resolved.withPendingUpgrade(null, null).save(stateDirectory);
        stateDirectory.checkpoints().deleteEarlierBases();
        return rolledBack ? failure : Optional.empty();
    }

    /** For a managed cluster's process, which completes the upgrade of a command that has died. */
    public void completeInterruptedUpgrade() {
        completeUpgrade(DEFAULT_TIMEOUT)
                .ifPresent(reason -> LoggerFactory.getLogger(Deployment.class)
                        .warn("An interrupted upgrade's job took no checkpoint. {}", reason));
    }

    /** If the candidate completes no checkpoint, cancels its job and returns the reason. */
    private Optional<String> awaitFirstCheckpoint(JobRevision candidate, Duration timeout) {
        if (hasCheckpoint(candidate)) {
            return Optional.empty();
        }
        JobID jobId = cluster.findLatestJob(pipelineName)
                .map(JobStatusMessage::getJobId)
                .orElse(null);
        if (jobId == null) {
            return Optional.of("It was not submitted.");
        }
        Polling.waitUntil(
                timeout,
                () -> hasCheckpoint(candidate)
                        || cluster.getJobStatus(jobId).isGloballyTerminalState()
                        || cluster.findLastFailure(jobId)
                                .filter(last -> last.recentFailureCount() >= MAX_CANDIDATE_FAILURES)
                                .isPresent());
        if (hasCheckpoint(candidate)) {
            return Optional.empty();
        }
        Optional<String> lastFailure = cluster.findLastFailure(jobId).map(FlinkClusterClient.JobFailure::rootCause);
        boolean terminated = cluster.getJobStatus(jobId).isGloballyTerminalState();
        cluster.cancelJob(jobId);
        return cluster.requestJobResult(jobId)
                .join()
                .map(EventdException::getMessage)
                .or(() -> cluster.checkFreeSlots(candidate.parallelism(), candidate.parallelism()))
                .or(() -> lastFailure.map(cause -> "It failed repeatedly: " + cause))
                .or(() -> Optional.of(
                        terminated
                                ? "It was cancelled, or never submitted."
                                : "It timed out after " + timeout.toSeconds() + " s. If it needs longer to restore,"
                                        + " raise --timeout; if it waited for slots, free some."));
    }

    private boolean hasCheckpoint(JobRevision revision) {
        return stateDirectory.checkpoints().getLatestNumber() > revision.precedingCheckpoint();
    }
}
