package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.Metric;
import io.eventd.core.result.GroupLabel;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A group as it is stored and as it is displayed.
 *
 * @param fields the unescaped text of each {@code by} value, or null for a null
 */
public record DisplayedGroup(
        @JsonProperty("dimensionValue") String dimensionValue,
        @JsonProperty("label") String label,
        @JsonProperty("fields") List<@Nullable String> fields) {
    public static final String SEPARATOR = " · ";

    public static DisplayedGroup of(Metric metric, String dimensionValue) {
        return new DisplayedGroup(
                dimensionValue,
                formatLabel(dimensionValue, SEPARATOR),
                metric.by().isEmpty() ? List.of() : GroupLabel.parseFields(dimensionValue));
    }

    /** Returns the unescaped values, with {@code separator} between them. */
    public static String formatLabel(String dimensionValue, String separator) {
        // A search formats every group, and most have no escapes.
        if (dimensionValue.indexOf('%') < 0) {
            return dimensionValue.isEmpty() ? "(empty)" : dimensionValue.replace(":", separator);
        }
        return GroupLabel.parseFields(dimensionValue).stream()
                .map(field -> Objects.toString(field, "(null)"))
                .collect(Collectors.joining(separator));
    }
}
