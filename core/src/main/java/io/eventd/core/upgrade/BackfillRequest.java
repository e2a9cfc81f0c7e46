package io.eventd.core.upgrade;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a backfill of metrics whose definitions may be unchanged.
 *
 * @param metricNames empty for all metrics
 * @param fromTime the backfill covers the windows that end after this time; null for those that end within {@code ttl} of
 *     the stream time
 */
public record BackfillRequest(
        List<String> metricNames, @Nullable Long fromTime, OnMissingInput onMissingInput) {
    /** What happens to a metric whose backfill would lose results, because Kafka no longer has their input. */
    public enum OnMissingInput {
        /** The request fails, or needs {@code --reset}. */
        FAIL,
        /** The metric is not backfilled. The request fails only if that leaves no metric. */
        SKIP,
        /** As {@link #SKIP}, but only for a metric whose loss {@code --reset} cannot confirm. */
        RESET_OR_SKIP
    }

    BackfillRequest withoutSkipping() {
        return new BackfillRequest(metricNames, fromTime, OnMissingInput.FAIL);
    }

    public boolean includesMetric(String name) {
        return metricNames.isEmpty() || metricNames.contains(name);
    }
}
