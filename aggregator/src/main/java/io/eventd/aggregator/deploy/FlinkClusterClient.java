package io.eventd.aggregator.deploy;

import io.eventd.aggregator.failure.DamagedStateErrors;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.Sleeps;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.core.execution.CheckpointType;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.SerializedThrowable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** A client for a Flink cluster. Its methods throw {@link RetriableException} if a request fails or times out. */
public final class FlinkClusterClient implements AutoCloseable {
    private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(5);
    private static final int HTTP_TIMEOUT_MILLIS = 10_000;
    private static final int FAILOVER_RETRY_COUNT = 30;
    private static final String CAUSE_PREFIX = "Caused by: ";

    private final ClusterClient<?> client;
    private final String address;

    /**
     * A failure after which the job restarted.
     *
     * @param damagedStateCount the consecutive failures on unreadable state since the last completed checkpoint
     */
    public record JobFailure(long timestamp, int recentFailureCount, long damagedStateCount, String rootCause) {}

    public record CheckpointFailure(long timestamp, String message) {}

    public FlinkClusterClient(ClusterClient<?> client) {
        this.client = client;
        address = client.getWebInterfaceURL();
    }

    /** Connects to a REST address, such as {@code http://localhost:8081}. */
    public static FlinkClusterClient connect(String address) {
        URI uri = URI.create(address);
        return connect(
                address,
                Configuration.fromMap(Map.of("rest.retry.max-attempts", "5", "rest.retry.delay", "1s"))
                        .set(RestOptions.ADDRESS, uri.getHost())
                        .set(RestOptions.PORT, uri.getPort() < 0 ? 80 : uri.getPort()));
    }

    /** With high availability, each request goes to the current leader, and is retried for the duration of a failover. */
    static FlinkClusterClient connect(ClusterDescriptor cluster) {
        return cluster.findRecovery()
                .map(recovery -> connect(
                        cluster.address(),
                        Configuration.fromMap(recovery.options())
                                .set(RestOptions.RETRY_MAX_ATTEMPTS, FAILOVER_RETRY_COUNT)
                                .set(RestOptions.RETRY_DELAY, Duration.ofSeconds(1))))
                .orElseGet(() -> connect(cluster.address()));
    }

    private static FlinkClusterClient connect(String address, Configuration configuration) {
        try {
            return new FlinkClusterClient(new RestClusterClient<>(configuration, StandaloneClusterId.getInstance()));
        } catch (Exception failure) {
            throw new RetriableException(
                    "Cannot reach Flink at " + address + ": " + describeRootCause(failure), failure);
        }
    }

    public String address() {
        return address;
    }

    /** Returns the running job with this name or, if there is none, the one that started last. */
    public Optional<JobStatusMessage> findLatestJob(String jobName) {
        return awaitResponse("list its jobs", REQUEST_TIMEOUT, client::listJobs).stream()
                .filter(job -> job.getJobName().equals(jobName))
                .max(Comparator.comparing(
                                (JobStatusMessage job) -> !job.getJobState().isGloballyTerminalState())
                        .thenComparingLong(JobStatusMessage::getStartTime));
    }

    Optional<JobID> findRunningJob(String jobName) {
        return findLatestJob(jobName)
                .filter(job -> !job.getJobState().isGloballyTerminalState())
                .map(JobStatusMessage::getJobId);
    }

    JobID submitJob(JobGraph graph) {
        graph.setJobID(new JobID());
        try (DownloadedJars unused = DownloadedJars.replaceRemoteJars(graph)) {
            return awaitResponse("accept the job", REQUEST_TIMEOUT, () -> client.submitJob(graph));
        }
    }

    JobStatus getJobStatus(JobID job) {
        return awaitResponse("report the job's status", REQUEST_TIMEOUT, () -> client.getJobStatus(job));
    }

    /** Blocks until the job is in a terminal state, whether or not the cancellation caused that. */
    void cancelJob(JobID job) {
        try {
            awaitResponse("cancel the job", REQUEST_TIMEOUT, () -> client.cancel(job));
        } catch (RetriableException failure) {
            if (!getJobStatus(job).isGloballyTerminalState()) {
                throw failure;
            }
        }
        if (!Polling.waitUntil(REQUEST_TIMEOUT, () -> getJobStatus(job).isGloballyTerminalState())) {
            throw new RetriableException("Flink at " + address + " did not terminate the job " + job + " within "
                    + REQUEST_TIMEOUT.toSeconds() + " s.");
        }
    }

    StoragePath triggerSavepoint(JobID job, StoragePath directory, SavepointFormatType format, Duration timeout) {
        String location = awaitResponse(
                "take a savepoint", timeout, () -> client.triggerSavepoint(job, directory.location(), format));
        return StoragePath.parse(location);
    }

    public void triggerCheckpoint(JobID job, Duration timeout) {
        awaitResponse("take a checkpoint", timeout, () -> client.triggerCheckpoint(job, CheckpointType.CONFIGURED));
    }

