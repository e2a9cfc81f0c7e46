package io.eventd.chaos.cluster;

import io.eventd.embedded.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Queries the JobManager's REST API. A request without a response throws {@link UncheckedIOException}. */
public final class FlinkRestClient {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    private final int port = Ports.allocateFreePort();

    /**
     * The job's checkpoint statistics.
     *
     * @param completedId the id of the last completed checkpoint, or 0
     * @param restoredId the id of the last restored checkpoint, or 0
     * @param restoreCount how often this JobManager has restored the job
     * @param failedCount the number of the job's checkpoints that failed
     */
    public record CheckpointStats(
            long completedId,
            long restoredId,
            int restoreCount,
            int failedCount,
            Optional<PendingCheckpoint> pending) {}

    /** A checkpoint in progress, which some of the tasks have acknowledged. */
    public record PendingCheckpoint(long id, int acknowledgedTaskCount, int taskCount) {}

    FlinkRestClient() {}

    int getPort() {
        return port;
    }

    public boolean isResponsive() {
        try {
            return getJson("/jobs", ChaosCluster.PROBE_TIMEOUT).has("jobs");
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    public List<String> listTaskManagerIds() {
        return getJson("/taskmanagers", TIMEOUT)
                .path("taskmanagers")
                .valueStream()
                .map(manager -> manager.path("id").asString(""))
                .toList();
    }

    /** Returns the TaskManager id of each sink subtask, or an empty list unless all tasks of the job are running. */
    public List<String> listSinkTaskManagerIds() {
        String jobPath = "/jobs/" + findActiveJobId();
        JsonNode vertices = getJson(jobPath, TIMEOUT).path("vertices");
        if (vertices.isEmpty()
                || !vertices.valueStream()
                        .allMatch(vertex -> vertex.at("/tasks/RUNNING").asInt(0)
                                == vertex.path("parallelism").asInt(-1))) {
            return List.of();
        }
        String sinkVertexId = vertices.path(vertices.size() - 1).path("id").asString("");
        return getJson(jobPath + "/vertices/" + sinkVertexId, TIMEOUT)
                .path("subtasks")
                .valueStream()
                .sorted(Comparator.comparingInt(task -> task.path("subtask").asInt(0)))
                .map(task -> task.path("taskmanager-id").asString(""))
                .toList();
    }

    public CheckpointStats getCheckpointStats() {
        JsonNode statistics = getJson("/jobs/" + findActiveJobId() + "/checkpoints", TIMEOUT);
        Optional<PendingCheckpoint> pending = statistics
                .path("history")
                .valueStream()
                .filter(checkpoint -> checkpoint.path("status").asString("").equals("IN_PROGRESS"))
                .map(checkpoint -> new PendingCheckpoint(
                        checkpoint.path("id").asLong(0),
                        checkpoint.path("num_acknowledged_subtasks").asInt(0),
                        checkpoint.path("num_subtasks").asInt(0)))
                .findFirst();
        return new CheckpointStats(
                statistics.at("/latest/completed/id").asLong(0),
                statistics.at("/latest/restored/id").asLong(0),
                statistics.at("/counts/restored").asInt(0),
                statistics.at("/counts/failed").asInt(0),
                pending);
    }

    /** Returns the id of the job that has not terminated, or "none". Flink also lists jobs that upgrades replaced. */
    public String findActiveJobId() {
        return getJson("/jobs", TIMEOUT)
                .path("jobs")
                .valueStream()
                .filter(job -> !job.path("status").asString("").matches("CANCELED|FAILED|FINISHED"))
                .map(job -> job.path("id").asString(""))
                .findFirst()
                .orElse("none");
    }

    private JsonNode getJson(String path, Duration timeout) {
        try {
            URLConnection connection = URI.create("http://" + Ports.LOOPBACK + ":" + port + path)
                    .toURL()
                    .openConnection(Proxy.NO_PROXY);
            connection.setConnectTimeout((int) timeout.toMillis());
            connection.setReadTimeout((int) timeout.toMillis());
            try (InputStream body = connection.getInputStream()) {
                return JsonMapper.shared().readTree(body.readAllBytes());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
