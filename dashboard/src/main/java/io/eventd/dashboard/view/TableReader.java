package io.eventd.dashboard.view;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.topn.RankOrder;
import io.eventd.core.value.Value;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.dashboard.query.ResultRow;
import io.eventd.dashboard.query.TrailingState;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.dashboard.topn.RowSelector;
import io.eventd.dashboard.topn.SortKeyReader;
import io.eventd.dashboard.topn.SortOrder;
import io.eventd.dashboard.topn.SortOrder.Column;
import io.eventd.dashboard.topn.TopNEntry;
import io.eventd.dashboard.topn.TopNService;
import io.eventd.redis.client.NamespaceExpiry;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ResultNamespace;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of a table in order. A scan keeps only the sort keys of the rows up to the requested ones, and those rows are
 * then read by their groups. An instance serves one request.
 */
public final class TableReader {
    /** The rows beyond these take further scans, so the memory of a request does not depend on the number of groups. */
    private static final int MAX_ROWS_PER_SCAN = 110_000;

    private static final int MIN_SCANNED_SESSION_STARTS = 1000;
    private static final int SAMPLE_SIZE = 10;

    private final MetricStore store;
    private final Metric metric;
    private final ResultReader redis;
    private final TopNService topNService;
    private final TableQuery query;
    private final @Nullable Predicate<String> groupFilter;
    private final @Nullable WindowBounds window;

    /** Null for sessions, and if there is no window. */
    private final @Nullable ResultNamespace namespace;

    private final SortOrder order;

    private record RowKey(ResultNamespace namespace, String group) {}

    private record Selection(List<RowKey> keys, long matchCount, long rowCount, boolean isLowerBound) {}

    public TableReader(MetricStore store, TableQuery query) {
        this.store = store;
        this.query = query;
        metric = store.metric();
        redis = store.repository().redis();
        topNService = store.repository().topNService();
        groupFilter = query.createGroupFilter();
        KeyLayout layout = store.getLayout();
        window = layout == KeyLayout.WINDOWS
                ? Optional.ofNullable(query.windowTime())
                        .map(store::getWindowAt)
                        .or(store::findDefaultWindow)
                        .orElse(null)
                : null;
        namespace = !layout.hasHistory()
                ? layout.getSingleNamespace()
                : window == null ? null : ResultNamespace.ofWindow(window.start());
        Column column = Objects.requireNonNullElseGet(query.column(), this::selectDefaultColumn);
        order = new SortOrder(column, Objects.requireNonNullElse(query.direction(), selectDefaultDirection(column)));
    }

    /** Returns the name of the value that sorts the rows, or of the first value if they are sorted otherwise. */
    public String getSortValueName() {
        return order.column() instanceof Column.NamedValue value
                ? value.name()
                : metric.values().getFirst().name();
    }

    public Table readTable() {
        TrailingState trailingState = store.getLayout() == KeyLayout.TRAILING
                ? store.repository()
                        .evaluateAsOfTime(redis.readAsOfTime(metric.name()).orElse(null))
                : null;
        Selection selection = selectPage();
        List<LabeledRow> rows = restoreOrder(readRows(selection.keys()));
        return new Table(
                metric.name(),
                window == null ? null : new Table.Window(window, isClosed(window, rows)),
                window == null ? null : store.findStartBefore(window.start()).orElse(null),
                window == null ? null : store.findStartAfter(window.start()).orElse(null),
                trailingState,
                TableQuery.formatColumn(order.column()),
                order.direction() == RankOrder.ASCENDING ? "asc" : "desc",
                query.offset(),
                selection.matchCount(),
                selection.rowCount(),
                selection.isLowerBound(),
                rows,
                rows.isEmpty() && (query.offset() == 0 || selection.matchCount() == 0)
                        ? explainAbsence(selection)
                        : null,
                groupFilter == null && query.offset() == 0 ? NullColumnWarnings.listWarnings(metric, rows) : List.of());
    }

