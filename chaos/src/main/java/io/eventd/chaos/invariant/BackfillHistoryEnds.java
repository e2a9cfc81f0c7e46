package io.eventd.chaos.invariant;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.result.MetricRecord;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * For each generation, the end of the windows that had closed before its backfill began. It is collected during the run,
 * because a reprocessing removes the earlier generations from the journal. Thread-safe.
 */
public final class BackfillHistoryEnds {
    private record Generation(String metric, int number) {}

    private final Map<Generation, Long> endsByGeneration = new ConcurrentHashMap<>();

    void addDefinitions(DefinitionHistory definitions) {
        definitions.epochs().stream()
                .flatMap(epoch -> epoch.metricVersions().stream())
                .forEach(version -> endsByGeneration.merge(
                        new Generation(version.metric().name(), version.generation()),
                        version.backfillScope().historyEnd(),
                        Math::max));
    }

    long getHistoryEnd(MetricRecord result) {
        return endsByGeneration.getOrDefault(
                new Generation(result.metric(), result.generation()), CheckpointProgress.MIN_TIME);
    }
}
