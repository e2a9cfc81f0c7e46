package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The status of one metric.
 *
 * @param sources the names of the sources that it reads
 * @param watermark it has published the windows that end at or before this time; null if none has closed
 */
public record MetricStatus(
        @JsonProperty("name") String name,
        @JsonProperty("sources") List<String> sources,
        @JsonProperty("closedThrough") @Nullable Long watermark,
        @JsonProperty("holdUp") WatermarkBlocker blocker) {}
