package io.eventd.dashboard.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The response of {@code /api/pipeline}. Each node follows the nodes that it reads. */
public record PipelineGraph(
        @JsonProperty("nodes") List<Node> nodes,
        @JsonProperty("edges") List<Edge> edges) {
    /**
     * A source, a table, a stream, a metric or a target.
     *
     * @param rate records per second; for a stream or a metric, that of the sources upstream of it
     * @param lag records; for a stream or a metric, that of the sources upstream of it
     * @param time the stream time of a source, or the time through which another node is complete
     */
    public record Node(
            @JsonProperty("id") String id,
            @JsonProperty("kind") String kind,
            @JsonProperty("name") String name,
            @JsonProperty("details") List<String> details,
            @JsonProperty("rate") @Nullable Double rate,
            @JsonProperty("lag") @Nullable Long lag,
            @JsonProperty("time") @Nullable Long time,
            @JsonProperty("waitsFor") @Nullable String blockerDescription,
            @JsonProperty("problem") @Nullable String problem) {}

    /** The {@code step} is the lookup or join that reads {@code from}, if there is one. */
    public record Edge(
            @JsonProperty("from") String from,
            @JsonProperty("to") String to,
            @JsonProperty("label") @Nullable String step) {}
}
