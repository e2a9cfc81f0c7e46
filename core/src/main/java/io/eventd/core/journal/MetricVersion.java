package io.eventd.core.journal;

import io.eventd.core.config.Metric;
import io.eventd.core.config.MetricInput;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.window.WindowAssigner;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One definition of a metric, and the range of event time that it covers.
 *
 * @param stateGeneration the generation in the names of its state tables, which a rollback does not change
 * @param windowGeneration the generation with which the metric got these windows, or 0 if it has had no others. The
 *     {@code latest} keys order results by it first
 * @param cutoverTime this version covers the windows that start after this time, the sessions that start a full gap
 *     after it, or the total of the events after it
 * @param lastWindowStart the last window start that it covers; {@link CheckpointProgress#MAX_TIME} unless eventd 0.1
 *     changed the metric
 * @param cleanupTime the state of windows that end at or before this time is deleted, even if the allowed lateness has
 *     since increased
 * @param backfill feeds it the events that were read before it existed, even if that has completed; null if there were none,
 *     or if eventd 0.1 created it
 */
public record MetricVersion(
        Metric metric,
        MetricInput input,
        int generation,
        int stateGeneration,
        int windowGeneration,
        long cutoverTime,
        long lastWindowStart,
        long cleanupTime,
        @Nullable Backfill backfill,
        BackfillScope backfillScope)
        implements Serializable {

    public static MetricVersion startingAfter(long cutoverTime, Metric metric, MetricInput input, int generation) {
        return new MetricVersion(
                metric,
                input,
                generation,
                generation,
                0,
                cutoverTime,
                CheckpointProgress.MAX_TIME,
                CheckpointProgress.MIN_TIME,
                null,
                BackfillScope.ALL);
    }

    /** Returns a copy that {@code newBackfill} feeds. */
    public MetricVersion withBackfill(Backfill newBackfill, BackfillScope scope) {
        return new MetricVersion(
                metric,
                input,
                generation,
                stateGeneration,
                windowGeneration,
                cutoverTime,
                lastWindowStart,
                cleanupTime,
                newBackfill,
                scope);
    }

    public MetricVersion withWindowGeneration(int newWindowGeneration) {
        return new MetricVersion(
                metric,
                input,
                generation,
                stateGeneration,
                newWindowGeneration,
                cutoverTime,
                lastWindowStart,
                cleanupTime,
                backfill,
                backfillScope);
    }

    /** Returns true if a window or a session with these bounds is one that this version publishes. */
    public boolean coversWindow(long windowStart, long windowEnd) {
        long minStart = cutoverTime + (metric.window() instanceof WindowSpec.Session session ? session.gapMillis() : 1);
        return windowStart >= minStart && windowEnd >= backfillScope.minWindowEnd();
    }

    /**
     * Returns true if this version's backfill withdraws {@code result} once it has published its own results.
     *
     * @param result the last version of a result of this metric
     * @param timestamp its Kafka timestamp
     */
    public boolean supersedesResult(MetricRecord result, long timestamp) {
        if (result.generation() >= stateGeneration || result.payload() == null) {
            return false;
        }
        Long windowStart = result.windowStart();
        Long windowEnd = result.windowEnd();
        return windowStart == null
                || windowEnd == null
                || (timestamp >= backfillScope.minResultTimestamp()
                        && (!result.closed() || coversWindow(windowStart, windowEnd)));
    }

    /** Returns true if eventd 0.1 has replaced this version, which then only completed the windows that had started. */
    public boolean isDraining() {
        return lastWindowStart != CheckpointProgress.MAX_TIME;
    }

    /** Returns the end of the last window of a draining version. */
    public long computeLastWindowEnd() {
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        return assigner.getWindowEnd(assigner.findLastWindowIndex(lastWindowStart));
    }

    /** An event read at {@code streamTime} or later is late for the windows that end at or before the returned time. */
    public long computeLatenessCutoff(long streamTime, long outOfOrderMillis) {
        return Math.max(cleanupTime, streamTime - outOfOrderMillis - metric.latenessMillis());
    }
}
