package io.eventd.aggregator.restore;

import io.eventd.aggregator.failure.SnapshotFailure;
import io.eventd.aggregator.sink.TransactionalIds;
import io.eventd.aggregator.source.SourceStateReader;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.BackfillRequest;
import io.eventd.core.upgrade.CommittedDefinitions;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.RetainedInput;
import io.eventd.core.upgrade.SnapshotMetadata;
import io.eventd.core.upgrade.UpgradePlan;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.outbox.StaleStateErrors;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.JournalState;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the latest snapshot, reads the journal, checks the input's retention, and derives a job's definitions. */
public record RestorePlanner(Pipeline pipeline, RestoreOptions options, RestoreSource source) {
    private static final int MAX_PREVIEW_ATTEMPTS = 10;

    /** Returns the plan for the current state, without affecting a job that is running. */
    public RestorePlan preview() {
        for (int attempt = 1; ; attempt++) {
            SnapshotHandle latest = findLatestSnapshot();
            try {
                return plan(latest, this::readJournal);
            } catch (EventdException failure) {
                // A running job deletes each checkpoint soon after the next, possibly while it is being read here.
                // It may also complete its first one. Any other failure is final, because a retry could hide it.
                boolean concernsSnapshot = latest == null
                        || (failure instanceof SnapshotFailure unreadable
                                && unreadable.getLocation().equals(latest.location()));
                if (!concernsSnapshot
                        || attempt == MAX_PREVIEW_ATTEMPTS
                        || Objects.equals(findLatestSnapshot(), latest)) {
                    throw failure;
                }
            }
        }
    }

    /** Returns the plan for the job that is about to be submitted. No job of this pipeline may be running. */
    public RestorePlan plan() {
        return plan(
                findLatestSnapshot(),
                options.discardsCommittedOutput() ? this::fenceAndReadJournal : this::readJournal);
    }

    private RestorePlan plan(@Nullable SnapshotHandle latest, Supplier<JournalState> journal) {
        // Read before any request to Kafka, during which a running job would delete its latest checkpoint.
        List<String> requiredTopics = listRequiredTopics(latest);
        RestorePlan plan = selectPlan(latest, journal);
        TopicAdmin.requireInputTopics(pipeline, requiredTopics);
        return plan;
    }

    /**
     * A topic that an upgrade adds must exist, because removing a misspelt one again requires reprocessing. A first start
     * waits for its topics instead.
     */
    private List<String> listRequiredTopics(@Nullable SnapshotHandle latest) {
        List<String> topics = PipelinePlan.of(pipeline).inputTopics();
        if (options.reprocess()) {
            return topics;
        }
        SnapshotHandle restored =
                options.savepoint() == null ? latest : SnapshotHandle.ofUserOwned(options.savepoint());
        if (restored == null) {
            return List.of();
        }
        List<String> savedTopics = PipelinePlan.of(
                        restored.readMetadata().definitions().currentEpoch())
                .inputTopics();
        return topics.stream().filter(topic -> !savedTopics.contains(topic)).toList();
    }

    private RestorePlan selectPlan(@Nullable SnapshotHandle latest, Supplier<JournalState> journal) {
        if (options.reprocess()) {
            return planReprocess(latest, journal);
        }
        if (options.savepoint() != null) {
            return planRollback(SnapshotHandle.ofUserOwned(options.savepoint()), latest, journal.get());
        }
        return switch (source) {
            case RestoreSource.None() -> planWithoutState(DefinitionHistory.createInitial(pipeline));
            case RestoreSource.Directory directory ->
                latest != null ? planResume(latest) : planVerifiedResume(null, journal.get());
            case RestoreSource.FlinkRun flinkRun ->
                flinkRun.highAvailability()
                        ? planFailover(latest, journal.get())
                        : planVerifiedResume(latest, journal.get());
        };
    }

