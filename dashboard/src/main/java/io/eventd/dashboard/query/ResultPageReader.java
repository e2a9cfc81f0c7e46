package io.eventd.dashboard.query;

import io.eventd.core.config.Metric;
import io.eventd.core.window.WindowAssigner;
import io.eventd.redis.client.CurrentWindow;
import io.eventd.redis.client.Freshness;
import io.eventd.redis.client.GroupSnapshot;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads one page of results. The work is bounded regardless of the number of windows and groups. */
public final class ResultPageReader {
    private static final int MAX_WINDOWS_PER_PAGE = 60;

    private final ResultRepository repository;
    private final ResultReader redis;
    private final ResultQuery query;
    private final Metric metric;
    private final List<ResultRow> rows = new ArrayList<>();

    private ResultPageReader(ResultRepository repository, ResultQuery query) {
        this.repository = repository;
        this.query = query;
        redis = repository.redis();
        metric = query.metric();
    }

    public static ResultPage read(ResultRepository repository, ResultQuery query) {
        ResultPageReader reader = new ResultPageReader(repository, query);
        if (KeyLayout.of(query.metric()) != KeyLayout.TRAILING) {
            return reader.read();
        }
        return query.groups().isEmpty() ? reader.readTrailingPage() : reader.readTrailingGroups();
    }

    private ResultPage readTrailingGroups() {
        GroupSnapshot snapshot = redis.readSnapshot(metric.name(), ResultNamespace.CURRENT, query.groups());
        addRows(ResultRow.listRows(snapshot));
        TrailingState state = repository.evaluateAsOfTime(snapshot.watermark());
        Set<String> absentGroups = new LinkedHashSet<>(query.groups());
        rows.forEach(row -> absentGroups.remove(row.dimensionValue()));
        return new ResultPage(
                metric.name(),
                state.asOfMillis(),
                state,
                null,
                rows,
                state.freshness() == Freshness.LIVE ? List.copyOf(absentGroups) : null,
                null);
    }

    private ResultPage readTrailingPage() {
        Optional<Long> asOfBefore = redis.readAsOfTime(metric.name());
        PageToken next = readNamespace(ResultNamespace.CURRENT, 0);
        // The as-of time must hold throughout the read: Redis can lose data or complete a rebuild meanwhile.
        Long asOf = redis.readAsOfTime(metric.name())
                .flatMap(after -> asOfBefore.map(before -> Math.min(before, after)))
                .orElse(null);
        TrailingState state = repository.evaluateAsOfTime(asOf);
        return new ResultPage(metric.name(), asOf, state, null, rows, null, next == null ? null : next.encode());
    }

    private ResultPage read() {
        OptionalLong watermarkBefore = redis.readWatermark(metric.name());
        KeyLayout layout = KeyLayout.of(metric);
        WindowBounds window = null;
        PageToken next;
        if (!layout.hasHistory()) {
            next = readNamespace(layout.getSingleNamespace(), 0);
        } else if (query.ranged()) {
            next = readRange();
        } else {
            window = selectWindow();
            next = window == null ? null : readNamespace(ResultNamespace.ofWindow(window.start()), window.start());
        }
        // The watermark must hold throughout the read: it rises with new windows, and a reprocessing restarts it.
        OptionalLong watermarkAfter = redis.readWatermark(metric.name());
        Long watermark = watermarkBefore.isPresent() && watermarkAfter.isPresent()
                ? Math.min(watermarkBefore.getAsLong(), watermarkAfter.getAsLong())
                : null;
        return new ResultPage(metric.name(), watermark, null, window, rows, null, next == null ? null : next.encode());
    }

    /** Later pages use the window of the first page, even if a newer one has closed since. */
    private @Nullable WindowBounds selectWindow() {
        PageToken pageToken = query.pageToken();
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        if (pageToken != null) {
            return WindowBounds.of(assigner, assigner.findLastWindowIndex(pageToken.windowStart()));
        }
        return query.currentWindow()
                ? WindowBounds.of(assigner, CurrentWindow.findWindowIndex(redis, metric, System.currentTimeMillis()))
                : WindowBounds.findNewestClosed(repository, metric).orElse(null);
    }

    private @Nullable PageToken readRange() {
        PageToken pageToken = query.pageToken();
        long maxStart = query.range().to() - 1;
        List<Long> starts = query.newestFirst()
                ? redis.listNewestWindowStarts(
                        metric.name(),
                        query.range().from(),
                        pageToken == null ? maxStart : pageToken.windowStart(),
                        MAX_WINDOWS_PER_PAGE + 1)
                : redis.listWindowStarts(
                        metric.name(),
                        pageToken == null ? query.range().from() : pageToken.windowStart(),
                        maxStart,
                        MAX_WINDOWS_PER_PAGE + 1);
        for (int i = 0; i < starts.size(); i++) {
            long start = starts.get(i);
            PageToken nextToken = i == MAX_WINDOWS_PER_PAGE || rows.size() >= query.limit()
                    ? new PageToken(start, null)
                    : readNamespace(ResultNamespace.ofWindow(start), start);
            if (nextToken != null) {
                return nextToken;
            }
        }
        return null;
    }

    /** Adds the results of {@code namespace}. Returns the token for the remaining ones, or null if there are none. */
    private @Nullable PageToken readNamespace(ResultNamespace namespace, long start) {
        if (!query.groups().isEmpty()) {
            addRows(repository.readRows(metric, namespace, query.groups()));
            return null;
        }
        if (query.top() > 0 && metric.top() == null) {
            List<String> topGroups = repository
                    .topNService()
                    .getTopGroups(metric.name(), namespace, query.by(), query.zone(), query.top());
            addRows(repository.readRows(metric, namespace, topGroups));
            return null;
        }
        PageToken pageToken = query.pageToken();
        int remaining = query.limit() - rows.size();
        List<String> groups = redis.listGroups(
                metric.name(),
                namespace,
                pageToken != null && pageToken.windowStart() == start ? pageToken.afterGroup() : null,
                remaining + 1);
        addRows(repository.readRows(metric, namespace, groups.subList(0, Math.min(remaining, groups.size()))));
        return groups.size() > remaining ? new PageToken(start, groups.get(remaining - 1)) : null;
    }

    private void addRows(List<ResultRow> found) {
        found.forEach(row -> rows.add(metric.top() != null && query.top() > 0 ? row.limitTopN(query.top()) : row));
    }
}