    /** Visits every matching row in order, whatever the query's offset and limit. */
    public void forEachRow(Consumer<LabeledRow> action) {
        TopNEntry after = null;
        do {
            List<TopNEntry> entries = scanRows(after, MAX_ROWS_PER_SCAN).listEntries(0);
            entries.stream()
                    .gather(Gatherers.windowFixed(ResultReader.MAX_GROUPS))
                    .forEachOrdered(page -> readRows(toKeys(page)).forEach(action));
            after = entries.size() < MAX_ROWS_PER_SCAN ? null : entries.getLast();
        } while (after != null);
    }

    private Selection selectPage() {
        long remainingOffset = query.offset();
        if (namespace != null
                && groupFilter == null
                && metric.top() == null
                && remainingOffset + query.limit() <= TopNService.MAX_TOP_N
                && order.equals(SortOrder.ofHighestValue(getSortValueName(), store.zone()))) {
            OptionalLong rowCount = readExpiry(namespace).resultCount();
            if (rowCount.isPresent()) {
                return selectTopGroups(namespace, rowCount.getAsLong());
            }
        }
        if (groupFilter == null
                && order.column() instanceof Column.WindowStart
                && remainingOffset + query.limit() <= MAX_ROWS_PER_SCAN) {
            return selectFirstSessions();
        }
        for (TopNEntry after = null; ; ) {
            int limit = (int) Math.min(MAX_ROWS_PER_SCAN, remainingOffset + query.limit());
            RowSelector selector = scanRows(after, limit);
            if (limit == remainingOffset + query.limit() || query.offset() >= selector.getMatchCount()) {
                List<TopNEntry> page = selector.listEntries((int) Math.min(remainingOffset, limit));
                return new Selection(toKeys(page), selector.getMatchCount(), selector.getRowCount(), false);
            }
            int skippedCount = (int) Math.min(remainingOffset, limit);
            List<TopNEntry> fromLastSkipped = selector.listEntries(skippedCount - 1);
            if (fromLastSkipped.isEmpty()) {
                return new Selection(List.of(), selector.getMatchCount(), selector.getRowCount(), false);
            }
            after = fromLastSkipped.getFirst();
            remainingOffset -= skippedCount;
        }
    }

    private Selection selectTopGroups(ResultNamespace selected, long rowCount) {
        List<RowKey> keys = topNService
                .getTopGroups(metric.name(), selected, getSortValueName(), store.zone(), query.offset() + query.limit())
                .stream()
                .skip(query.offset())
                .map(group -> new RowKey(selected, group))
                .toList();
        return new Selection(keys, rowCount, rowCount, false);
    }

    /** Each start has its own index, so a panel cannot afford to count all sessions. Every other start has at least one. */
    private Selection selectFirstSessions() {
        int limit = query.offset() + query.limit();
        QueryParameters.TimeRange range = query.sessionStarts();
        int startCount = Math.max(MIN_SCANNED_SESSION_STARTS, limit);
        List<Long> starts = order.direction() == RankOrder.ASCENDING
                ? redis.listWindowStarts(metric.name(), range.from(), range.to() - 1, startCount)
                : redis.listNewestWindowStarts(metric.name(), range.from(), range.to() - 1, startCount);
        RowSelector selector = topNService.scanResults(
                metric.name(),
                () -> starts.stream().map(ResultNamespace::ofWindow),
                () -> new RowSelector(order, false, null, null, limit));
        long otherStartCount =
                starts.size() < startCount ? 0 : Math.max(0, store.countWindows(range.from(), range.to()) - startCount);
        long rowCount = selector.getRowCount() + otherStartCount;
        return new Selection(toKeys(selector.listEntries(query.offset())), rowCount, rowCount, otherStartCount > 0);
    }

    private RowSelector scanRows(@Nullable TopNEntry after, int limit) {
        Supplier<Stream<ResultNamespace>> namespaces = () -> store.getLayout() == KeyLayout.SESSIONS
                ? store.streamWindows(query.sessionStarts())
                : Stream.ofNullable(namespace);
        Supplier<RowSelector> selectorFactory =
                () -> new RowSelector(order, metric.top() != null, groupFilter, after, limit);
        return isIndexScanSufficient()
                ? redis.scanResults(metric.name(), namespaces, selectorFactory)
                : topNService.scanResults(metric.name(), namespaces, selectorFactory);
    }

