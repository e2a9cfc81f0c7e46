package io.eventd.dashboard.prometheus;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.window.WindowAssigner;
import io.eventd.dashboard.query.ResultRow;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Reads the current row of each of a metric's groups, up to a limit. An instance is used once. */
final class CurrentResultReader {
    /** The limit for each metric, so that one with many groups displaces no other. */
    static final int MAX_SERIES = 10_000;

    /** Each session start is a namespace, which takes its own requests. */
    private static final int MAX_SESSION_STARTS = 1000;

    /** A closed session stays current for its gap or this long, so that a scrape sees it. */
    private static final long MIN_SESSION_VISIBILITY_MILLIS =
            Duration.ofMinutes(1).toMillis();

    /** @param omittedCount the results that were not read, or not in full, because of a limit or an earlier {@code by} */
    record CurrentResults(List<ResultRow> rows, long omittedCount) {}

    private final ResultReader redis;
    private final Metric metric;
    private final int maxRowCount;
    private final Map<String, ResultRow> rowsByGroup = new LinkedHashMap<>();
    private long omittedCount;

    CurrentResultReader(ResultReader redis, Metric metric) {
        this.redis = redis;
        this.metric = metric;
        maxRowCount = MAX_SERIES / metric.values().size();
    }

    /** Reads every running total or trailing result. */
    CurrentResults readAll(ResultNamespace namespace) {
        readNamespace(namespace, _ -> true);
        return getResults();
    }

    /** Reads the newest window that ends at or before {@code closedTime}. */
    CurrentResults readClosedWindow(long closedTime) {
        long start = findWindowStart(closedTime, -1);
        if (keeps(Metric.RetentionMode.WINDOWS)) {
            readNamespace(ResultNamespace.ofWindow(start), _ -> true);
        } else if (!metric.live()) {
            // A live metric overwrites these keys with the open window, at a different time for each group.
            readLatestSince(start);
        }
        return getResults();
    }

    /** Reads the oldest window that ends after {@code closedTime}. */
    CurrentResults readOpenWindow(long closedTime) {
        long start = findWindowStart(closedTime, 0);
        if (keeps(Metric.RetentionMode.WINDOWS)) {
            readNamespace(ResultNamespace.ofWindow(start), _ -> true);
        } else {
            readLatestSince(start);
        }
        return getResults();
    }

    /** Reads each group's newest session, if it is open or has closed recently. */
    CurrentResults readSessions(WindowSpec.Session session, long closedTime) {
        long minEnd = closedTime - Math.max(session.gapMillis(), MIN_SESSION_VISIBILITY_MILLIS);
        Predicate<MetricRecord> isCurrent = record -> Objects.requireNonNull(record.windowEnd()) > minEnd;
        if (keeps(Metric.RetentionMode.LATEST)) {
            readNamespace(ResultNamespace.LATEST, isCurrent);
        } else {
            List<Long> starts = redis.listNewestWindowStarts(metric.name(), MAX_SERIES);
            starts.stream()
                    .limit(MAX_SESSION_STARTS)
                    .forEach(start -> readNamespace(ResultNamespace.ofWindow(start), isCurrent));
            omittedCount += Math.max(0, starts.size() - MAX_SESSION_STARTS);
        }
        return getResults();
    }

    /** A group's result reaches Redis before the watermark does, so its window may be a later one. */
    private void readLatestSince(long minStart) {
        readNamespace(ResultNamespace.LATEST, record -> Objects.requireNonNull(record.windowStart()) >= minStart);
    }

    /** Reads in lexicographic order, so that consecutive scrapes omit the same groups. */
    private void readNamespace(ResultNamespace namespace, Predicate<MetricRecord> isCurrent) {
        Metric.Top top = metric.top();
        int pageSize = Math.ceilDiv(ResultReader.MAX_GROUPS, top == null ? 1 : top.n());
        long readCount = 0;
        String lastGroup = null;
        while (readCount < MAX_SERIES && rowsByGroup.size() < maxRowCount) {
            List<MetricRecord> page = redis.readResults(metric.name(), namespace, lastGroup, pageSize);
            page.stream().filter(isCurrent).forEach(this::addResult);
            if (page.size() < pageSize) {
                return;
            }
            readCount += page.size();
            lastGroup = page.getLast().dimensionValue();
        }
        omittedCount += Math.max(0, redis.countGroups(metric.name(), namespace) - readCount);
    }

    private void addResult(MetricRecord record) {
        if (!record.dimension().equals(metric.dimension())) {
            omittedCount++;
            return;
        }
        for (ResultRow row : ResultRow.of(record, false).flattenTopN(metric).toList()) {
            if (rowsByGroup.size() == maxRowCount) {
                omittedCount++;
                return;
            }
            rowsByGroup.putIfAbsent(row.dimensionValue(), row);
        }
    }

    private long findWindowStart(long closedTime, int offsetFromOpenWindow) {
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        return assigner.getWindowStart(assigner.findFirstWindowIndex(closedTime) + offsetFromOpenWindow);
    }

    private boolean keeps(Metric.RetentionMode mode) {
        return metric.retentionModes().contains(mode);
    }

    private CurrentResults getResults() {
        return new CurrentResults(List.copyOf(rowsByGroup.values()), omittedCount);
    }
}
