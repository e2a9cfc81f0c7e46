package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.Digests;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.client.deployment.application.executors.EmbeddedExecutor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.runtime.highavailability.HighAvailabilityServicesUtils;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;
import org.apache.flink.runtime.util.ZooKeeperUtils;
import org.jspecify.annotations.Nullable;

/**
 * Submits a job from inside {@code flink run} or an application cluster.
 *
 * @param checkpointDirectory the job's {@code execution.checkpointing.dir}
 */
public record FlinkRunSubmitter(
        Pipeline pipeline,
        RestoreOptions options,
        Configuration clusterConfiguration,
        StoragePath checkpointDirectory) {
    /** Returns true if Flink runs {@code main} again after each failover, which a session cluster does not. */
    public boolean isRecoverableApplication() {
        return EmbeddedExecutor.NAME.equals(clusterConfiguration.get(DeploymentOptions.TARGET))
                && HighAvailabilityMode.isHighAvailabilityModeActivated(clusterConfiguration);
    }

    /**
     * Resumes the job if an earlier run of {@code main} with the same arguments has submitted it. Nothing is planned, so
     * this needs neither Kafka nor the original savepoint, and repeats no reprocessing or rollback.
     *
     * @return false if there is no such job
     */
    public boolean resumeAfterFailover() throws Exception {
        if (!isRecoverableApplication()) {
            return false;
        }
        Optional<JobPlan> plan = Outages.retry(() -> ApplicationLaunch.find(getStateDirectory())
                .filter(launch -> launch.argumentsDigest().equals(digestArguments()) && hasRecoverableJob())
                .map(launch -> launch.toResumePlan(pipeline, getStateDirectory())));
        if (plan.isEmpty()) {
            return false;
        }
        if (!plan.get().spec().epoch().matchesPipeline(pipeline)) {
            System.err.println("The pipeline file has changed, but the recovered job keeps its definitions. To apply"
                    + " the file, stop the job with a savepoint and start it from there.");
        }
        configure(plan.get()).execute();
        return true;
    }

    /** Flink keeps a job's graph in this directory, with ZooKeeper and with Kubernetes, until the job has terminated. */
    private boolean hasRecoverableJob() {
        return StoragePath.parse(HighAvailabilityServicesUtils.getClusterHighAvailableStoragePath(clusterConfiguration)
                        .toString())
                .listEntries()
                .stream()
                .anyMatch(file -> file.getName().startsWith(ZooKeeperUtils.HA_STORAGE_SUBMITTED_EXECUTION_PLAN_PREFIX));
    }

    private String digestArguments() {
        return Digests.digestValues(Stream.of(
                clusterConfiguration.get(HighAvailabilityOptions.HA_CLUSTER_ID),
                clusterConfiguration.get(StateRecoveryOptions.SAVEPOINT_PATH, ""),
                options.reprocess(),
                options.savepoint() != null));
    }

    /**
     * If the checkpoint directory is accessible here, first records the job there as the current revision, so that a
     * later upgrade can roll back to it.
     *
     * @param flinkJar the jar that is being run
     */
    public void submit(JobPlan plan, Path flinkJar) throws Exception {
        ConfiguredJob job = configure(plan);
        if (isRecoverableApplication()) {
            Outages.retry(() -> ApplicationLaunch.of(digestArguments(), plan, recordRevision(job, flinkJar))
                    .save(getStateDirectory()));
        } else if (!checkpointDirectory.isLocal() || checkpointDirectory.exists()) {
            try {
                recordRevision(job, flinkJar);
            } catch (RetriableException inaccessible) {
                reportUnrecordedJob(inaccessible.getMessage());
            }
        } else {
            reportUnrecordedJob("The checkpoint directory " + checkpointDirectory + " does not exist on this machine.");
        }
        job.execute();
    }

    private static void reportUnrecordedJob(@Nullable String cause) {
        System.err.println(cause + " The job starts, but `eventd upgrade` cannot replace it.");
    }

    private ConfiguredJob configure(JobPlan plan) {
        ClusterDescriptor cluster = new ClusterDescriptor("", null, clusterConfiguration.toMap(), Map.of());
        return ConfiguredJob.of(plan, cluster, getStateDirectory());
    }

    private JobRevision recordRevision(ConfiguredJob job, Path flinkJar) {
        StateDirectory stateDirectory = getStateDirectory();
        // The restored savepoint may be outside the state directory.
        long precedingCheckpoint =
                Math.max(job.spec().epoch().firstCheckpointId() - 1, stateDirectory.getLatestSnapshotNumber());
        stateDirectory.deleteJobsDirectory();
        JobRevision revision =
                JobGraphStore.of(stateDirectory).add(job, JobArtifact.ofCurrentBuild(flinkJar), precedingCheckpoint);
        DeploymentState state = DeploymentState.read(stateDirectory);
        // The cluster's own file system plugin may be unable to replace a file.
        stateDirectory.deploymentStateFile().delete();
        state.withPipelineName(pipeline.name())
                .withCurrentRevision(revision, false)
                .save(stateDirectory);
        return revision;
    }

    private StateDirectory getStateDirectory() {
        return new StateDirectory(checkpointDirectory.resolve(pipeline.name()));
    }
}
