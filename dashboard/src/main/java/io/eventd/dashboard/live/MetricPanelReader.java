package io.eventd.dashboard.live;

import io.eventd.core.config.Metric;
import io.eventd.core.window.WindowAssigner;
import io.eventd.dashboard.query.DisplayedGroup;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.QueryParameters.TimeRange;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.dashboard.view.MetricStore;
import io.eventd.dashboard.view.Series;
import io.eventd.dashboard.view.SeriesReader;
import io.eventd.dashboard.view.Table;
import io.eventd.dashboard.view.TableQuery;
import io.eventd.dashboard.view.TableReader;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads one metric's panel: the first rows of its table, and their series. */
final class MetricPanelReader {
    private static final int MAX_ROWS = 10;
    private static final int MAX_CHART_WINDOWS = 60;

    private final MetricStore store;
    private final Metric metric;

    MetricPanelReader(MetricStore store) {
        this.store = store;
        metric = store.metric();
    }

    MetricPanel readPanel() {
        TableReader tableReader = new TableReader(store, TableQuery.ofFirstRows(MAX_ROWS));
        Table table = tableReader.readTable();
        String rankedValue = tableReader.getSortValueName();
        WindowBounds window = table.window() == null ? null : table.window().bounds();
        WindowBounds emptyWindow = KeyLayout.of(metric) == KeyLayout.WINDOWS ? findEmptyWindow(window) : null;
        Series series = window == null ? null : readSeries(table.rows(), window, emptyWindow);
        return new MetricPanel(
                metric.name(),
                window,
                emptyWindow,
                table.trailingState(),
                rankedValue,
                table.rowCount(),
                table.isCountLowerBound(),
                table.rows(),
                table.absence(),
                table.warnings(),
                series == null
                        ? List.of()
                        : series.points().stream()
                                .map(point -> toPanelPoint(point, series.groups(), rankedValue))
                                .toList(),
                series == null ? 0 : series.earlierCount());
    }

    private @Nullable WindowBounds findEmptyWindow(@Nullable WindowBounds shown) {
        // A window that has closed since the table was read is not empty.
        return WindowBounds.findNewestClosed(store.repository(), metric)
                .filter(closed -> shown == null || closed.start() > shown.start())
                .filter(closed ->
                        store.repository().redis().countWindows(metric.name(), closed.start(), closed.start()) == 0)
                .orElse(null);
    }

    /** The chart extends over the empty windows after {@code shown}, unless they would fill half of it. */
    private Series readSeries(List<LabeledRow> rows, WindowBounds shown, @Nullable WindowBounds emptyWindow) {
        WindowAssigner assigner = WindowAssigner.of(metric.window());
        long lastStart = emptyWindow != null
                        && assigner.findLastWindowIndex(emptyWindow.start())
                                        - assigner.findLastWindowIndex(shown.start())
                                < MAX_CHART_WINDOWS / 2
                ? emptyWindow.start()
                : shown.start();
        List<String> groups = rows.stream()
                .limit(SeriesReader.DEFAULT_GROUP_COUNT)
                .map(row -> row.row().dimensionValue())
                .toList();
        return new SeriesReader(store, groups, new TimeRange(Long.MIN_VALUE, lastStart + 1), MAX_CHART_WINDOWS)
                .readSeries();
    }

    private MetricPanel.Point toPanelPoint(Series.Point point, List<DisplayedGroup> groups, String rankedValue) {
        Map<String, BigDecimal> values = new TreeMap<>();
        boolean corrected = false;
        for (int i = 0; i < groups.size(); i++) {
            Series.Result result = point.results().get(i);
            if (result != null) {
                String group = groups.get(i).dimensionValue();
                corrected |= result.corrected();
                result.payload().forEachEntry((name, value) -> {
                    if (value.isNumber() && (metric.by().isEmpty() || name.equals(rankedValue))) {
                        values.put(metric.by().isEmpty() ? name : group, value.decimalValue());
                    }
                });
            }
        }
        return new MetricPanel.Point(point.start(), point.end(), point.closed(), corrected, values);
    }
}
