package io.eventd.dashboard.view;

import io.eventd.core.config.Metric;
import io.eventd.core.window.WindowAssigner;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.QueryParameters.TimeRange;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.query.ResultRow;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.redis.store.ResultNamespace;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What Redis holds for one metric, in the terms of the views.
 *
 * @param zone that of the metric's first source
 */
public record MetricStore(ResultRepository repository, Metric metric, ZoneId zone) {
    private static final int WINDOW_PAGE_SIZE = 1000;

    KeyLayout getLayout() {
        return KeyLayout.of(metric);
    }

    WindowBounds getWindowAt(long time) {
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        return WindowBounds.of(assigner, assigner.findLastWindowIndex(time));
    }

    /**
     * Returns the window that every view shows by default. That is the oldest open one, which is the most complete, or else the
     * newest closed one that has results.
     */
    Optional<WindowBounds> findDefaultWindow() {
        Optional<WindowBounds> closed = WindowBounds.findNewestClosed(repository, metric);
        return closed.filter(_ -> metric.live())
                .flatMap(window -> findStartAfter(window.start()))
                .or(() ->
                        findStartBefore(closed.map(window -> window.start() + 1).orElse(Long.MAX_VALUE)))
                .map(this::getWindowAt);
    }

    /** Returns the number of groups in the default window or the only namespace, or 0 for sessions. */
    public long countDefaultGroups() {
        Optional<ResultNamespace> namespace = switch (getLayout()) {
            case WINDOWS -> findDefaultWindow().map(window -> ResultNamespace.ofWindow(window.start()));
            case SESSIONS -> Optional.empty();
            case TOTALS, TRAILING, LATEST -> Optional.of(getLayout().getSingleNamespace());
        };
        return namespace
                .map(found -> repository.redis().countGroups(metric.name(), found))
                .orElse(0L);
    }

    /** Returns the start of the nearest stored window after {@code time}. */
    Optional<Long> findStartAfter(long time) {
        return repository.redis().listWindowStarts(metric.name(), time + 1, Long.MAX_VALUE, 1).stream()
                .findFirst();
    }

    Optional<Long> findStartBefore(long time) {
        return repository.redis().listNewestWindowStarts(metric.name(), Long.MIN_VALUE, time - 1, 1).stream()
                .findFirst();
    }

    long countWindows(long from, long to) {
        return repository.redis().countWindows(metric.name(), from, to - 1);
    }

    /** Returns the stored windows that start in {@code range}, oldest first. It reads them one page at a time. */
    Stream<ResultNamespace> streamWindows(TimeRange range) {
        return Stream.iterate(
                        listWindowStarts(range.from(), range),
                        starts -> !starts.isEmpty(),
                        starts -> starts.size() < WINDOW_PAGE_SIZE
                                ? List.of()
                                : listWindowStarts(starts.getLast() + 1, range))
                .flatMap(List::stream)
                .map(ResultNamespace::ofWindow);
    }

    private List<Long> listWindowStarts(long from, TimeRange range) {
        return repository.redis().listWindowStarts(metric.name(), from, range.to() - 1, WINDOW_PAGE_SIZE);
    }

    /** Returns {@link Long#MIN_VALUE} while Redis has no {@code closed-through} for the metric. */
    long readWatermark() {
        return repository.redis().readWatermark(metric.name()).orElse(Long.MIN_VALUE);
    }

    /** Returns the rows of those {@code groups} that have one, by group. */
    Map<String, LabeledRow> readRows(ResultNamespace namespace, Collection<String> groups) {
        Set<String> requestedGroups = new HashSet<>(groups);
        List<String> resultGroups =
                groups.stream().map(this::getResultGroup).distinct().toList();
        Map<String, LabeledRow> rows = new HashMap<>();
        for (ResultRow result : repository.readRows(metric, namespace, resultGroups)) {
            LabeledRow.listRows(metric, result)
                    .forEach(row -> rows.put(row.row().dimensionValue(), row));
        }
        rows.keySet().retainAll(requestedGroups);
        return rows;
    }

    /** Returns the {@code dimensionValue} of the result that holds the row of {@code group}: for a ranking, its partition. */
    private String getResultGroup(String group) {
        Metric.Top top = metric.top();
        if (top == null) {
            return group;
        }
        String[] fields = group.split(":", -1);
        return top.per().isEmpty() || fields.length != metric.by().size()
                ? Metric.GLOBAL
                : top.per().stream()
                        .map(field -> fields[metric.by().indexOf(field)])
                        .collect(Collectors.joining(":"));
    }
}
