package io.eventd.audit.explain;

import io.eventd.audit.trace.RowOutcome;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.databind.JsonNode;

/**
 * An event of the explained result, or one of the rows that derive from it.
 *
 * @param reason empty if the outcome needs none
 * @param fields the fields that the metric reads
 */
public record ExplainedEvent(
        TopicPartition partition,
        long offset,
        int eventIndex,
        long time,
        RowOutcome outcome,
        String reason,
        JsonNode fields) {}
