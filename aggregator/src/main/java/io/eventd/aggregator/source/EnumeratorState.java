package io.eventd.aggregator.source;

import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The checkpointed state of the {@link PartitionEnumerator}.
 *
 * @param definitions not used by the enumerator. They are stored here so that {@link SourceStateReader} can read them
 *     from a checkpoint's metadata file
 * @param knownSplitIds the ids of all splits discovered so far
 */
public record EnumeratorState(
        DefinitionHistory definitions, Set<String> knownSplitIds, List<PartitionSplit> unassignedSplits) {
    /** Returns a copy with {@code newDefinitions}, and without the splits of sources that they no longer have. */
    EnumeratorState migrateTo(DefinitionHistory newDefinitions) {
        List<String> topics = PipelinePlan.of(newDefinitions.currentEpoch()).inputTopics();
        return new EnumeratorState(
                newDefinitions,
                knownSplitIds.stream()
                        .filter(splitId -> topics.contains(PartitionSplit.parseTopic(splitId)))
                        .collect(Collectors.toSet()),
                unassignedSplits.stream()
                        .filter(split -> topics.contains(split.topic()))
                        .toList());
    }
}
