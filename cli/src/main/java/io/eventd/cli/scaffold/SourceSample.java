package io.eventd.cli.scaffold;

import io.eventd.core.config.SourceConfig;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * The decoded events of one topic or file.
 *
 * @param recordCount the number of sampled records, without tombstones
 */
public record SourceSample(
        String topic, Origin origin, SourceConfig.Format format, List<SampledEvent> events, int recordCount) {
    enum Origin {
        FILE,
        TOPIC,
        COMPACTED_TOPIC
    }

    /**
     * @param timestamp the Kafka timestamp
     * @param key an object or text; missing if the record has no key or it cannot be decoded
     */
    record SampledEvent(int partition, long timestamp, JsonNode key, JsonNode value) {
        /** Returns the value without Kafka Connect's schema wrapper. */
        JsonNode getPayload() {
            return unwrapPayload(value);
        }
    }

    static JsonNode unwrapPayload(JsonNode node) {
        return node.size() == 2 && node.has("schema") && node.has("payload") ? node.path("payload") : node;
    }

    public boolean isEmpty() {
        return events.isEmpty();
    }

    boolean isDebezium() {
        long envelopeCount = events.stream()
                .map(SampledEvent::getPayload)
                .filter(payload -> payload.path("op").isString() && payload.has("before") && payload.has("after"))
                .count();
        return 2 * envelopeCount > events.size() && !(format instanceof SourceConfig.Format.Protobuf);
    }

    /** Returns, for each event, the object that the pipeline's field paths refer to. */
    List<JsonNode> listRows() {
        boolean debezium = isDebezium();
        return events.stream()
                .map(event -> debezium ? event.getPayload().path("after") : event.value())
                .toList();
    }
}
