package io.eventd.dashboard.prometheus;

import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.StreamNode;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.SourceStatus;
import io.eventd.kafka.status.WatermarkBlocker;
import java.time.Duration;
import java.util.List;

/** Decides from a live pipeline's status whether a metric's results are current, and as of which event time. */
record MetricProgress(PipelineStatus status, PipelinePlan plan, String metric) {
    /** A source with more lag than this, and with a stream time that is older than that, is catching up. */
    private static final long MAX_LAG = 100_000;

    private static final long MAX_DELAY_MILLIS = Duration.ofMinutes(1).toMillis();

    /** The time that the results of a window may need from its close until they are in Redis. */
    private static final long COMMIT_MARGIN_MILLIS = Duration.ofSeconds(5).toMillis();

    /** Returns true if the results stand still during a backfill, or describe the past during a backlog. */
    boolean isBehind() {
        return status.backfills().stream()
                        .anyMatch(backfill -> backfill.metrics().contains(metric))
                || listSources().stream().anyMatch(this::isCatchingUp);
    }

    /**
     * Returns the time up to which windows are closed. Idle input moves {@code watermark} only to the end of the last
     * window that has events, and an alert on that window would never resolve. The later windows are closed and empty.
     */
    long computeClosedTime(long watermark) {
        boolean isInputIdle = status.metrics().stream()
                .anyMatch(candidate -> candidate.name().equals(metric)
                        && candidate.blocker().cause() == WatermarkBlocker.Cause.WALL_CLOCK);
        if (!isInputIdle || status.committedAt() == null) {
            return watermark;
        }
        long outOfOrderMillis =
                listSources().stream().mapToLong(SourceStatus::outOfOrderMillis).reduce(0, Math::max);
        long joinDelayMillis = plan.metrics().stream()
                .filter(node -> node.metric().name().equals(metric))
                .mapToLong(node -> computeJoinDelayMillis(node.input()))
                .sum();
        return Math.max(watermark, status.committedAt() - outOfOrderMillis - joinDelayMillis - COMMIT_MARGIN_MILLIS);
    }

    private static long computeJoinDelayMillis(StreamNode node) {
        return node instanceof JoinNode join
                ? Math.max(
                        computeJoinDelayMillis(join.left()), computeJoinDelayMillis(join.right()) + join.withinMillis())
                : node.inputs().stream()
                        .mapToLong(MetricProgress::computeJoinDelayMillis)
                        .reduce(0, Math::max);
    }

    private boolean isCatchingUp(SourceStatus source) {
        return source.lag() > MAX_LAG
                && (source.streamTime() == null || status.observedAt() - source.streamTime() > MAX_DELAY_MILLIS);
    }

    private List<SourceStatus> listSources() {
        return status.sources().stream()
                .filter(source -> status.metrics().stream()
                        .anyMatch(candidate -> candidate.name().equals(metric)
                                && candidate.sources().contains(source.name())))
                .toList();
    }
}
