package io.eventd.audit.explain;

import io.eventd.audit.report.CheckResult;
import io.eventd.audit.trace.RowOutcome;
import io.eventd.core.result.MetricRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The summary of one result at the last committed checkpoint.
 *
 * @param group as it is stored
 * @param published null if there is none, or it is retracted
 * @param recomputedPayload null for a trailing window, or if no event is counted
 * @param comparison the audit's verdict on the published result
 * @param eventCounts by outcome
 * @param unassignedCount the events that are not counted and whose group or time is unknown
 * @param inputDeleted whether Kafka may have deleted events of this result
 */
public record Explanation(
        String group,
        TimeRange range,
        long checkpointId,
        @Nullable MetricRecord published,
        @Nullable String recomputedPayload,
        CheckResult comparison,
        Map<RowOutcome, Long> eventCounts,
        long unassignedCount,
        boolean inputDeleted) {

    /** Event times from {@code start}, inclusive, to {@code end}, exclusive. The extremes of long mean no bound. */
    public record TimeRange(long start, long end) {
        public static final TimeRange UNBOUNDED = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);

        public boolean containsTime(long time) {
            return time >= start && time < end;
        }
    }

    public long getEventCount(RowOutcome outcome) {
        return eventCounts.getOrDefault(outcome, 0L);
    }

    public long countEventsBeyond(long limit, RowOutcome outcome) {
        return Math.max(0, getEventCount(outcome) - limit);
    }
}
