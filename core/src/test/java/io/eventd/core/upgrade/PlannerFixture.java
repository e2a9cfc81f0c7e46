package io.eventd.core.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.stored.JournalCodec;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A pipeline whose topics each have one partition of 100 records. Every history passes through the journal's encoding. */
final class PlannerFixture {
    static final long MINUTE = 60_000;
    static final long HOUR = 60 * MINUTE;
    static final FormatFingerprinter FORMATS =
            format -> Map.of("format", format.getClass().getSimpleName());

    DefinitionHistory history;
    long streamTime = HOUR;
    long repairsEndOffset;
    Set<String> compactedTopics = Set.of();
    BackfillRequest.OnMissingInput onMissingInput = BackfillRequest.OnMissingInput.FAIL;

    /** The phase of every backfill; null if all are complete. */
    BackfillProgress.@Nullable Phase phase;

    Map<String, Long> laggingMetrics = Map.of();
    private final Map<String, Long> logStartOffsets = new HashMap<>();
    private final Map<String, Long> maxDeletedTimes = new HashMap<>();
    private UpgradePlan lastPlan;

    PlannerFixture(String yaml) {
        this(UpgradePlanner.planFirstStart(parse(yaml), List.of(), Map.of()));
    }

    PlannerFixture(DefinitionHistory history) {
        this.history = history;
        lastPlan = new UpgradePlan(history, List.of());
    }

    static Pipeline parse(String yaml) {
        return PipelineFile.parse(yaml, "p.yaml", Map.of());
    }

    void deleteRecords(String topic, long logStartOffset, long maxDeletedTime) {
        logStartOffsets.put(topic, logStartOffset);
        maxDeletedTimes.put(topic, maxDeletedTime);
    }

    List<String> upgrade(String yaml) {
        return apply(UpgradePlanner.planResume(parse(yaml), takeSnapshot(), createContext()));
    }

    List<String> backfill(String yaml, @Nullable Long fromTime, String... metricNames) {
        BackfillRequest request = new BackfillRequest(List.of(metricNames), fromTime, onMissingInput);
        return apply(UpgradePlanner.planBackfill(parse(yaml), takeSnapshot(), request, createContext()));
    }

    List<String> rollBack(String yaml, SnapshotMetadata savepoint) {
        return apply(UpgradePlanner.planRollback(parse(yaml), savepoint, getCommittedDefinitions(), createContext()));
    }

    /** Makes the plan's history the current one, and returns its steps. */
    List<String> apply(UpgradePlan plan) {
        lastPlan = plan;
        history = plan.definitions();
        assertThat(JournalCodec.decode(JournalCodec.encode(history))).isEqualTo(history);
        return plan.steps().stream().map(Object::toString).toList();
    }

    List<String> listResetSubjects() {
        return lastPlan.steps().stream()
                .filter(UpgradePlan.Step::requiresReset)
                .map(UpgradePlan.Step::subject)
                .toList();
    }

    MetricVersion getVersion(String name) {
        return history.currentEpoch().findCurrentVersion(name).orElseThrow();
    }

    CommittedDefinitions getCommittedDefinitions() {
        return new CommittedDefinitions(history, takeSnapshot().checkpointId(), null);
    }

    SnapshotMetadata takeSnapshot() {
        List<String> topics = PipelinePlan.of(history.currentEpoch()).inputTopics();
        return new SnapshotMetadata(
                history,
                history.currentEpoch().firstCheckpointId() - history.checkpointBase() + 8,
                topics.stream()
                        .map(topic -> new PartitionPosition(topic, 0, 0, 100, streamTime, false))
                        .toList(),
                topics.stream()
                        .map(topic -> new SnapshotMetadata.PartitionTimes(topic, streamTime))
                        .toList());
    }

    PlanningContext createContext() {
        List<BackfillProgress> backfills = phase == null
                ? List.of()
                : history.currentEpoch().listBackfills().stream()
                        .map(backfill -> new BackfillProgress(backfill.id(), phase, backfill.ranges()))
                        .toList();
        CheckpointProgress progress = new CheckpointProgress(
                takeSnapshot().checkpointId(),
                0,
                List.of(),
                0,
                Map.of(),
                List.of(),
                EventCounters.ZERO,
                laggingMetrics,
                backfills);
        assertThat(JournalCodec.decode(JournalCodec.encode(progress))).isEqualTo(progress);
        return new PlanningContext(Instant.EPOCH, FORMATS, progress, this::findRetainedInput);
    }

    RetainedInput findRetainedInput(SnapshotMetadata snapshot) {
        List<OffsetRange> ranges = snapshot.listReadPositions().stream()
                .map(position -> new OffsetRange(
                        position.topic(), 0, logStartOffsets.getOrDefault(position.topic(), 0L), position.nextOffset()))
                .toList();
        return new RetainedInput(
                ranges, Map.copyOf(maxDeletedTimes), logStartOffsets.keySet(), compactedTopics, repairsEndOffset);
    }
}
