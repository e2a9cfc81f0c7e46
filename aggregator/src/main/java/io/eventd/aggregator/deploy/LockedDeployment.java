package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** A deployment on another process's cluster, with the jobs lock held for the duration of a command. */
public record LockedDeployment(Deployment deployment, StorageLock lock) implements AutoCloseable {
    /** Allows for a managed cluster that is starting, or is checking why a job ended. */
    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(20);

    /** The options of an external cluster that locate its object store. Its REST API masks the secret key. */
    private static final Set<String> S3_ADDRESS_OPTIONS = Set.of("s3.endpoint", "s3.region", "s3.path-style-access");

    /** Returns empty if no process holds the directory's cluster lock, that is, if the pipeline is stopped. */
    public static Optional<LockedDeployment> findOnManagedCluster(String pipelineName, StateDirectory stateDirectory) {
        if (!stateDirectory.deploymentStateFile().exists()
                && !stateDirectory.jobsDirectory().exists()
                && stateDirectory.findLatestSnapshot().isEmpty()) {
            throw new FatalException("No pipeline has run in " + stateDirectory.root()
                    + ". Specify its data directory with --data, or its Flink cluster with --flink.");
        }
        DeploymentState.requirePipelineName(stateDirectory, pipelineName);
        StorageLock lock = acquireJobsLock(stateDirectory);
        try {
            Optional<StorageLock> freeClusterLock = stateDirectory.tryLockCluster();
            freeClusterLock.ifPresent(StorageLock::close);
            Optional<ClusterDescriptor> descriptor =
                    freeClusterLock.isPresent() ? Optional.empty() : ClusterDescriptor.find(stateDirectory);
            if (descriptor.isEmpty()) {
                lock.close();
            }
            return descriptor.map(found -> new LockedDeployment(
                    new Deployment(pipelineName, stateDirectory, FlinkClusterClient.connect(found), found), lock));
        } catch (RuntimeException failure) {
            lock.close();
            throw failure;
        }
    }

    /**
     * Connects to a cluster that has only Flink on its classpath.
     *
     * @param addresses the REST addresses of its JobManagers. A standby forwards requests to the leader
     * @param checkpointDirectory the job's {@code execution.checkpointing.dir}; null to use the pipeline file's, or else
     *     the cluster's
     */
    public static LockedDeployment connectToExternalCluster(
            Pipeline pipeline, List<String> addresses, @Nullable Path checkpointDirectory) {
        FlinkClusterClient cluster = connectToAny(addresses, pipeline.name());
        try {
            Map<String, String> clusterOptions = cluster.getConfigOptions();
            Map<String, String> storageOptions = new HashMap<>(clusterOptions);
            storageOptions.keySet().retainAll(S3_ADDRESS_OPTIONS);
            storageOptions.putAll(pipeline.flink());
            S3FileSystemFactory.setClientOptions(storageOptions);

            StoragePath location = StateDirectory.findConfiguredLocation(pipeline.flink())
                    .or(() -> Optional.ofNullable(checkpointDirectory).map(StoragePath::of))
                    .orElseGet(() -> getCheckpointDirectory(cluster.address(), clusterOptions));
            requireExternalState(location, pipeline.name());
            StateDirectory stateDirectory = new StateDirectory(location.resolve(pipeline.name()));
            StorageLock lock = acquireJobsLock(stateDirectory);
            JobRevision current = DeploymentState.read(stateDirectory).currentRevision();
            String parallelism = current != null
                    ? Integer.toString(current.parallelism())
                    : clusterOptions.getOrDefault(JobRevision.PARALLELISM_KEY, "1");
            ClusterDescriptor descriptor = new ClusterDescriptor(
                    cluster.address(), null, Map.of(JobRevision.PARALLELISM_KEY, parallelism), Map.of());
            return new LockedDeployment(new Deployment(pipeline.name(), stateDirectory, cluster, descriptor), lock);
        } catch (RuntimeException failure) {
            cluster.close();
            throw failure;
        }
    }

    /** Returns a client for the first JobManager that responds, or throws the failure of the last. */
    private static FlinkClusterClient connectToAny(List<String> addresses, String pipelineName) {
        FlinkClusterClient cluster = FlinkClusterClient.connect(addresses.getFirst());
        try {
            cluster.findRunningJob(pipelineName);
            return cluster;
        } catch (RetriableException failure) {
            cluster.close();
            if (addresses.size() == 1) {
                throw failure;
            }
            return connectToAny(addresses.subList(1, addresses.size()), pipelineName);
        }
    }

    private static StoragePath getCheckpointDirectory(String address, Map<String, String> clusterOptions) {
        String option = CheckpointingOptions.CHECKPOINTS_DIRECTORY.key();
        StoragePath location = Configuration.fromMap(clusterOptions)
                .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
                .map(StoragePath::parse)
                .orElseThrow(() -> new FatalException("Flink at " + address + " sets no " + option
                        + ". Pass the job's value with --data; if eventd started that cluster, omit --flink."));
        if (!location.isLocal() && !location.location().startsWith("s3://")) {
            throw new FatalException(
                    "eventd reads state only from a mounted file system or from s3://, and the cluster's " + option
                            + " has another scheme. Use `flink stop` and `flink run -s`.");
        }
        return location;
    }

    private static void requireExternalState(StoragePath location, String pipelineName) {
        if (location.isLocal() && !location.exists()) {
            throw new FatalException("The cluster's checkpoint directory " + location
                    + " does not exist on this machine. Run this command where it is mounted under the same path.");
        }
        StoragePath managedRoot = location.resolve(location.isLocal() ? "aggregator" : pipelineName);
        if (ClusterDescriptor.find(new StateDirectory(managedRoot)).isPresent()) {
            throw new FatalException(
                    location + " is the data directory of a cluster that eventd manages. Omit --flink.");
        }
    }

    private static StorageLock acquireJobsLock(StateDirectory stateDirectory) {
        return Polling.waitFor(LOCK_TIMEOUT, stateDirectory::tryLockJobs)
                .orElseThrow(() -> new RetriableException("The pipeline in " + stateDirectory.root()
                        + " is being started or upgraded. Try again when that has finished."));
    }

    @Override
    public void close() {
        try (lock) {
            deployment.cluster().close();
        }
    }
}
