package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.StreamConfig;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.OperatorMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The first source is stored in the fields that eventd 0.1 used for its only one. Empty newer fields are omitted. */
record StoredDefinitionEpoch(
        @JsonProperty("resumedFrom") long restoredCheckpointId,
        @JsonProperty("firstCheckpoint") long firstCheckpointId,
        @JsonProperty("positions") List<StoredPartitionPosition> startPositions,
        @JsonProperty("source") StoredSourceConfig firstSource,
        @JsonProperty("forgottenThrough") long firstDedupeExpiryTime,

        @JsonProperty("otherSources") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<SourceEntry> otherSources,

        @JsonProperty("streams") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<StoredStreamConfig> streams,

        @JsonProperty("editions") List<StoredMetricVersion> metricVersions,
        @JsonProperty("withdrawals") List<StoredRetractionRule> retractionRules,

        @JsonProperty("operators") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        StoredOperatorMetadata operators,

        @JsonProperty("backfills") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<Backfill> backfills) {
    record SourceEntry(
            @JsonProperty("source") StoredSourceConfig source,
            @JsonProperty("dedupeExpiryTime") long dedupeExpiryTime) {}

    static StoredDefinitionEpoch from(DefinitionEpoch epoch) {
        List<SourceEntry> entries = epoch.sources().stream()
                .map(source -> new SourceEntry(StoredSourceConfig.from(source), epoch.getDedupeExpiryTime(source)))
                .toList();
        return new StoredDefinitionEpoch(
                epoch.restoredCheckpointId(),
                epoch.firstCheckpointId(),
                epoch.startPositions().stream()
                        .map(StoredPartitionPosition::from)
                        .toList(),
                entries.getFirst().source(),
                entries.getFirst().dedupeExpiryTime(),
                entries.subList(1, entries.size()),
                epoch.streams().stream().map(StoredStreamConfig::from).toList(),
                epoch.metricVersions().stream()
                        .map(version -> StoredMetricVersion.from(version, epoch.sources(), epoch.streams()))
                        .toList(),
                epoch.retractionRules().stream().map(StoredRetractionRule::from).toList(),
                epoch.operators().equals(OperatorMetadata.EMPTY)
                        ? null
                        : StoredOperatorMetadata.from(epoch.operators()),
                epoch.listBackfills());
    }

    DefinitionEpoch toDomain() {
        List<SourceEntry> entries = new ArrayList<>(Objects.requireNonNullElse(otherSources, List.of()));
        entries.addFirst(new SourceEntry(firstSource, firstDedupeExpiryTime));
        List<SourceConfig> sources = new ArrayList<>();
        Map<String, Long> dedupeExpiryTimes = new TreeMap<>();
        for (SourceEntry entry : entries) {
            sources.add(entry.source().toDomain());
            dedupeExpiryTimes.put(sources.getLast().name(), entry.dedupeExpiryTime());
        }
        List<StreamConfig> streamConfigs = streams == null
                ? List.of()
                : streams.stream().map(StoredStreamConfig::toDomain).toList();
        return new DefinitionEpoch(
                restoredCheckpointId,
                firstCheckpointId,
                startPositions.stream().map(StoredPartitionPosition::toDomain).toList(),
                List.copyOf(sources),
                streamConfigs,
                dedupeExpiryTimes,
                metricVersions.stream()
                        .map(version -> version.toDomain(
                                sources, streamConfigs, Objects.requireNonNullElse(backfills, List.of())))
                        .toList(),
                retractionRules.stream().map(StoredRetractionRule::toDomain).toList(),
                operators == null ? OperatorMetadata.EMPTY : operators.toDomain());
    }
}