    private @Nullable SnapshotHandle findLatestSnapshot() {
        return switch (source) {
            case RestoreSource.None() -> null;
            case RestoreSource.Directory directory ->
                directory.stateDirectory().findLatestSnapshot().orElse(null);
            // In a rollback, -s names an older snapshot, not the latest.
            case RestoreSource.FlinkRun flinkRun ->
                flinkRun.savepoint() == null || options.discardsCommittedOutput()
                        ? null
                        : SnapshotHandle.ofUserOwned(flinkRun.savepoint());
        };
    }

    private JournalState readJournal() {
        return JournalReader.read(KafkaClientFactory.of(pipeline), pipeline);
    }

    /** Fencing ends the previous job's open transactions, so that no more output can be committed after the read. */
    private JournalState fenceAndReadJournal() {
        TransactionalIds.fenceProducers(pipeline, subtask -> true);
        return JournalReader.readToHighWatermark(KafkaClientFactory.of(pipeline), pipeline);
    }

    private RestorePlan planFirstStart() {
        return planWithoutState(FirstStartPlanner.createDefinitions(pipeline));
    }

    private static RestorePlan planWithoutState(DefinitionHistory definitions) {
        return new RestorePlan(new UpgradePlan(definitions, List.of()), null);
    }

    private RestorePlan planResume(SnapshotHandle snapshot) {
        StateFileCheck.requireCompleteFiles(snapshot.location());
        SnapshotMetadata metadata = snapshot.readMetadata();
        BackfillRequest request = options.backfill();
        if (request == null && metadata.definitions().currentEpoch().canResumeWith(pipeline)) {
            return new RestorePlan(new UpgradePlan(metadata.definitions(), List.of()), snapshot);
        }
        SnapshotMetadata completed = FirstStartPlanner.addNewSources(pipeline, metadata);
        PlanningContext context = createContext(readJournal());
        return new RestorePlan(
                request == null
                        ? UpgradePlanner.planResume(pipeline, completed, context)
                        : UpgradePlanner.planBackfill(pipeline, completed, request, context),
                snapshot);
    }

    private PlanningContext createContext(JournalState journal) {
        return new PlanningContext(
                Instant.now(),
                InputFormats::getFingerprint,
                journal.getCommittedProgress(),
                snapshot -> new InputRetentionCheck(pipeline, snapshot.listReadPositions(), Map.of())
                        .findReadInput(snapshot.definitions()));
    }

    /**
     * Rejects state that is older than the committed output. The job would detect that too, but only after aborting the
     * transactions of any other job that runs under this pipeline's name.
     */
    private RestorePlan planVerifiedResume(@Nullable SnapshotHandle snapshot, JournalState journal) {
        long committedCheckpoint = findLastCommittedCheckpoint(journal);
        if (committedCheckpoint > getNumberOrZero(snapshot)) {
            throw StaleStateErrors.createStaleStateException(getNumberOrZero(snapshot), committedCheckpoint);
        }
        return snapshot == null ? planFirstStart() : planResume(snapshot);
    }

    /**
     * With high availability, Flink runs {@code main} again after each failover with the original arguments, and
     * restores its own latest checkpoint. The journal has the definitions of that checkpoint.
     */
    private RestorePlan planFailover(@Nullable SnapshotHandle savepoint, JournalState journal) {
        DefinitionHistory committed = journal.getDefinitions();
        if (committed == null || findLastCommittedCheckpoint(journal) <= getNumberOrZero(savepoint)) {
            return planVerifiedResume(savepoint, journal);
        }
        if (!committed.currentEpoch().canResumeWith(pipeline)) {
            throw new FatalException("The pipeline file has changed, and planning an upgrade requires the latest state."
                    + " Stop the job with a savepoint and start it from there (upgradeMode: savepoint).");
        }
        return new RestorePlan(new UpgradePlan(committed, List.of()), savepoint);
    }

    /** Keeps healthy state, so that no event is counted again and no dead letter is repeated. */
    private RestorePlan planReprocess(@Nullable SnapshotHandle latest, Supplier<JournalState> journal) {
        if (latest != null && source instanceof RestoreSource.Directory directory && directory.healthy()) {
            SnapshotMetadata metadata = latest.readMetadata();
            if (canReprocessWith(metadata)) {
                return new RestorePlan(
                        UpgradePlanner.planReprocess(
                                pipeline,
                                FirstStartPlanner.addNewSources(pipeline, metadata),
                                createContext(journal.get())),
                        latest);
            }
        }
        return planReprocessWithoutState(latest, journal.get());
    }

