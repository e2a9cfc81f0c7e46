package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.deploy.JobTakeover;
import io.eventd.aggregator.deploy.Outages;
import io.eventd.aggregator.storage.StorageLock;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.leaderelection.LeaderContender;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Supervises the pipeline of a cluster with high availability, whenever this JobManager is its leader. */
final class LeaderSupervisor implements LeaderContender, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderSupervisor.class);

    private final JobTakeover takeover;
    private final Deployment deployment;
    private final JobFailureListener failureListener;
    private final CompletableFuture<Void> termination = new CompletableFuture<>();
    /** Runs for the current term of leadership. */
    private @Nullable Thread leaderThread;

    LeaderSupervisor(FlinkClusterClient cluster, JobTakeover takeover, JobFailureListener failureListener) {
        this.takeover = takeover;
        this.failureListener = failureListener;
        deployment = takeover.createDeployment(cluster);
        LOG.info("This JobManager stands by until it is elected.");
    }

    /** Completes when a job is cancelled with no successor, and fails if a job fails without restart. */
    CompletableFuture<Void> termination() {
        return termination;
    }

    @Override
    public synchronized void grantLeadership(UUID sessionId) {
        if (!termination.isDone()) {
            LOG.info("This JobManager is the leader.");
            leaderThread =
                    Thread.ofPlatform().name("eventd-supervisor").daemon().start(this::supervise);
        }
    }

    @Override
    public synchronized void revokeLeadership() {
        if (leaderThread != null) {
            LOG.warn("This JobManager is no longer the leader.");
            leaderThread.interrupt();
            leaderThread = null;
        }
    }

    @Override
    public void handleError(Exception failure) {
        termination.completeExceptionally(failure);
    }

    private void supervise() {
        try {
            JobID jobId = Outages.retry(() -> {
                try (StorageLock unused = deployment.stateDirectory().awaitJobsLock()) {
                    return takeover.takeOver(deployment);
                }
            });
            endProcess(new JobMonitor(deployment, failureListener, termination::completeExceptionally)
                    .awaitLastJob(jobId)
                    .orElse(null));
        } catch (RuntimeException failure) {
            endProcess(failure);
        }
    }

    /** Ignores the outcome of a term that has ended, because the process then only stands by again. */
    private synchronized void endProcess(@Nullable RuntimeException failure) {
        if (!Thread.currentThread().equals(leaderThread)) {
            return;
        }
        if (failure == null) {
            termination.complete(null);
        } else {
            termination.completeExceptionally(failure);
        }
    }

    /** Must be called before the cluster shuts down, which would otherwise be reported as a job failure. */
    @Override
    public synchronized void close() {
        termination.complete(null);
        revokeLeadership();
    }
}
