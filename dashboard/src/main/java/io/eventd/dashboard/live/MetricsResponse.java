package io.eventd.dashboard.live;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.eventd.core.stored.StoredMetric;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.redis.store.StatusReport;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The response of {@code /api/metrics}. */
public record MetricsResponse(
        @JsonProperty("pipeline") String pipeline,
        @JsonProperty("zone") ZoneId zone,
        @JsonProperty("metrics") List<Definition> metrics) {
    /**
     * A metric's definition.
     *
     * @param startTime the time from which it has its events or windows; null if it has all of its input
     * @param zone null if it is that of the pipeline
     */
    public record Definition(
            @JsonUnwrapped StoredMetric metric,
            @JsonProperty("shape") KeyLayout layout,
            @JsonProperty("since") @Nullable Long startTime,

            @JsonProperty("zone") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            ZoneId zone) {}

    public static MetricsResponse read(ResultRepository repository) {
        ResultRepository.Catalog catalog = repository.readCatalog();
        StatusReport report = repository.getRecentReport();
        return new MetricsResponse(
                catalog.pipeline(),
                catalog.zone(),
                catalog.metrics().stream()
                        .map(metric -> new Definition(
                                StoredMetric.from(metric),
                                KeyLayout.of(metric),
                                report == null ? null : report.findStartTime(metric.name()),
                                catalog.getZone(metric).equals(catalog.zone()) ? null : catalog.getZone(metric)))
                        .toList());
    }
}