    /** Completes when the job terminates: with its failure, or empty if it finished or was cancelled. */
    public CompletableFuture<Optional<EventdException>> requestJobResult(JobID job) {
        return client.requestJobResult(job)
                .handle((result, failure) -> Optional.<Throwable>ofNullable(failure)
                        .or(() -> result.getSerializedThrowable())
                        .map(FlinkClusterClient::toEventdException));
    }

    /** Returns the last failed checkpoint. The job restarts after one only if its options tolerate no more. */
    public Optional<CheckpointFailure> findLastCheckpointFailure(JobID job) {
        return Optional.of(getJsonOrEmpty("/jobs/" + job + "/checkpoints").at("/latest/failed"))
                .filter(failed ->
                        failed.isObject() && !failed.path("is_savepoint").asBoolean(false))
                .map(failed -> new CheckpointFailure(
                        failed.path("failure_timestamp").asLong(0),
                        failed.path("failure_message").asString("")));
    }

    public Optional<JobFailure> findLastFailure(JobID job) {
        JsonNode failures =
                getJsonOrEmpty("/jobs/" + job + "/exceptions?maxExceptions=5").at("/exceptionHistory/entries");
        long lastCheckpointTimestamp = getJsonOrEmpty("/jobs/" + job + "/checkpoints")
                .at("/latest/completed/latest_ack_timestamp")
                .asLong(0);
        long damagedStateCount = failures.valueStream()
                .filter(failure -> failure.path("timestamp").asLong(0) > lastCheckpointTimestamp)
                .map(FlinkClusterClient::extractRootCause)
                .takeWhile(DamagedStateErrors::indicatesDamage)
                .count();
        return failures.valueStream()
                .findFirst()
                .map(latest -> new JobFailure(
                        latest.path("timestamp").asLong(0),
                        failures.size(),
                        damagedStateCount,
                        extractRootCause(latest)));
    }

    private static String extractRootCause(JsonNode failure) {
        return failure.path("stacktrace")
                .asString("")
                .lines()
                .reduce((root, line) -> line.startsWith(CAUSE_PREFIX) ? line.substring(CAUSE_PREFIX.length()) : root)
                .orElse("");
    }

    /**
     * Returns an error message if the cluster has fewer than {@code requiredSlots} free slots.
     *
     * @param releasedSlots the slots that a job which is about to stop will release
     */
    Optional<String> checkFreeSlots(int requiredSlots, int releasedSlots) {
        JsonNode overview = getJsonOrEmpty("/overview");
        int availableSlots = Math.min(
                overview.path("slots-total").asInt(requiredSlots),
                overview.path("slots-available").asInt(requiredSlots) + releasedSlots);
        return availableSlots >= requiredSlots
                ? Optional.empty()
                : Optional.of("A parallelism of " + requiredSlots + " needs as many slots, and the cluster has "
                        + availableSlots + " for it. Add TaskManagers, or lower parallelism.default.");
    }

    /** Returns the cluster's Flink version, such as {@code 2.3.0}, or an empty string if it is unavailable. */
    String getFlinkVersion() {
        return getJsonOrEmpty("/config").path("flink-version").asString("");
    }

    /** Returns an empty map if the cluster's configuration is unavailable. */
    Map<String, String> getConfigOptions() {
        return getJsonOrEmpty("/jobmanager/config")
                .valueStream()
                .collect(Collectors.toMap(
                        option -> option.path("key").asString(""),
                        option -> option.path("value").asString("")));
    }

    /** For optional information that {@link ClusterClient} does not expose. Returns a missing node on any error, or if no leader is known. */
    private JsonNode getJsonOrEmpty(String path) {
        try {
            URLConnection connection =
                    URI.create(client.getWebInterfaceURL() + path).toURL().openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout(HTTP_TIMEOUT_MILLIS);
            connection.setReadTimeout(HTTP_TIMEOUT_MILLIS);
            try (InputStream json = connection.getInputStream()) {
                return JsonMapper.shared().readTree(json);
            }
        } catch (IOException | JacksonException | IllegalArgumentException unavailable) {
            return MissingNode.getInstance();
        }
    }

    private <T> T awaitResponse(String action, Duration timeout, Callable<CompletableFuture<T>> request) {
        try {
            return request.call().get(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupt) {
            throw Sleeps.createCancellation(interrupt);
        } catch (Exception failure) {
            String reason = failure instanceof TimeoutException
                    ? "no response within " + timeout.toSeconds() + " s"
                    : describeRootCause(failure);
            throw new RetriableException("Flink at " + address + " did not " + action + ": " + reason, failure);
        }
    }

    /** The REST API puts whole stack traces into messages. */
    private static String describeRootCause(Throwable failure) {
        return ExceptionUtils.getRootCauseMessage(failure).lines().findFirst().orElse("");
    }

    private static EventdException toEventdException(Throwable failure) {
        Throwable root = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            root = SerializedThrowable.get(cause, FlinkClusterClient.class.getClassLoader());
            if (root instanceof EventdException eventdException) {
                return eventdException;
            }
        }
        return new FatalException("The Flink job failed: " + root, failure);
    }

    @Override
    public void close() {
        client.close();
    }
}
