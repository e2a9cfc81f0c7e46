package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.ClusterDescriptor;
import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.deploy.JobArtifact;
import io.eventd.aggregator.deploy.StartupSubmitter;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Throwables;
import io.eventd.core.config.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;

/**
 * Supervises the pipeline of a managed cluster with one JobManager. It locks the state directory, starts the first job, and runs a
 * {@link JobMonitor} for it.
 */
final class JobSupervisor implements AutoCloseable {

    private final StateDirectory stateDirectory;
    private final StoragePath tempDirectory;
    private final StorageLock clusterLock;

    /**
     * The jobs lock, held from before the cluster starts until the first job is submitted, so that an upgrade command
     * that outlived the previous cluster cannot submit to this one.
     */
    private final StorageLock startupLock;

    private final CompletableFuture<Void> termination = new CompletableFuture<>();
    private volatile @Nullable Thread monitorThread;
    private volatile JobFailureListener failureListener = JobFailureListener.NONE;

    /** @param localDirectory holds Flink's working files, even if {@code stateDirectory} is in an object store */
    JobSupervisor(StateDirectory stateDirectory, Path localDirectory) {
        this.stateDirectory = stateDirectory;
        tempDirectory = new StateDirectory(localDirectory).tempDirectory();
        clusterLock = stateDirectory.lockCluster(StorageLock.Mode.EXCLUSIVE);
        try {
            startupLock = stateDirectory.awaitJobsLock();
        } catch (RuntimeException failure) {
            clusterLock.close();
            throw failure;
        }
        try {
            stateDirectory.deleteJobsDirectory();
            tempDirectory.delete();
            Files.createDirectories(tempDirectory.toLocalPath().orElseThrow());
        } catch (IOException | EventdException failure) {
            close();
            throw new FatalException(
                    "Cannot use the data directory " + stateDirectory.root() + ": " + Throwables.getRootCause(failure),
                    failure);
        }
    }

    void setFailureListener(JobFailureListener listener) {
        failureListener = listener;
    }

    private void reportFailure(long timestampMillis, String cause) {
        failureListener.onFailure(timestampMillis, cause);
    }

    /** Returns the Flink options that put its working files in the data directory. */
    Map<String, String> getTempDirectoryOptions() {
        return Map.of("io.tmp.dirs", tempDirectory.toString(), "web.tmpdir", tempDirectory.toString());
    }

    /**
     * Waits for Kafka, starts the job from the latest snapshot, and makes the cluster available to upgrades.
     *
     * @param defaults Flink options that the pipeline file overrides
     * @param overrides Flink options that override the pipeline file
     */
    void startStreamJob(
            FlinkClusterClient cluster,
            Pipeline pipeline,
            RestoreOptions options,
            Map<String, String> defaults,
            Map<String, String> overrides) {
        JobArtifact artifact = JobArtifact.ofCurrentBuild(null);
        var descriptor = new ClusterDescriptor(
                cluster.address(),
                artifact.computeBuildId(),
                defaults,
                S3FileSystemFactory.removeClientOptions(overrides));
        Deployment deployment = new Deployment(pipeline.name(), stateDirectory, cluster, descriptor);
        JobID jobId = StartupSubmitter.submit(deployment, pipeline, options, artifact);
        descriptor.save(stateDirectory);
        startMonitoring(deployment, jobId);
    }

    /** Releases the jobs lock, and monitors a job that was submitted while it was held. */
    void startMonitoring(Deployment deployment, JobID firstJobId) {
        startupLock.close();
        monitorThread = Thread.ofPlatform().name("eventd-supervisor").daemon().start(() -> {
            try {
                new JobMonitor(deployment, this::reportFailure, termination::completeExceptionally)
                        .awaitLastJob(firstJobId)
                        .ifPresentOrElse(termination::completeExceptionally, () -> termination.complete(null));
            } catch (CancellationException stopped) {
                termination.complete(null);
            } catch (RuntimeException failure) {
                termination.completeExceptionally(failure);
            }
        });
    }

    /** Completes when a job is cancelled with no successor, and fails if a job fails without restart. */
    CompletableFuture<Void> termination() {
        return termination;
    }

    /** Must be called before the cluster shuts down, which would otherwise be reported as a job failure. */
    void stopMonitoring() {
        termination.complete(null);
        Optional.ofNullable(monitorThread).ifPresent(Thread::interrupt);
    }

    /** Must be called after the cluster has shut down. Deletes the job graphs, which contain connection settings. */
    @Override
    public void close() {
        stopMonitoring();
        stateDirectory.jobsDirectory().deleteQuietly();
        startupLock.close();
        clusterLock.close();
    }
}
