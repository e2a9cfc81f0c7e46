package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.Metric;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.window.WindowAssigner;
import java.util.Optional;
import java.util.OptionalLong;

/** The start (inclusive) and end (exclusive) of a window, in epoch milliseconds. */
public record WindowBounds(
        @JsonProperty("start") long start,
        @JsonProperty("end") long end) {
    public static WindowBounds of(WindowAssigner assigner, long windowIndex) {
        return new WindowBounds(assigner.getWindowStart(windowIndex), assigner.getWindowEnd(windowIndex));
    }

    /** Returns the last window that is closed and fully written to Redis, even if it is empty. */
    public static Optional<WindowBounds> findNewestClosed(ResultRepository repository, Metric metric) {
        OptionalLong storedWatermark = repository.redis().readWatermark(metric.name());
        if (storedWatermark.isEmpty()) {
            return Optional.empty();
        }
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        long watermark = storedWatermark.getAsLong();
        // At the end of bounded input the watermark is at its maximum, and identifies no window.
        Optional<Long> newestIndex = watermark < CheckpointProgress.MAX_TIME / 2
                ? Optional.of(assigner.findFirstWindowIndex(watermark) - 1)
                : repository
                        .redis()
                        .readLatestResult(metric.name())
                        .map(MetricRecord::windowStart)
                        .map(assigner::findLastWindowIndex);
        return newestIndex.map(windowIndex -> of(assigner, windowIndex));
    }
}
