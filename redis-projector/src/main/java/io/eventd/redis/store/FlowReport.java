package io.eventd.redis.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;

/**
 * What the projector has measured over its last few reports.
 *
 * @param inputBehind whether a record that was in an input topic at the first of those reports is still not committed
 * @param redisBehind the same for a result that is still not applied to Redis
 * @param sourceRates by source name, the offsets read per second
 * @param targetRates by target name, the result offsets delivered per second
 * @param firstStreamTimes by source name, the first stream time that this projector saw
 */
public record FlowReport(
        @JsonProperty("inputBehind") boolean inputBehind,
        @JsonProperty("redisBehind") boolean redisBehind,
        @JsonProperty("sourceRates") Map<String, Double> sourceRates,
        @JsonProperty("redisRate") double redisRate,
        @JsonProperty("targetRates") Map<String, Double> targetRates,
        @JsonProperty("firstClocks") Map<String, Long> firstStreamTimes) {
    public static final FlowReport EMPTY = new FlowReport(false, false, Map.of(), 0, Map.of(), Map.of());
}
