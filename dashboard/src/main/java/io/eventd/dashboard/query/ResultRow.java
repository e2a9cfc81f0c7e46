package io.eventd.dashboard.query;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.Metric;
import io.eventd.core.result.MetricRecord;
import io.eventd.redis.client.GroupSnapshot;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A {@link MetricRecord} as the API returns it.
 *
 * @param corrected whether this result was published as a correction, after its window had closed
 * @param eventCount null for one entry of a ranking, since only the whole ranking has a count
 */
public record ResultRow(
        @JsonProperty("metric") String metric,
        @JsonProperty("dimension") String dimension,
        @JsonProperty("dimensionValue") String dimensionValue,
        @JsonProperty("windowStart") @Nullable Long windowStart,
        @JsonProperty("windowEnd") @Nullable Long windowEnd,
        @JsonProperty("closed") boolean closed,
        @JsonProperty("corrected") boolean corrected,
        @JsonProperty("generation") int generation,

        @JsonProperty("events") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long eventCount,

        @JsonProperty("payload") ObjectNode payload) {

    public static ResultRow of(MetricRecord record, boolean corrected) {
        return new ResultRow(
                record.metric(),
                record.dimension(),
                record.dimensionValue(),
                record.windowStart(),
                record.windowEnd(),
                record.closed(),
                corrected,
                record.generation(),
                record.events(),
                JsonMappers.EXACT.readValue(String.valueOf(record.payload()), ObjectNode.class));
    }

    static List<ResultRow> listRows(GroupSnapshot snapshot) {
        return snapshot.results().stream()
                .map(record -> of(record, snapshot.correctedGroups().contains(record.dimensionValue())))
                .toList();
    }

    /** Returns one row for each entry of a top-N result, or this row for any other metric. */
    public Stream<ResultRow> flattenTopN(Metric definition) {
        if (definition.top() == null) {
            return Stream.of(this);
        }
        return payload.path("top")
                .valueStream()
                .map(entry -> withGroup(
                        entry.path("dimensionValue").asString(),
                        null,
                        entry.asObject().deepCopy().without("dimensionValue")));
    }

    /** Returns this top-N result with only its first {@code limit} entries. */
    ResultRow limitTopN(int limit) {
        ObjectNode truncated = payload.objectNode();
        truncated
                .putArray("top")
                .addAll(payload.path("top").valueStream().limit(limit).toList());
        return withGroup(dimensionValue, eventCount, truncated);
    }

    private ResultRow withGroup(String group, @Nullable Long groupEventCount, ObjectNode values) {
        return new ResultRow(
                metric,
                dimension,
                group,
                windowStart,
                windowEnd,
                closed,
                corrected,
                generation,
                groupEventCount,
                values);
    }
}
