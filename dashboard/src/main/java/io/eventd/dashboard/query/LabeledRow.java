package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.eventd.core.config.Metric;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of a panel, a table or a CSV file: a group's result, or one entry of a ranking.
 *
 * @param fields see {@link DisplayedGroup}
 * @param rank counts from 1 within a ranking's partition; null for other metrics
 */
public record LabeledRow(
        @JsonUnwrapped ResultRow row,
        @JsonProperty("label") String label,
        @JsonProperty("fields") List<@Nullable String> fields,

        @JsonProperty("rank") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Integer rank) {
    /** Returns a row for each entry of a ranking, or the one row of any other result. */
    public static List<LabeledRow> listRows(Metric metric, ResultRow result) {
        List<LabeledRow> rows = new ArrayList<>();
        result.flattenTopN(metric).forEachOrdered(row -> {
            DisplayedGroup group = DisplayedGroup.of(metric, row.dimensionValue());
            rows.add(new LabeledRow(row, group.label(), group.fields(), metric.top() == null ? null : rows.size() + 1));
        });
        return rows;
    }
}
