package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PlanProgress;
import org.jspecify.annotations.Nullable;

/**
 * The status of one table, lookup, join or sequence.
 *
 * @param name the source or stream that declares it
 * @param step such as {@code join payment}
 * @param watermark it has emitted its rows up to this time; null if it has none yet
 * @param lookupMisses the rows for which a lookup has found nothing; null for other steps
 */
public record StreamStatus(
        @JsonProperty("name") String name,
        @JsonProperty("step") String step,
        @JsonProperty("emittedThrough") @Nullable Long watermark,
        @JsonProperty("holdUp") WatermarkBlocker blocker,
        @JsonProperty("lookupMisses") @Nullable Long lookupMisses) {
    static StreamStatus of(KeyedOperatorNode operator, PipelineStatus status, PlanProgress progress) {
        long watermark = progress.computeWatermark(operator);
        return new StreamStatus(
                operator.streamName(),
                operator.describeStep(),
                watermark > CheckpointProgress.MIN_TIME ? watermark : null,
                WatermarkBlocker.find(status, operator, progress),
                operator instanceof LookupNode
                        ? status.counters().lookupMisses().getOrDefault(operator.stateName(), 0L)
                        : null);
    }
}
