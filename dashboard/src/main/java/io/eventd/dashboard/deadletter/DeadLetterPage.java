package io.eventd.dashboard.deadletter;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.eventd.redis.store.StatusReport.DeadLetterSummary;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The response of {@code /api/dead-letters/list}.
 *
 * @param countsByReason of the dead letters that match the filter's metric
 * @param countsByMetric of the dead letters that match the filter's reason
 * @param endOffsets the parameter {@code before} that excludes the dead letters which arrive after this response
 * @param uncountedOffsets the number of older offsets that no count includes yet
 * @param warning null unless it is unknown whether some entries are resolved
 * @param entries newest first
 */
public record DeadLetterPage(
        @JsonProperty("total") long matchCount,
        @JsonProperty("reasons") Map<String, Long> countsByReason,
        @JsonProperty("metrics") Map<String, Long> countsByMetric,
        @JsonProperty("offset") int offset,
        @JsonProperty("before") String endOffsets,
        @JsonProperty("uncounted") long uncountedOffsets,
        @JsonProperty("warning") @Nullable String warning,
        @JsonProperty("deadLetters") List<Entry> entries) {
    /** A dead letter, whose {@code id} is its partition and offset in the dead letter topic. */
    public record Entry(
            @JsonProperty("id") String id,
            @JsonProperty("rejectedAt") long rejectedAtMillis,
            @JsonProperty("resolved") @Nullable Boolean isResolved,
            @JsonUnwrapped DeadLetterSummary summary) {}
}
