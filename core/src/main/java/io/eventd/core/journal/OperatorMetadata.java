package io.eventd.core.journal;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * What an epoch must know about the state of its tables, lookups, joins and sequences, beyond their definitions.
 *
 * @param previousMaxDepth the greatest number of keyed stages in any earlier epoch. Flink cannot drop a stage's state,
 *     so those stages remain
 * @param sourceIds by source name, the least topic that a source had before topics were added to it; state names are
 *     derived from it
 * @param finalTimes by source name: events at or before this time are late for joins and sequences, whose state no
 *     longer covers them, even if the allowed lateness has since increased
 * @param fieldsByStateName for each input of an operator, the fields of its stored rows, in order. They stay when an upgrade
 *     removes the metrics that read some of them
 */
public record OperatorMetadata(
        int previousMaxDepth,
        Map<String, String> sourceIds,
        Map<String, Long> finalTimes,
        Map<String, List<List<FieldPath>>> fieldsByStateName)
        implements Serializable {
    public static final OperatorMetadata EMPTY = new OperatorMetadata(0, Map.of(), Map.of(), Map.of());

    public String getSourceId(SourceConfig source) {
        return sourceIds.getOrDefault(source.name(), Collections.min(source.topics()));
    }

    public long getFinalTime(SourceConfig source) {
        return finalTimes.getOrDefault(source.name(), CheckpointProgress.MIN_TIME);
    }
}
