package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Stored as a journal entry, and inside the state of the source enumerator. */
public record StoredDefinitionHistory(
        @JsonProperty("checkpointBase") long checkpointBase,
        @JsonProperty("generations") Map<String, Integer> generations,
        @JsonProperty("epochs") List<StoredDefinitionEpoch> epochs,

        @JsonProperty("minCutoverTimes") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        Map<String, Long> minCutoverTimes,

        @JsonProperty("prunedDedupe") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Boolean prunedDedupe)
        implements StoredJournalEntry {
    public static StoredDefinitionHistory from(DefinitionHistory history) {
        return new StoredDefinitionHistory(
                history.checkpointBase(),
                history.generations(),
                history.epochs().stream().map(StoredDefinitionEpoch::from).toList(),
                new TreeMap<>(history.minCutoverTimes()),
                history.prunedDedupe() ? true : null);
    }

    @Override
    public DefinitionHistory toDomain() {
        List<DefinitionEpoch> domainEpochs =
                epochs.stream().map(StoredDefinitionEpoch::toDomain).toList();
        return new DefinitionHistory(
                checkpointBase,
                generations,
                domainEpochs,
                minCutoverTimes == null ? findReprocessingCutoverTimes(domainEpochs) : minCutoverTimes,
                Boolean.TRUE.equals(prunedDedupe));
    }

    /** eventd 0.1 stored the cutover time of a start without state only in that epoch's metric versions. */
    private static Map<String, Long> findReprocessingCutoverTimes(List<DefinitionEpoch> epochs) {
        return epochs.stream()
                .filter(epoch -> epoch.restoredCheckpointId() == 0)
                .flatMap(epoch -> epoch.metricVersions().stream())
                .filter(version -> version.cutoverTime() > CheckpointProgress.MIN_TIME)
                .flatMap(version ->
                        version.input().listTopics().stream().map(topic -> Map.entry(topic, version.cutoverTime())))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Math::max));
    }
}