    /** Only a job without state can change how a source is decoded, or read the records that its {@code start} skipped. */
    private boolean canReprocessWith(SnapshotMetadata metadata) {
        return UpgradePlanner.hasCompatibleSources(pipeline, metadata, InputFormats::getFingerprint)
                && !new InputRetentionCheck(pipeline, metadata.positions(), Map.of()).retainsSkippedRecords();
    }

    private RestorePlan planReprocessWithoutState(@Nullable SnapshotHandle latest, JournalState journal) {
        SnapshotMetadata metadata = null;
        Map<String, String> topicIds = Map.of();
        try {
            if (latest != null) {
                metadata = latest.readMetadata();
                topicIds = SourceStateReader.readTopicIds(latest.location());
            }
        } catch (EventdException unreadable) {
            // Reprocessing must also recover from unreadable state. The journal has the definitions and positions.
        }
        DefinitionHistory definitions = journal.getDefinitions();
        if (definitions == null && metadata != null) {
            definitions = metadata.definitions();
        }
        if (definitions == null) {
            if (latest != null || !journal.isEmpty()) {
                throw new FatalException("Cannot reprocess " + pipeline.name() + ": neither the journal nor the saved"
                        + " state has the definitions of its published results. Run the pipeline under a new name and"
                        + " data directory.");
            }
            return planFirstStart();
        }
        CheckpointProgress progress = journal.getLatestProgress();
        List<CheckpointProgress.PartitionPosition> positions =
                metadata != null ? metadata.positions() : progress != null ? progress.partitions() : List.of();
        RetainedInput input = new InputRetentionCheck(pipeline, positions, topicIds).findAllInput(definitions);
        CommittedDefinitions committed = toCommittedDefinitions(definitions, latest, journal);
        return new RestorePlan(
                UpgradePlanner.planReprocessWithoutState(pipeline, committed, input, Instant.now()), null);
    }

    private RestorePlan planRollback(SnapshotHandle savepoint, @Nullable SnapshotHandle latest, JournalState journal) {
        DefinitionHistory definitions = journal.getDefinitions();
        if (definitions == null) {
            throw new FatalException("The pipeline " + pipeline.name()
                    + " has published no results, so there is nothing to roll back. " + FatalException.REPROCESS_HINT);
        }
        StateFileCheck.requireCompleteFiles(savepoint.location());
        SnapshotMetadata metadata = savepoint.readMetadata();
        CommittedDefinitions committed = toCommittedDefinitions(definitions, latest, journal);
        UpgradePlan upgradePlan = UpgradePlanner.planRollback(
                pipeline, FirstStartPlanner.addNewSources(pipeline, metadata), committed, createContext(journal));
        new InputRetentionCheck(pipeline, metadata.positions(), SourceStateReader.readTopicIds(savepoint.location()))
                .requireUnreadInputRetained();
        return new RestorePlan(upgradePlan, savepoint);
    }

    /** Includes the latest snapshot even if it committed no output, so that the next checkpoint number exceeds it. */
    private static CommittedDefinitions toCommittedDefinitions(
            DefinitionHistory definitions, @Nullable SnapshotHandle latest, JournalState journal) {
        return new CommittedDefinitions(
                definitions,
                Math.max(findLastCommittedCheckpoint(journal), getNumberOrZero(latest)),
                journal.getCommittedProgress());
    }

    /** Returns the greatest checkpoint number for which any key group has committed output, or 0. */
    private static long findLastCommittedCheckpoint(JournalState journal) {
        return IntStream.range(0, CommitMarker.KEY_GROUP_COUNT)
                .mapToObj(journal::getCommitMarker)
                .filter(Objects::nonNull)
                .mapToLong(CommitMarker::checkpointId)
                .reduce(0, Math::max);
    }

    private static long getNumberOrZero(@Nullable SnapshotHandle snapshot) {
        return snapshot == null ? 0 : snapshot.number();
    }
}
