package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.deploy.FlinkConfigurations;
import io.eventd.aggregator.deploy.JobTakeover;
import io.eventd.aggregator.deploy.ZooKeeperRecovery;
import io.eventd.aggregator.restore.RestoreOptions;
import io.eventd.aggregator.storage.S3FileSystemFactory;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.entrypoint.ClusterEntrypoint;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.jobmanager.HighAvailabilityMode;

/**
 * A JobManager that runs one pipeline on the TaskManagers that register with it. It needs no high-availability service:
 * after a restart it restores the latest checkpoint in the state directory, which the TaskManagers share. With
 * ZooKeeper, it does so only while it is the leader.
 */
public final class JobManagerProcess {
    private static final Map<String, String> DEFAULTS = Map.of(
            "parallelism.default", "2",
            "slot.request.timeout", "1min");

    private JobManagerProcess() {}

    /** Blocks until the job is cancelled or fails without restart, or the process receives a stop signal. */
    public static void run(
            Pipeline pipeline,
            Path dataDirectory,
            Map<String, String> flinkOptions,
            RestoreOptions options,
            JobFailureListener failureListener) {
        try {
            ClusterSettings settings = ClusterSettings.resolve(pipeline, dataDirectory, flinkOptions);
            Optional<ZooKeeperRecovery> recovery = ZooKeeperRecovery.find(settings.flinkOptions());
            if (recovery.isPresent()) {
                Map<String, String> overrides = new HashMap<>(recovery.get().options());
                overrides.putAll(S3FileSystemFactory.removeClientOptions(flinkOptions));
                var takeover = new JobTakeover(settings.stateDirectory(), pipeline, options, DEFAULTS, overrides);
                runWithStandbys(settings, recovery.get(), takeover, failureListener);
            } else {
                runAlone(pipeline, dataDirectory, settings, flinkOptions, options, failureListener);
            }
        } catch (Exception failure) {
            EventdException cause = ExceptionUtils.throwableOfType(failure, EventdException.class);
            throw cause != null
                    ? cause
                    : new FatalException(
                            "The JobManager failed: " + ExceptionUtils.getRootCauseMessage(failure), failure);
        }
    }

    private static void runAlone(
            Pipeline pipeline,
            Path dataDirectory,
            ClusterSettings settings,
            Map<String, String> flinkOptions,
            RestoreOptions options,
            JobFailureListener failureListener)
            throws Exception {
        try (JobSupervisor supervisor = new JobSupervisor(settings.stateDirectory(), dataDirectory)) {
            supervisor.setFailureListener(failureListener);
            Configuration configuration = FlinkConfigurations.forCluster(
                    List.of(DEFAULTS, supervisor.getTempDirectoryOptions(), settings.flinkOptions()));
            StandaloneSessionClusterEntrypoint entrypoint = new StandaloneSessionClusterEntrypoint(configuration);
            entrypoint.startCluster();
            try (entrypoint;
                    FlinkClusterClient client = connectToOwnCluster(entrypoint, configuration);
                    AutoCloseable unused = supervisor::stopMonitoring) {
                supervisor.startStreamJob(client, pipeline, options, DEFAULTS, flinkOptions);
                CompletableFuture.anyOf(supervisor.termination(), entrypoint.getTerminationFuture())
                        .get();
            }
        }
    }

    private static void runWithStandbys(
            ClusterSettings settings,
            ZooKeeperRecovery recovery,
            JobTakeover takeover,
            JobFailureListener failureListener)
            throws Exception {
        recovery.discardJobsOfOtherCluster(settings.stateDirectory());
        try (StorageLock unused = settings.stateDirectory().lockCluster(StorageLock.Mode.SHARED)) {
            recovery.discardStaleData(settings.stateDirectory());
            Configuration configuration = FlinkConfigurations.forCluster(List.of(DEFAULTS, settings.flinkOptions()));
            ElectedClusterEntrypoint entrypoint = new ElectedClusterEntrypoint(configuration);
            entrypoint.startCluster();
            ClassPreloader.preloadForTakeover();
            try (entrypoint;
                    FlinkClusterClient client = connectToOwnCluster(entrypoint, configuration);
                    LeaderSupervisor supervisor = new LeaderSupervisor(client, takeover, failureListener)) {
                entrypoint.joinElection(supervisor);
                CompletableFuture.anyOf(supervisor.termination(), entrypoint.getTerminationFuture())
                        .get();
            }
        }
    }

    private static FlinkClusterClient connectToOwnCluster(ClusterEntrypoint entrypoint, Configuration configuration)
            throws Exception {
        Configuration clientConfiguration = new Configuration(configuration)
                .set(RestOptions.PORT, entrypoint.getRestPort())
                .set(HighAvailabilityOptions.HA_MODE, HighAvailabilityMode.NONE.name());
        return new FlinkClusterClient(new RestClusterClient<>(clientConfiguration, StandaloneClusterId.getInstance()));
    }
}
