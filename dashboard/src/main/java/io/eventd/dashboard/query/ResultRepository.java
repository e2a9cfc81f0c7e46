package io.eventd.dashboard.query;

import io.eventd.core.NameSuggester;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.dashboard.topn.TopNService;
import io.eventd.redis.client.Freshness;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.StatusReport;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads one pipeline from Redis. Thread-safe. */
public final class ResultRepository implements AutoCloseable {
    private static final long MAX_CATALOG_AGE_NANOS = Duration.ofSeconds(1).toNanos();

    private final Pipeline pipeline;
    private final ResultReader redis;
    private final TopNService topNService;

    /**
     * Cached, so that an emptied Redis does not revert the dashboard to the definitions in an outdated pipeline file.
     */
    private volatile @Nullable StatusReport lastReport;

    private volatile long lastReadNanos = System.nanoTime() - MAX_CATALOG_AGE_NANOS;

    public ResultRepository(Pipeline pipeline) {
        this.pipeline = pipeline;
        redis = ResultReader.connectOnUse(pipeline);
        topNService = new TopNService(redis);
    }

    /**
     * The metric definitions of a pipeline.
     *
     * @param zone the time zone of the first source
     */
    public record Catalog(String pipeline, ZoneId zone, Map<String, ZoneId> zoneByMetric, List<Metric> metrics) {
        public ZoneId getZone(Metric metric) {
            return zoneByMetric.getOrDefault(metric.name(), zone);
        }

        public Metric getMetric(String name) {
            List<String> names = metrics.stream().map(Metric::name).toList();
            if (!names.contains(name)) {
                throw new HttpStatusException(
                        404, "There is no metric " + name + "; " + NameSuggester.formatSuggestion(name, names));
            }
            return metrics.get(names.indexOf(name));
        }
    }

    /** The pipeline file, whose metrics may differ from the running ones. */
    public Pipeline pipeline() {
        return pipeline;
    }

    public ResultReader redis() {
        return redis;
    }

    public TopNService topNService() {
        return topNService;
    }

    /** Returns the last report seen in Redis, which may be stale. */
    public @Nullable StatusReport readReport() {
        redis.readStatusReport().ifPresent(report -> lastReport = report);
        lastReadNanos = System.nanoTime();
        return lastReport;
    }

    /** Returns the running definitions, or those of the pipeline file until a projector has reported. */
    public Catalog readCatalog() {
        return createCatalog(readReport());
    }

    /** Like {@link #readCatalog}, but it reads Redis at most about once a second. */
    public Catalog getRecentCatalog() {
        return createCatalog(getRecentReport());
    }

    /** Like {@link #readReport}, but it reads Redis at most about once a second. */
    public @Nullable StatusReport getRecentReport() {
        return System.nanoTime() - lastReadNanos < MAX_CATALOG_AGE_NANOS ? lastReport : readReport();
    }

    /** Returns the dead letters of the last report, newest first. */
    public List<StatusReport.DeadLetterSummary> listLatestDeadLetters() {
        StatusReport report = getRecentReport();
        return report == null ? List.of() : report.deadLetters();
    }

    /** Returns the existing results of at most {@link ResultReader#MAX_GROUPS} {@code groups}, in the given order. */
    public List<ResultRow> readRows(Metric metric, ResultNamespace namespace, List<String> groups) {
        return groups.isEmpty() ? List.of() : ResultRow.listRows(redis.readSnapshot(metric.name(), namespace, groups));
    }

    /** Compares the as-of time of a trailing metric with the wall clock. It does not read Redis. */
    public TrailingState evaluateAsOfTime(@Nullable Long asOfMillis) {
        CheckpointInterval interval = Optional.ofNullable(lastReport)
                .map(report -> report.status().checkpointIntervalMillis())
                .map(CheckpointInterval::new)
                .orElseGet(() -> CheckpointInterval.of(pipeline.flink()));
        return new TrailingState(asOfMillis, Freshness.of(asOfMillis, System.currentTimeMillis(), interval));
    }

    private Catalog createCatalog(@Nullable StatusReport report) {
        if (report == null) {
            return new Catalog(
                    pipeline.name(),
                    pipeline.sources().getFirst().time().zone(),
                    PipelinePlan.of(pipeline).findZoneByMetric(),
                    pipeline.metrics());
        }
        return new Catalog(
                pipeline.name(),
                report.time().zone(),
                Objects.requireNonNullElse(report.zoneByMetric(), Map.of()),
                report.metrics());
    }

    @Override
    public void close() {
        topNService.close();
        redis.close();
    }
}
