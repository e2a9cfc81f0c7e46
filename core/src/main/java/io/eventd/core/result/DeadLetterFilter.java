package io.eventd.core.result;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Selects dead letters. A null component matches all.
 *
 * @param reason the label of a {@link RejectionReason}
 * @param metric a metric that rejected the event
 */
public record DeadLetterFilter(
        @Nullable String reason, @Nullable String metric) {
    public boolean matchesRejection(RejectionReason rejectionReason, List<String> rejectingMetrics) {
        return (reason == null || reason.equals(rejectionReason.label()))
                && (metric == null || rejectingMetrics.contains(metric));
    }
}
