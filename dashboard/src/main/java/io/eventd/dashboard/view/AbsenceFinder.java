package io.eventd.dashboard.view;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.window.WindowAssigner;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.dashboard.view.Absence.Reason;
import io.eventd.kafka.status.MetricStatus;
import io.eventd.redis.client.ProjectionPhase;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.StatusReport;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Explains why Redis has no results for a metric, or for one of its windows. An instance serves one request. */
final class AbsenceFinder {
    /** Covers the time from a window's end until its results are written. */
    private static final long PUBLICATION_MARGIN_MILLIS = Duration.ofMinutes(1).toMillis();

    private static final Absence NOT_PROJECTED = new Absence(Reason.PENDING, "The results have not reached Redis yet.");

    private final MetricStore store;
    private final Metric metric;
    private final ResultReader redis;
    private final @Nullable StatusReport report;
    private final boolean isProjected;
    private final long watermark;
    private final Optional<Long> oldestStart;
    private final Optional<MetricRecord> latestResult;

    AbsenceFinder(MetricStore store) {
        this.store = store;
        metric = store.metric();
        redis = store.repository().redis();
        report = store.repository().getRecentReport();
        isProjected = redis.readProjectionPhase() == ProjectionPhase.COMPLETE;
        watermark = store.readWatermark();
        oldestStart = store.findStartAfter(Long.MIN_VALUE);
        latestResult = redis.readLatestResult(metric.name());
    }

    Absence explainWindow(WindowBounds window) {
        Long startTime = report == null ? null : report.findStartTime(metric.name());
        if (startTime != null && window.start() < startTime) {
            return new Absence(Reason.BEFORE_START, "This window starts before the metric's first complete window.");
        }
        if (!isProjected || isBackfilling()) {
            return NOT_PROJECTED;
        }
        if (window.end() > watermark) {
            return new Absence(Reason.PENDING, "This window has not closed yet.");
        }
        return mayHaveExpired(window)
                ? new Absence(
                        Reason.EXPIRED, "This window is older than the metric's `ttl`, so any results have expired.")
                : new Absence(Reason.EMPTY, "This window closed without results.");
    }

    /** Explains why no stored session starts before {@code time}, in a range that a request selects. */
    Absence explainSessionsBefore(long time) {
        if (oldestStart.isEmpty() || !isProjected) {
            return explainMetric();
        }
        return time <= oldestStart.get() && isOlderThanTtl(time)
                ? new Absence(
                        Reason.EXPIRED, "This range is older than the metric's `ttl`, so any sessions have expired.")
                : new Absence(Reason.EMPTY, "No published session starts in this range.");
    }

    /** Explains why the metric has no result at all. */
    Absence explainMetric() {
        if (report == null || !isProjected || isBackfilling()) {
            return NOT_PROJECTED;
        }
        if (latestResult.isPresent() && metric.ttl() != null && metric.window().hasBounds()) {
            return new Absence(
                    Reason.EXPIRED, "All results have expired, and no window has had one within the metric's `ttl`.");
        }
        if (redis.hasPublished(metric.name())) {
            return new Absence(Reason.EMPTY, "No group has a result at present.");
        }
        EventCounters counters = report.status().counters();
        if (counters.recordsRead() == 0) {
            return new Absence(Reason.NO_INPUT, "No event has been read yet.");
        }
        if (counters.recordsRead() == counters.deadLetters() && counters.partlyCounted() == 0) {
            return new Absence(Reason.NO_MATCH, "Every event has been rejected. The dead letters give the reasons.");
        }
        if (report.flow().inputBehind() || report.flow().redisBehind()) {
            return NOT_PROJECTED;
        }
        return explainMissingFirstResult(report);
    }

    private Absence explainMissingFirstResult(StatusReport current) {
        MetricStatus status = current.status().metrics().stream()
                .filter(candidate -> candidate.name().equals(metric.name()))
                .findFirst()
                .orElse(null);
        Optional<Long> firstStreamTime = Stream.ofNullable(status)
                .flatMap(metricStatus -> metricStatus.sources().stream())
                .flatMap(source ->
                        Stream.ofNullable(current.flow().firstStreamTimes().get(source)))
                .max(Long::compare);
        if (firstStreamTime.isEmpty()) {
            return new Absence(Reason.NO_INPUT, "The metric's sources have no stream time yet.");
        }
        long firstTime = Math.max(
                firstStreamTime.get(),
                Objects.requireNonNullElse(current.findStartTime(metric.name()), Long.MIN_VALUE));
        // A row waits for a lookup or a join even if its metric is live.
        boolean waitsForWatermark =
                !metric.live() || !current.status().streams().isEmpty();
        if (waitsForWatermark && watermark < (metric.live() ? firstTime : computeFirstWindowEnd(firstTime))) {
            return new Absence(
                    Reason.PENDING,
                    metric.live()
                            ? "The first rows wait for the watermark."
                            : "No window with results has closed yet.");
        }
        if (metric.having() != null) {
            return new Absence(Reason.EMPTY, "No group has satisfied `having` yet.");
        }
        return new Absence(
                Reason.NO_MATCH,
                "Events were read, but none has given this metric a result. A misspelled field is null, and so matches no"
                        + " condition. `eventd check` lists the fields that no event has.");
    }

    private long computeFirstWindowEnd(long firstTime) {
        if (metric.window() instanceof WindowSpec.Session(long gapMillis)) {
            return firstTime + gapMillis;
        }
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        return assigner.getWindowEnd(assigner.findFirstWindowIndex(firstTime));
    }

    /**
     * A {@code ttl} counts from the time of writing, so old input that was read recently has not expired. A window after a stored
     * one has expired only if a correction can have extended the life of that one.
     */
    private boolean mayHaveExpired(WindowBounds window) {
        if (!isOlderThanTtl(window.end())) {
            return false;
        }
        if (oldestStart.isEmpty()) {
            return latestResult
                    .map(MetricRecord::windowStart)
                    .filter(start -> start < window.start())
                    .isEmpty();
        }
        long oldestEnd = store.getWindowAt(oldestStart.get()).end();
        return window.start() <= oldestStart.get()
                || !isOlderThanTtl(oldestEnd + metric.latenessMillis() + PUBLICATION_MARGIN_MILLIS);
    }

    private boolean isOlderThanTtl(long time) {
        Duration ttl = metric.ttl();
        return ttl != null && time <= System.currentTimeMillis() - ttl.toMillis();
    }

    private boolean isBackfilling() {
        return report != null
                && report.status().backfills().stream()
                        .anyMatch(backfill -> backfill.metrics().contains(metric.name()));
    }
}
