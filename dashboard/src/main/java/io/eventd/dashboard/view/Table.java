package io.eventd.dashboard.view;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.TrailingState;
import io.eventd.dashboard.query.WindowBounds;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a metric's rows.
 *
 * @param window null unless all groups share their windows, and one is selected
 * @param previousStart the start of the nearest stored window before {@code window}
 * @param trailingState null unless the metric has a trailing window
 * @param matchCount the number of rows that match the request's filters
 * @param rowCount the number of rows without those filters
 * @param isCountLowerBound true if there may be more sessions than the counts say
 * @param absence null if any row matches
 */
public record Table(
        @JsonProperty("metric") String metric,
        @JsonProperty("window") @Nullable Window window,
        @JsonProperty("previous") @Nullable Long previousStart,
        @JsonProperty("next") @Nullable Long nextStart,
        @JsonUnwrapped @Nullable TrailingState trailingState,
        @JsonProperty("sort") String sortColumn,
        @JsonProperty("order") String sortDirection,
        @JsonProperty("offset") int offset,
        @JsonProperty("total") long matchCount,
        @JsonProperty("groups") long rowCount,
        @JsonProperty("atLeast") boolean isCountLowerBound,
        @JsonProperty("rows") List<LabeledRow> rows,
        @JsonProperty("absence") @Nullable Absence absence,
        @JsonProperty("warnings") List<String> warnings) {
    public record Window(
            @JsonUnwrapped WindowBounds bounds,
            @JsonProperty("closed") boolean closed) {}
}
