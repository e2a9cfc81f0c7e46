package io.eventd.dashboard.view;

import io.eventd.core.window.WindowAssigner;
import io.eventd.dashboard.query.DisplayedGroup;
import io.eventd.dashboard.query.HttpStatusException;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.dashboard.query.QueryParameters.TimeRange;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.redis.store.ResultNamespace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads some groups of a metric window by window. An instance serves one request. */
public final class SeriesReader {
    public static final List<String> PARAMETER_NAMES = List.of("group", "from", "to", "limit", "format", "zone");
    public static final int DEFAULT_GROUP_COUNT = 5;

    private static final int MAX_GROUPS = 10;
    private static final int DEFAULT_WINDOW_COUNT = 120;
    private static final int MAX_WINDOW_COUNT = 1000;

    private final MetricStore store;
    private final List<String> groups;
    private final TimeRange range;
    private final int maxWindowCount;

    /** Reads the newest {@code maxWindowCount} of the windows that start in {@code range}. */
    public SeriesReader(MetricStore store, List<String> groups, TimeRange range, int maxWindowCount) {
        this.store = store;
        this.groups = groups;
        this.range = range;
        this.maxWindowCount = maxWindowCount;
    }

    /** By default it reads the top groups of the metric's panel, and ends with that panel's window. */
    public static SeriesReader of(MetricStore store, QueryParameters parameters) {
        if (store.getLayout() != KeyLayout.WINDOWS) {
            throw new HttpStatusException(
                    400,
                    store.metric().name()
                            + " has no series, because it keeps no windows that all groups share. Request its table.");
        }
        TimeRange range = parameters.getTimeRange(store.zone());
        int maxWindowCount = parameters.getInt("limit", 1, MAX_WINDOW_COUNT, DEFAULT_WINDOW_COUNT);
        List<String> groups = parameters.listGroups(MAX_GROUPS);
        if (groups.isEmpty()) {
            groups = new TableReader(store, TableQuery.ofFirstRows(DEFAULT_GROUP_COUNT))
                    .readTable().rows().stream()
                            .map(row -> row.row().dimensionValue())
                            .toList();
        }
        long to = parameters.hasParameter("to")
                ? range.to()
                : store.findDefaultWindow().map(window -> window.start() + 1).orElse(range.to());
        return new SeriesReader(store, groups, new TimeRange(range.from(), to), maxWindowCount);
    }

    public Series readSeries() {
        AbsenceFinder absenceFinder = new AbsenceFinder(store);
        List<WindowBounds> windows = listWindows();
        long from = windows.isEmpty() ? range.to() : windows.getFirst().start();
        long to = windows.isEmpty() ? range.to() : windows.getLast().start() + 1;
        Set<ResultNamespace> stored =
                store.streamWindows(new TimeRange(from, to)).collect(Collectors.toSet());
        long watermark = store.readWatermark();
        return new Series(
                store.metric().name(),
                groups.stream()
                        .map(group -> DisplayedGroup.of(store.metric(), group))
                        .toList(),
                windows.stream()
                        .map(window -> stored.contains(ResultNamespace.ofWindow(window.start()))
                                ? createPoint(
                                        window,
                                        watermark,
                                        store.readRows(ResultNamespace.ofWindow(window.start()), groups),
                                        null)
                                : createPoint(
                                        window,
                                        watermark,
                                        Map.of(),
                                        absenceFinder.explainWindow(window).reason()))
                        .toList(),
                store.countWindows(Long.MIN_VALUE, from),
                store.countWindows(to, Long.MAX_VALUE),
                store.countWindows(range.from(), from),
                windows.isEmpty() ? explainEmptyRange(absenceFinder) : null);
    }

    /** Visits the rows of every stored window in the range, oldest first, whatever their number. */
    public void forEachRow(Consumer<LabeledRow> action) {
        store.streamWindows(range).forEachOrdered(namespace -> {
            Map<String, LabeledRow> rows = store.readRows(namespace, groups);
            groups.stream().flatMap(group -> Stream.ofNullable(rows.get(group))).forEachOrdered(action);
        });
    }

    /** Lists no window before the oldest stored one, nor after both the newest stored and the newest closed one. */
    private List<WindowBounds> listWindows() {
        Optional<Long> oldestStart = store.findStartAfter(Long.MIN_VALUE);
        Optional<Long> newestStart = store.findStartBefore(Long.MAX_VALUE);
        if (oldestStart.isEmpty() || newestStart.isEmpty()) {
            return List.of();
        }
        long newestClosedStart = WindowBounds.findNewestClosed(store.repository(), store.metric())
                .map(WindowBounds::start)
                .orElse(Long.MIN_VALUE);
        WindowAssigner assigner = WindowAssigner.of(store.metric().window());
        long lastIndex =
                assigner.findLastWindowIndex(Math.min(range.to() - 1, Math.max(newestStart.get(), newestClosedStart)));
        long firstIndex = assigner.findLastWindowIndex(Math.max(range.from(), oldestStart.get()) - 1) + 1;
        return LongStream.rangeClosed(Math.max(firstIndex, lastIndex - maxWindowCount + 1), lastIndex)
                .mapToObj(index -> WindowBounds.of(assigner, index))
                .toList();
    }

    private Series.Point createPoint(
            WindowBounds window, long watermark, Map<String, LabeledRow> rows, Absence.@Nullable Reason absence) {
        List<Series.@Nullable Result> results = new ArrayList<>();
        for (String group : groups) {
            LabeledRow row = rows.get(group);
            results.add(row == null ? null : Series.Result.of(row));
        }
        boolean closed = rows.isEmpty()
                ? window.end() <= watermark
                : rows.values().stream().allMatch(row -> row.row().closed());
        return new Series.Point(window.start(), window.end(), closed, absence, results);
    }

    private Absence explainEmptyRange(AbsenceFinder absenceFinder) {
        if (store.findStartAfter(Long.MIN_VALUE).isEmpty()) {
            return absenceFinder.explainMetric();
        }
        WindowBounds lastWindow = store.getWindowAt(range.to() - 1);
        return lastWindow.start() < range.from()
                ? new Absence(Absence.Reason.FILTERED, "No window with results starts in this range.")
                : absenceFinder.explainWindow(lastWindow);
    }
}
