package io.eventd.redis.client;

import io.eventd.core.result.MetricRecord;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The results of some groups, and their metric's watermark at the same instant.
 *
 * @param results in the order of the request, without the groups that have none
 * @param correctedGroups those whose result was published as a correction of a closed window
 * @param watermark the metric's field in {@code closed-through-by-metric}, which is the as-of time of a trailing metric
 */
public record GroupSnapshot(
        List<MetricRecord> results,
        Set<String> correctedGroups,
        @Nullable Long watermark) {}
