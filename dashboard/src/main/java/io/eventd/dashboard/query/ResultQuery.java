package io.eventd.dashboard.query;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.dashboard.query.QueryParameters.TimeRange;
import io.eventd.dashboard.topn.TopNService;
import io.eventd.redis.client.CurrentWindow;
import io.eventd.redis.client.ResultReader;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The validated parameters of a request for results.
 *
 * @param ranged whether it requests the windows that start in {@code range} rather than the newest closed window
 * @param currentWindow whether it requests the current window rather than the newest closed one
 * @param groups distinct; empty to request all groups
 * @param top the number of groups to return per window, ranked by the value {@code by}; 0 returns all, sorted by name
 */
public record ResultQuery(
        Metric metric,
        ZoneId zone,
        boolean ranged,
        boolean currentWindow,
        TimeRange range,
        boolean newestFirst,
        List<String> groups,
        int top,
        String by,
        int limit,
        @Nullable PageToken pageToken) {
    public static final List<String> PARAMETER_NAMES =
            List.of("window", "from", "to", "order", "group", "top", "by", "limit", "page", "format", "zone");

    private static final int DEFAULT_LIMIT = 100;
    private static final int MAX_LIMIT = 1000;
    private static final List<String> RANGE_PARAMETER_NAMES = List.of("from", "to", "order");

    /** Throws an {@link HttpStatusException} that names the first invalid parameter. */
    public static ResultQuery parse(Metric metric, ZoneId zone, QueryParameters parameters) {
        KeyLayout layout = KeyLayout.of(metric);
        if (!layout.hasHistory()) {
            parameters.rejectParameters(RANGE_PARAMETER_NAMES, metric.name() + " keeps one result per group");
        }
        validateRanking(metric, parameters);
        boolean ranged =
                layout == KeyLayout.SESSIONS || RANGE_PARAMETER_NAMES.stream().anyMatch(parameters::hasParameter);
        List<String> groups = parameters.listGroups(ResultReader.MAX_GROUPS);
        if (groups.size() > 1 && ranged) {
            throw HttpStatusException.ofInvalidParameter(
                    "group", "must be given once with from, to or order, and for sessions.");
        }
        parameters.findText("window").ifPresent(window -> validateWindow(metric, window, ranged));
        return new ResultQuery(
                metric,
                zone,
                ranged,
                parameters.hasParameter("window"),
                parameters.getTimeRange(zone),
                parameters.getChoice("order", List.of("oldest", "newest")).equals("newest"),
                groups,
                parameters.getInt("top", 1, TopNService.MAX_TOP_N, 0),
                parameters.getChoice(
                        "by",
                        metric.values().stream().map(NamedExpression::name).toList()),
                parameters.getInt("limit", 1, MAX_LIMIT, DEFAULT_LIMIT),
                parameters.findText("page").map(PageToken::parse).orElse(null));
    }

    private static void validateRanking(Metric metric, QueryParameters parameters) {
        if (metric.top() != null) {
            parameters.rejectParameters(List.of("by"), metric.name() + " is ranked already");
        } else if (parameters.hasParameter("by") && !parameters.hasParameter("top")) {
            throw HttpStatusException.ofInvalidParameter("by", "requires top.");
        } else if (parameters.hasParameter("top") && parameters.hasParameter("group")) {
            throw HttpStatusException.ofInvalidParameter(
                    "top", "ranks all groups, so it cannot be combined with group.");
        }
    }

    private static void validateWindow(Metric metric, String window, boolean ranged) {
        if (!window.equals(CurrentWindow.NAME)) {
            throw HttpStatusException.ofInvalidParameter("window", "must be " + CurrentWindow.NAME + ".");
        }
        CurrentWindow.findUnavailableReason(metric).ifPresent(reason -> {
            throw HttpStatusException.ofInvalidParameter("window", "does not apply: " + reason + ".");
        });
        if (ranged) {
            throw HttpStatusException.ofInvalidParameter("window", "cannot be combined with from, to or order.");
        }
    }
}
