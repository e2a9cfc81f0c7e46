package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.Deployment;
import io.eventd.aggregator.deploy.Outages;
import io.eventd.aggregator.storage.StorageLock;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Sleeps;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Monitors a job and its successors. If an upgrade command dies, it completes the upgrade.
 *
 * @param fatalErrorListener receives a failure that Flink retries, but that no restart can repair
 */
record JobMonitor(
        Deployment deployment, JobFailureListener failureListener, Consumer<FatalException> fatalErrorListener) {
    private static final Logger LOG = LoggerFactory.getLogger(JobMonitor.class);

    /**
     * Waits for a job that has no successor to terminate, and returns its failure, if any.
     *
     * @throws java.util.concurrent.CancellationException if the thread is interrupted
     */
    Optional<EventdException> awaitLastJob(JobID firstJobId) {
        JobID jobId = firstJobId;
        while (true) {
            Optional<EventdException> failure = awaitResult(jobId);
            Optional<JobStatusMessage> latest = Outages.retry(this::findLatestJobAfterUpgrade);
            JobID latestJobId = latest.map(JobStatusMessage::getJobId).orElse(jobId);
            if (!latestJobId.equals(jobId)) {
                LOG.info("After an upgrade, the pipeline runs as the Flink job {}.", latestJobId);
                jobId = latestJobId;
            } else if (latest.map(job -> job.getJobState().isGloballyTerminalState())
                    .orElse(true)) {
                return failure;
            }
        }
    }

    /** The request also ends if the job is suspended by an election. */
    private Optional<EventdException> awaitResult(JobID jobId) {
        try (JobFailureWatcher unused = new JobFailureWatcher(
                deployment.cluster(), jobId, deployment.stateDirectory(), failureListener, fatalErrorListener)) {
            return deployment.cluster().requestJobResult(jobId).get();
        } catch (InterruptedException interrupt) {
            throw Sleeps.createCancellation(interrupt);
        } catch (ExecutionException failure) {
            throw new CompletionException(failure.getCause());
        }
    }

    /** An upgrade holds the jobs lock until it has finished or its process has died. */
    private Optional<JobStatusMessage> findLatestJobAfterUpgrade() {
        try (StorageLock unused = deployment.stateDirectory().awaitJobsLock()) {
            deployment.completeInterruptedUpgrade();
            return deployment.cluster().findLatestJob(deployment.pipelineName());
        }
    }
}
