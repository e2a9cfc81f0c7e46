package io.eventd.cli.inspect;

import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.window.WindowAssigner;
import io.eventd.redis.client.CurrentWindow;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Gatherers;

/**
 * A query for one metric's results in Redis.
 *
 * @param fromMillis the minimum window start, inclusive
 * @param toMillis the maximum window start, exclusive
 * @param groups empty to select all groups
 */
public record RedisResultQuery(
        WindowSelection selection, long fromMillis, long toMillis, List<String> groups, long limit) {
    /** Which tumbling or sliding windows to read. Sessions are always read by range. */
    public enum WindowSelection {
        NEWEST,
        CURRENT,
        RANGE
    }

    private static final int PAGE_SIZE = 1000;

    /** Passes each result to {@code action}. Returns false if {@code limit} truncated the results. */
    public boolean execute(ResultReader reader, Metric metric, Consumer<MetricRecord> action) {
        ResultCollector collector = new ResultCollector(this, action);
        return switch (metric.window()) {
            case WindowSpec.Total _ -> readNamespace(reader, metric.name(), ResultNamespace.TOTAL, collector);
            case WindowSpec.Trailing _ -> readNamespace(reader, metric.name(), ResultNamespace.CURRENT, collector);
            case WindowSpec.Session _ -> readWindows(reader, metric, WindowSelection.RANGE, collector);
            case WindowSpec.Fixed _, WindowSpec.Calendar _ -> readWindows(reader, metric, selection, collector);
        };
    }

    private boolean readWindows(
            ResultReader reader, Metric metric, WindowSelection windows, ResultCollector collector) {
        String name = metric.name();
        if (!metric.retentionModes().contains(Metric.RetentionMode.WINDOWS)) {
            return readNamespace(reader, name, ResultNamespace.LATEST, collector);
        }
        Predicate<Long> readWindow =
                windowStart -> readNamespace(reader, name, ResultNamespace.ofWindow(windowStart), collector);
        return switch (windows) {
            // A window may still be in the index after its results were retracted or have expired.
            case NEWEST ->
                reader.listNewestWindowStarts(name, PAGE_SIZE).stream()
                        .takeWhile(_ -> collector.matchCount == 0)
                        .allMatch(readWindow);
            case CURRENT ->
                readWindow.test(WindowAssigner.of(metric.window())
                        .getWindowStart(CurrentWindow.findWindowIndex(reader, metric, System.currentTimeMillis())));
            case RANGE -> readRange(reader, name, readWindow);
        };
    }

    private boolean readRange(ResultReader reader, String name, Predicate<Long> readWindow) {
        List<Long> windowStarts = reader.listWindowStarts(name, fromMillis, toMillis - 1, PAGE_SIZE);
        while (!windowStarts.isEmpty()) {
            if (!windowStarts.stream().allMatch(readWindow)) {
                return false;
            }
            windowStarts = reader.listWindowStarts(name, windowStarts.getLast() + 1, toMillis - 1, PAGE_SIZE);
        }
        return true;
    }

    private boolean readNamespace(
            ResultReader reader, String metric, ResultNamespace namespace, ResultCollector collector) {
        if (!groups.isEmpty()) {
            return groups.stream()
                    .gather(Gatherers.windowFixed(ResultReader.MAX_GROUPS))
                    .flatMap(batch -> reader.readResults(metric, namespace, batch).stream())
                    .allMatch(collector::collectResult);
        }
        List<MetricRecord> page = reader.readResults(metric, namespace, null, PAGE_SIZE);
        while (page.stream().allMatch(collector::collectResult)) {
            if (page.size() < PAGE_SIZE) {
                return true;
            }
            page = reader.readResults(metric, namespace, page.get(PAGE_SIZE - 1).dimensionValue(), PAGE_SIZE);
        }
        return false;
    }

    /** Passes the results in the query's time range to an action, up to the query's limit. */
    private static final class ResultCollector {
        private final RedisResultQuery query;
        private final Consumer<MetricRecord> action;
        private long matchCount;

        ResultCollector(RedisResultQuery query, Consumer<MetricRecord> action) {
            this.query = query;
            this.action = action;
        }

        /** Returns false once more results have matched than the limit allows. */
        boolean collectResult(MetricRecord result) {
            Long windowStart = result.windowStart();
            boolean inRange = windowStart == null || (windowStart >= query.fromMillis && windowStart < query.toMillis);
            if (inRange && ++matchCount <= query.limit) {
                action.accept(result);
            }
            return matchCount <= query.limit;
        }
    }
}
