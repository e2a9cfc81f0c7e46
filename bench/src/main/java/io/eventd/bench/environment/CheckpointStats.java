package io.eventd.bench.environment;

import io.eventd.embedded.Ports;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A completed checkpoint, as Flink's REST API reports it.
 *
 * @param writtenBytes the incremental size
 */
public record CheckpointStats(long triggeredAtMillis, long durationMillis, long writtenBytes, long fullBytes) {
    /** Returns the recent checkpoints of the only job at the REST port. Flink caches the response for a few seconds. */
    public static List<CheckpointStats> fetchHistory(int restPort) throws IOException {
        String jobId = fetchJson(restPort, "/jobs")
                .required("jobs")
                .required(0)
                .required("id")
                .asString();
        return fetchJson(restPort, "/jobs/" + jobId + "/checkpoints")
                .required("history")
                .valueStream()
                .filter(checkpoint -> checkpoint.required("status").asString().equals("COMPLETED"))
                .map(checkpoint -> new CheckpointStats(
                        checkpoint.required("trigger_timestamp").asLong(),
                        checkpoint.required("end_to_end_duration").asLong(),
                        checkpoint.required("checkpointed_size").asLong(),
                        checkpoint.required("state_size").asLong()))
                .toList();
    }

    private static JsonNode fetchJson(int port, String path) throws IOException {
        try (InputStream in = URI.create("http://" + Ports.LOOPBACK + ":" + port + path)
                .toURL()
                .openStream()) {
            return JsonMapper.shared().readTree(in);
        }
    }
}
