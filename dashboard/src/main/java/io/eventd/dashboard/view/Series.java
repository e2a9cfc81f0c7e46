package io.eventd.dashboard.view;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.dashboard.query.DisplayedGroup;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.ResultRow;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * The results of some groups in consecutive windows.
 *
 * @param points oldest first, including the windows without results
 * @param earlierCount the number of stored windows before the first point
 * @param laterCount the number of stored windows after the last point
 * @param omittedCount the number of earlier ones that are within the requested range
 * @param absence null if there are points
 */
public record Series(
        @JsonProperty("metric") String metric,
        @JsonProperty("groups") List<DisplayedGroup> groups,
        @JsonProperty("points") List<Point> points,
        @JsonProperty("earlier") long earlierCount,
        @JsonProperty("later") long laterCount,
        @JsonProperty("omitted") long omittedCount,
        @JsonProperty("absence") @Nullable Absence absence) {
    /**
     * One window of the series.
     *
     * @param absence null if any group of the metric has a result in this window
     * @param results one for each group, which is null if that group has none
     */
    public record Point(
            @JsonProperty("start") long start,
            @JsonProperty("end") long end,
            @JsonProperty("closed") boolean closed,
            @JsonProperty("absence") Absence.@Nullable Reason absence,
            @JsonProperty("results") List<@Nullable Result> results) {}

    public record Result(
            @JsonProperty("corrected") boolean corrected,

            @JsonProperty("events") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Long eventCount,

            @JsonProperty("rank") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Integer rank,

            @JsonProperty("payload") ObjectNode payload) {
        static Result of(LabeledRow labeled) {
            ResultRow row = labeled.row();
            return new Result(row.corrected(), row.eventCount(), labeled.rank(), row.payload());
        }
    }
}
