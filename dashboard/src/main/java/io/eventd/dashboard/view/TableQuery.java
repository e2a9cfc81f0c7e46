package io.eventd.dashboard.view;

import io.eventd.core.topn.RankOrder;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.dashboard.query.QueryParameters.TimeRange;
import io.eventd.dashboard.topn.SortOrder.Column;
import io.eventd.redis.client.ResultReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The validated parameters of a request for a table.
 *
 * @param windowTime selects the last window that starts at or before it; null selects the default window
 * @param sessionStarts the range in which the selected sessions start
 * @param column null sorts as the metric's panel does
 * @param direction null selects the default of the column
 * @param search empty matches every group
 * @param groups empty matches every group
 */
public record TableQuery(
        @Nullable Long windowTime,
        TimeRange sessionStarts,
        @Nullable Column column,
        @Nullable RankOrder direction,
        String search,
        List<String> groups,
        int offset,
        int limit) {
    public static final List<String> PARAMETER_NAMES =
            List.of("window", "from", "to", "sort", "order", "search", "group", "offset", "limit", "format", "zone");

    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_GROUPS = 100;

    public static TableQuery ofFirstRows(int limit) {
        return new TableQuery(null, TimeRange.ALL, null, null, "", List.of(), 0, limit);
    }

    public static TableQuery parse(MetricStore store, QueryParameters parameters) {
        Map<String, Column> columnsByName = new LinkedHashMap<>();
        Stream.concat(
                        Stream.of(new Column.Group()),
                        store.metric().values().stream()
                                .map(value -> new Column.NamedValue(value.name(), store.zone())))
                .forEach(column -> columnsByName.put(formatColumn(column), column));
        if (store.getLayout() == KeyLayout.SESSIONS) {
            columnsByName.put(formatColumn(new Column.WindowStart()), new Column.WindowStart());
        } else {
            parameters.rejectParameters(List.of("from", "to"), store.metric().name() + " keeps no sessions");
        }
        if (store.getLayout() != KeyLayout.WINDOWS) {
            parameters.rejectParameters(
                    List.of("window"), store.metric().name() + " keeps no windows that all groups share");
        }
        return new TableQuery(
                parameters.findTime("window", store.zone()).orElse(null),
                parameters.getTimeRange(store.zone()),
                parameters
                        .findChoice("sort", List.copyOf(columnsByName.keySet()))
                        .map(columnsByName::get)
                        .orElse(null),
                parameters
                        .findChoice("order", List.of("asc", "desc"))
                        .map(order -> order.equals("asc") ? RankOrder.ASCENDING : RankOrder.DESCENDING)
                        .orElse(null),
                parameters.findText("search").orElse(""),
                parameters.listGroups(MAX_GROUPS),
                parameters.getOffset(),
                parameters.getInt("limit", 1, ResultReader.MAX_GROUPS, DEFAULT_LIMIT));
    }

    /** Returns the value of the parameter {@code sort} that selects {@code column}. */
    static String formatColumn(Column column) {
        return switch (column) {
            case Column.Group _ -> "group";
            case Column.WindowStart _ -> "start";
            case Column.NamedValue value -> "value:" + value.name();
        };
    }

    /** Returns null if the query matches every group. */
    @Nullable
    Predicate<String> createGroupFilter() {
        Predicate<String> searchFilter = search.isEmpty() ? null : new GroupSearch(search);
        if (groups.isEmpty()) {
            return searchFilter;
        }
        Predicate<String> groupFilter = Set.copyOf(groups)::contains;
        return searchFilter == null ? groupFilter : groupFilter.and(searchFilter);
    }
}
