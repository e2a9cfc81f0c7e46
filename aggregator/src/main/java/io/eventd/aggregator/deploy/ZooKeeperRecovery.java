package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.Throwables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.runtime.highavailability.zookeeper.CuratorFrameworkWithUnhandledErrorListener;
import org.apache.flink.runtime.util.ZooKeeperUtils;
import org.apache.flink.shaded.curator5.org.apache.curator.framework.CuratorFramework;
import org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.data.Stat;
import org.apache.flink.util.function.FunctionUtils;

/**
 * The data from which Flink's ZooKeeper high availability recovers a managed cluster's job.
 *
 * @param options Flink's {@code high-availability} options
 */
public record ZooKeeperRecovery(Map<String, String> options) {
    private static final String OPTION_PREFIX = "high-availability";

    /** Allows for the sessions of JobManagers that were just killed. */
    private static final Duration SESSION_EXPIRY_TIMEOUT = Duration.ofSeconds(30);

    /** Returns empty unless {@code flinkOptions} select ZooKeeper. */
    public static Optional<ZooKeeperRecovery> find(Map<String, String> flinkOptions) {
        Map<String, String> options = new TreeMap<>(flinkOptions);
        options.keySet().removeIf(key -> !key.startsWith(OPTION_PREFIX));
        return Configuration.fromMap(options)
                        .get(HighAvailabilityOptions.HA_MODE)
                        .equalsIgnoreCase("zookeeper")
                ? Optional.of(new ZooKeeperRecovery(options))
                : Optional.empty();
    }

    /** Returns the options that a user need not set. */
    public static Map<String, String> createDefaults(String pipelineName, StateDirectory stateDirectory) {
        return Map.of(
                "high-availability.cluster-id", pipelineName,
                "high-availability.storageDir",
                        resolveStorageDirectory(stateDirectory).location(),
                // A killed leader is replaced only when its session has expired. Flink's default is a minute.
                "high-availability.zookeeper.client.session-timeout", "5s",
                "high-availability.zookeeper.client.connection-timeout", "5s",
                "high-availability.zookeeper.client.tolerate-suspended-connections", "true",
                // The slots outlast an election, so the job resumes on the TaskManagers that have compiled its code.
                "taskmanager.slot.timeout", "20s");
    }

    private static StoragePath resolveStorageDirectory(StateDirectory stateDirectory) {
        return stateDirectory.jobsDirectory().resolve("recovery");
    }

    /**
     * Deletes the stored jobs if the state was last used with other nodes or servers, and fails if a JobManager still
     * uses those. It must precede this process's cluster lock.
     */
    public void discardJobsOfOtherCluster(StateDirectory stateDirectory) {
        StoragePath marker = stateDirectory.recoveryMarkerFile();
        if (marker.exists() && !new String(marker.readBytes(), StandardCharsets.UTF_8).equals(toString())) {
            try (StorageLock unused = stateDirectory.lockCluster(StorageLock.Mode.EXCLUSIVE)) {
                stateDirectory.deleteJobsDirectory();
            }
        }
    }

    /**
     * Deletes the data unless it belongs to {@code stateDirectory}. It does not after a job has run there without
     * ZooKeeper, as in the upgrade of a stopped pipeline, because that job deleted the checkpoint to be recovered.
     */
    public void discardStaleData(StateDirectory stateDirectory) {
        StoragePath marker = stateDirectory.recoveryMarkerFile();
        // Another JobManager may have written the marker, and may hold the lock for as long as Kafka is unavailable.
        Polling.waitUntil(ChronoUnit.FOREVER.getDuration(), () -> marker.exists() || tryInitialize(stateDirectory));
    }

    private boolean tryInitialize(StateDirectory stateDirectory) {
        try (StorageLock lock = stateDirectory.tryLockJobs().orElse(null)) {
            if (lock != null && !stateDirectory.recoveryMarkerFile().exists()) {
                deleteData();
                resolveStorageDirectory(stateDirectory)
                        .toLocalPath()
                        .ifPresent(ZooKeeperRecovery::createPrivateDirectory);
                stateDirectory.recoveryMarkerFile().writeBytes(toString().getBytes(StandardCharsets.UTF_8));
            }
            return lock != null;
        }
    }

    /** Flink stores the job graph there, which contains the connection settings. */
    private static void createPrivateDirectory(Path directory) {
        try {
            Files.setPosixFilePermissions(
                    Files.createDirectories(directory), PosixFilePermissions.fromString("rwx------"));
        } catch (IOException failure) {
            throw new FatalException("Cannot use the data directory " + directory + ": " + failure, failure);
        }
    }

    /** Deletes the cluster's nodes, unless a JobManager is using them. */
    public void deleteData() {
        // Every failure of a request is also thrown.
        try (CuratorFrameworkWithUnhandledErrorListener connection =
                ZooKeeperUtils.startCuratorFramework(Configuration.fromMap(options), failure -> {})) {
            CuratorFramework client = connection.asCuratorFramework();
            String latch = ZooKeeperUtils.generateZookeeperPath(
                    ZooKeeperUtils.getLeaderPath(), ZooKeeperUtils.getLeaderLatchPath());
            Supplier<Stat> contenders =
                    FunctionUtils.uncheckedSupplier(() -> client.checkExists().forPath(latch));
            if (!Polling.waitUntil(SESSION_EXPIRY_TIMEOUT, () -> {
                Stat stat = contenders.get();
                return stat == null || stat.getNumChildren() == 0;
            })) {
                throw new FatalException("Another Flink cluster is using " + this
                        + ". Stop it, or choose another high-availability.cluster-id.");
            }
            ZooKeeperUtils.deleteZNode(client.usingNamespace(null), "/" + client.getNamespace());
        } catch (EventdException failure) {
            throw failure;
        } catch (Exception failure) {
            throw new RetriableException(
                    "Cannot use " + this + ": " + Throwables.getRootCauseMessage(failure)
                            + ". Check high-availability.zookeeper.quorum.",
                    failure);
        }
    }

    /** The marker file stores this text. It omits the other options, which may contain secrets. */
    @Override
    public String toString() {
        Configuration configuration = Configuration.fromMap(options);
        return ZooKeeperUtils.generateZookeeperPath(
                        configuration.get(HighAvailabilityOptions.HA_ZOOKEEPER_ROOT),
                        configuration.get(HighAvailabilityOptions.HA_CLUSTER_ID))
                + " in ZooKeeper at " + configuration.get(HighAvailabilityOptions.HA_ZOOKEEPER_QUORUM, "(not set)");
    }
}
