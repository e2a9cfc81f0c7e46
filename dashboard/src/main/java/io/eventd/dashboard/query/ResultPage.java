package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The response to a {@link ResultQuery}.
 *
 * @param watermark a window that ends at or before this time and has no result had no events, or has expired
 * @param trailingState null unless the metric has a trailing window
 * @param window the newest closed window or the current one, if it was requested and exists
 * @param absentGroups the requested groups of a trailing metric that have no result; null unless that is certain
 * @param nextPageToken the {@code page} parameter of the next page; null on the last page
 */
public record ResultPage(
        @JsonProperty("metric") String metric,
        @JsonProperty("closedThrough") @Nullable Long watermark,
        @JsonUnwrapped @Nullable TrailingState trailingState,
        @JsonProperty("window") @Nullable WindowBounds window,
        @JsonProperty("results") List<ResultRow> results,

        @JsonProperty("absent") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        List<String> absentGroups,

        @JsonProperty("next") @Nullable String nextPageToken) {}