    /** Returns true if the query reads few of the values, and every group in the index has a result. */
    private boolean isIndexScanSufficient() {
        return namespace != null
                && metric.top() == null
                && (groupFilter != null || order.column() instanceof Column.Group)
                && readExpiry(namespace).minTtl().isPositive();
    }

    private NamespaceExpiry readExpiry(ResultNamespace selected) {
        return redis.readExpiries(metric.name(), List.of(selected)).getFirst();
    }

    private static List<RowKey> toKeys(List<TopNEntry> entries) {
        return entries.stream()
                .map(entry -> new RowKey(entry.namespace(), entry.decodeGroup()))
                .toList();
    }

    private List<LabeledRow> readRows(List<RowKey> keys) {
        Map<RowKey, LabeledRow> rows = new HashMap<>();
        keys.stream()
                .collect(Collectors.groupingBy(
                        RowKey::namespace, Collectors.mapping(RowKey::group, Collectors.toList())))
                .forEach((rowNamespace, groups) -> store.readRows(rowNamespace, groups)
                        .forEach((group, row) -> rows.put(new RowKey(rowNamespace, group), row)));
        return keys.stream().flatMap(key -> Stream.ofNullable(rows.get(key))).toList();
    }

    /** A value may have changed between the scan and the read of its row. */
    private List<LabeledRow> restoreOrder(List<LabeledRow> rows) {
        if (!(order.column() instanceof Column.NamedValue(String name, ZoneId zone))) {
            return rows;
        }
        SortKeyReader keyReader = new SortKeyReader(name, zone);
        return rows.stream()
                .map(row -> Map.entry(
                        new Value()
                                .set(keyReader.readPayloadKey(JsonMappers.EXACT.writeValueAsBytes(
                                        row.row().payload()))),
                        row))
                .sorted(Map.Entry.comparingByKey(order.direction()::compare))
                .map(Map.Entry::getValue)
                .toList();
    }

    private Column selectDefaultColumn() {
        if (store.getLayout() == KeyLayout.SESSIONS) {
            return new Column.WindowStart();
        }
        Metric.Top top = metric.top();
        return new Column.NamedValue(top == null ? findFirstNumericValue() : top.by(), store.zone());
    }

    private RankOrder selectDefaultDirection(Column column) {
        Metric.Top top = metric.top();
        return switch (column) {
            case Column.Group _ -> RankOrder.ASCENDING;
            case Column.NamedValue value when top != null && value.name().equals(top.by()) -> RankOrder.of(top);
            case Column.NamedValue _, Column.WindowStart _ -> RankOrder.DESCENDING;
        };
    }

    private String findFirstNumericValue() {
        List<ResultRow> sample = namespace == null
                ? List.of()
                : store.repository()
                        .readRows(metric, namespace, redis.listGroups(metric.name(), namespace, null, SAMPLE_SIZE));
        return metric.values().stream()
                .map(NamedExpression::name)
                .filter(value -> sample.stream()
                        .anyMatch(row -> row.payload().path(value).isNumber()))
                .findFirst()
                .orElse(metric.values().getFirst().name());
    }

    private boolean isClosed(WindowBounds bounds, List<LabeledRow> rows) {
        return rows.isEmpty()
                ? bounds.end() <= store.readWatermark()
                : rows.stream().allMatch(row -> row.row().closed());
    }

    private Absence explainAbsence(Selection selection) {
        if (groupFilter != null && selection.rowCount() > 0) {
            return new Absence(Absence.Reason.FILTERED, "No group matches.");
        }
        AbsenceFinder finder = new AbsenceFinder(store);
        if (window != null) {
            return finder.explainWindow(window);
        }
        return store.getLayout() == KeyLayout.SESSIONS
                ? finder.explainSessionsBefore(query.sessionStarts().to())
                : finder.explainMetric();
    }
}
