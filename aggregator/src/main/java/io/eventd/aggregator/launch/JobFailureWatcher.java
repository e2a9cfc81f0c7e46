package io.eventd.aggregator.launch;

import io.eventd.aggregator.deploy.FlinkClusterClient;
import io.eventd.aggregator.failure.DamagedStateErrors;
import io.eventd.aggregator.restore.CheckpointDirectory;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls Flink for restarts and failed checkpoints, and reports them to a listener. It also logs the cause of each
 * restart in one line, because Flink's own log is off by default.
 */
final class JobFailureWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(JobFailureWatcher.class);
    private static final long POLL_INTERVAL_SECONDS = 3;

    /** A restart replaces the working files of RocksDB, so damage that outlasts several is in the checkpoint. */
    private static final int MAX_DAMAGED_STATE_FAILURES = 3;

    private final ScheduledExecutorService executor =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("eventd-failure-watch"));
    private final FlinkClusterClient cluster;
    private final JobID job;
    private final StateDirectory stateDirectory;
    private final JobFailureListener listener;
    private final Consumer<FatalException> fatalErrorListener;
    private long lastRestartTimestamp;
    private long lastReportedTimestamp;

    /** @param fatalErrorListener receives a failure that Flink retries, but that no restart can repair */
    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the executor is shut down.
    JobFailureWatcher(
            FlinkClusterClient cluster,
            JobID job,
            StateDirectory stateDirectory,
            JobFailureListener listener,
            Consumer<FatalException> fatalErrorListener) {
        this.cluster = cluster;
        this.job = job;
        this.stateDirectory = stateDirectory;
        this.listener = listener;
        this.fatalErrorListener = fatalErrorListener;
        executor.scheduleWithFixedDelay(
                this::pollFailures, POLL_INTERVAL_SECONDS, POLL_INTERVAL_SECONDS, TimeUnit.SECONDS);
    }

    /** A checkpoint that a restart aborts fails with no useful cause, so the restart takes precedence. */
    private void pollFailures() {
        cluster.findLastFailure(job)
                .filter(restart -> restart.timestamp() > lastRestartTimestamp)
                .ifPresentOrElse(
                        this::reportRestart,
                        () -> cluster.findLastCheckpointFailure(job)
                                .filter(failure -> failure.timestamp() > lastReportedTimestamp)
                                .ifPresent(failure ->
                                        reportFailure(failure.timestamp(), appendWriteError(failure.message()))));
    }

    private void reportRestart(FlinkClusterClient.JobFailure restart) {
        if (!executor.isShutdown()) {
            lastRestartTimestamp = restart.timestamp();
            boolean isFileMissing = DamagedStateErrors.indicatesMissingFile(restart.rootCause());
            String cause = appendWriteError(restart.rootCause())
                    + (isFileMissing && stateDirectory.root().isLocal()
                            ? ". Check that every TaskManager has this directory at the same path."
                            : "");
            LOG.warn("The aggregator restarted from its last checkpoint after a failure: {}", cause);
            reportFailure(restart.timestamp(), cause);
            if (restart.damagedStateCount() >= MAX_DAMAGED_STATE_FAILURES) {
                reportDamage(restart.rootCause(), isFileMissing);
            }
        }
    }

    /** A file that only a TaskManager lacks is no damage: the job recovers once that machine has the directory. */
    private void reportDamage(String rootCause, boolean isFileMissing) {
        CheckpointDirectory checkpoints = stateDirectory.checkpoints();
        if (!isFileMissing) {
            fatalErrorListener.accept(
                    DamagedStateErrors.createException(checkpoints.root().toString(), rootCause));
            return;
        }
        try {
            checkpoints.requireCompleteFiles();
        } catch (FatalException damage) {
            fatalErrorListener.accept(damage);
        } catch (RetriableException outage) {
            LOG.warn("{} The checkpoint is checked again after the next restart.", outage.getMessage());
        }
    }

    private void reportFailure(long timestampMillis, String cause) {
        lastReportedTimestamp = Math.max(lastReportedTimestamp, timestampMillis);
        listener.onFailure(lastReportedTimestamp, cause);
    }

    /** Flink's REST API omits the I/O error behind a failed checkpoint. */
    private String appendWriteError(String cause) {
        return stateDirectory
                .checkpoints()
                .findWriteError()
                .map(error -> cause + " (" + error + ")")
                .orElse(cause);
    }

    @Override
    public void close() {
        executor.shutdownNow();
    }
}
