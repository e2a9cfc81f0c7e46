package io.eventd.aggregator.restore;

import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.CheckpointingOptions;

/** The layout of a pipeline's state in a directory or an object store, and its locks. */
public record StateDirectory(StoragePath root) {
    private static final String CLUSTER_LOCK_FILE = "aggregator.lock";
    private static final String JOBS_LOCK_FILE = "jobs.lock";

    public StateDirectory(Path localDirectory) {
        this(StoragePath.of(localDirectory));
    }

    /**
     * Returns the pipeline's directory in the object store that {@code flinkOptions} name, or else {@code
     * localDirectory}. It also configures this process's S3 client from those options.
     */
    public static StateDirectory open(String pipelineName, Map<String, String> flinkOptions, Path localDirectory) {
        S3FileSystemFactory.setClientOptions(flinkOptions);
        return findConfiguredLocation(flinkOptions)
                .map(checkpointDirectory -> new StateDirectory(checkpointDirectory.resolve(pipelineName)))
                .orElseGet(() -> new StateDirectory(localDirectory));
    }

    /** Returns the value of {@code execution.checkpointing.dir}, in which each pipeline has its own directory. */
    public static Optional<StoragePath> findConfiguredLocation(Map<String, String> flinkOptions) {
        return Optional.ofNullable(flinkOptions.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY.key()))
                .map(StoragePath::parse);
    }

    /** The cluster lock is held by the process whose managed cluster runs the job. */
    public Optional<StorageLock> tryLockCluster() {
        return StorageLock.tryAcquire(root.resolve(CLUSTER_LOCK_FILE), StorageLock.Mode.EXCLUSIVE);
    }

    /**
     * Acquires the cluster lock.
     *
     * @param mode shared among the JobManagers of a cluster with high availability
     * @throws FatalException if another cluster holds the lock
     */
    public StorageLock lockCluster(StorageLock.Mode mode) {
        return StorageLock.tryAcquire(root.resolve(CLUSTER_LOCK_FILE), mode)
                .orElseThrow(() -> new FatalException("Another eventd is using the data directory " + root
                        + (root.isLocal() ? ". Stop it, or choose another with --data." : ". Stop it.")));
    }

    /** The jobs lock is held while a job is started or stopped, by an upgrade or by the cluster's process. */
    public Optional<StorageLock> tryLockJobs() {
        return StorageLock.tryAcquire(root.resolve(JOBS_LOCK_FILE), StorageLock.Mode.EXCLUSIVE);
    }

    public StorageLock awaitJobsLock() {
        return Polling.waitFor(ChronoUnit.FOREVER.getDuration(), this::tryLockJobs)
                .orElseThrow();
    }

    /** In an object store, a lock leaves no file behind. */
    public List<StoragePath> listLockFiles() {
        return root.isLocal() ? List.of(root.resolve(CLUSTER_LOCK_FILE), root.resolve(JOBS_LOCK_FILE)) : List.of();
    }

    public CheckpointDirectory checkpoints() {
        return new CheckpointDirectory(root.resolve("checkpoints"));
    }

    public SavepointDirectory savepoints() {
        return new SavepointDirectory(root.resolve("savepoints"));
    }

    /**
     * Returns the latest complete checkpoint or savepoint. A savepoint commits no output, but it must be considered: a
     * job restored from an earlier checkpoint would reuse the savepoint's number, and the savepoint would then appear
     * to belong to that job's history.
     */
    public Optional<SnapshotHandle> findLatestSnapshot() {
        // Reading the savepoints takes long enough for a running job to delete the checkpoint that was the latest.
        Optional<SnapshotHandle> savepoint = savepoints().findLatest();
        Optional<SnapshotHandle> checkpoint = checkpoints().findLatest();
        long number = checkpoint.map(SnapshotHandle::number).orElse(0L);
        return savepoint.filter(saved -> saved.number() > number).or(() -> checkpoint);
    }

    /** Returns the number of the latest complete checkpoint or savepoint, or 0 if there is none. */
    public long getLatestSnapshotNumber() {
        return findLatestSnapshot().map(SnapshotHandle::number).orElse(0L);
    }

    /** Holds Flink's working files, which a killed process leaves behind. */
    public StoragePath tempDirectory() {
        return root.resolve("scratch");
    }

    /** Holds the cluster descriptor, the stored job graphs, and the files of Flink's high availability. */
    public StoragePath jobsDirectory() {
        return root.resolve("jobs");
    }

    /** Exists while the job that ZooKeeper would recover belongs to this state. */
    public StoragePath recoveryMarkerFile() {
        return jobsDirectory().resolve("zookeeper.marker");
    }

    /** The marker is deleted first, because ZooKeeper's data refers to the other files. */
    public void deleteJobsDirectory() {
        recoveryMarkerFile().delete();
        jobsDirectory().delete();
    }

    public StoragePath deploymentStateFile() {
        return root.resolve("releases.json");
    }
}
