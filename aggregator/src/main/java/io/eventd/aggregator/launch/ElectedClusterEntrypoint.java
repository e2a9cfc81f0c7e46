package io.eventd.aggregator.launch;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.highavailability.HighAvailabilityServices;
import org.apache.flink.runtime.leaderelection.LeaderContender;
import org.apache.flink.runtime.leaderelection.LeaderElection;
import org.apache.flink.runtime.rpc.RpcSystemUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A session cluster that shares its leadership with one more contender. Flink holds a single election for each process,
 * so that contender leads exactly while the process's Dispatcher does.
 */
final class ElectedClusterEntrypoint extends StandaloneSessionClusterEntrypoint {
    private volatile @Nullable LeaderElection election;

    ElectedClusterEntrypoint(Configuration configuration) {
        super(configuration);
    }

    @Override
    protected HighAvailabilityServices createHaServices(
            Configuration configuration, Executor executor, RpcSystemUtils rpcSystemUtils) throws Exception {
        HighAvailabilityServices services = super.createHaServices(configuration, executor, rpcSystemUtils);
        // Flink offers elections only for its own components. No submitted job has this id.
        election = services.getJobManagerLeaderElection(HighAvailabilityServices.DEFAULT_JOB_ID);
        return services;
    }

    /** The cluster must have been started. */
    void joinElection(LeaderContender contender) throws Exception {
        Objects.requireNonNull(election).startLeaderElection(contender);
    }

    /** Flink requires that every contender has left before the election's service is closed. */
    @Override
    protected CompletableFuture<Void> stopClusterServices(boolean cleanupHaData) {
        IOUtils.closeQuietly(election);
        return super.stopClusterServices(cleanupHaData);
    }
}
