package io.eventd.dashboard.live;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.TrailingState;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.dashboard.view.Absence;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The page's data for one metric. Its size is independent of the number of groups.
 *
 * @param window the window of {@code rows}, if they share one
 * @param emptyWindow the newest closed window if it has no results; {@code rows} then belong to an earlier window
 * @param trailingState null unless the metric has a trailing window
 * @param rankedValue the name of the value that orders the rows
 * @param rowCount the number of rows of which {@code rows} are the first
 * @param isCountLowerBound true if there may be more sessions than {@code rowCount}
 * @param absence null if there are rows
 * @param history one point per window, including empty ones, oldest first
 * @param earlierWindowCount the number of stored windows before {@code history}
 */
record MetricPanel(
        @JsonProperty("metric") String metric,
        @JsonProperty("window") @Nullable WindowBounds window,
        @JsonProperty("empty") @Nullable WindowBounds emptyWindow,
        @JsonUnwrapped @Nullable TrailingState trailingState,
        @JsonProperty("by") String rankedValue,
        @JsonProperty("groups") long rowCount,
        @JsonProperty("atLeast") boolean isCountLowerBound,
        @JsonProperty("rows") List<LabeledRow> rows,
        @JsonProperty("absence") @Nullable Absence absence,
        @JsonProperty("warnings") List<String> warnings,
        @JsonProperty("history") List<Point> history,
        @JsonProperty("earlierWindows") long earlierWindowCount) {

    /**
     * @param corrected whether one of the results behind {@code values} is a correction
     * @param values keyed by value name for an ungrouped metric; otherwise the ranked value, keyed by group
     */
    record Point(
            @JsonProperty("start") long start,
            @JsonProperty("end") long end,
            @JsonProperty("closed") boolean closed,
            @JsonProperty("corrected") boolean corrected,
            @JsonProperty("values") Map<String, BigDecimal> values) {}
}
