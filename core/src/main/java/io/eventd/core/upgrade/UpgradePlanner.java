package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OperatorMetadata;
import io.eventd.core.journal.RetractionRule.Scope;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.UpgradePlan.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Computes the next definition epoch from a pipeline file and the pipeline's history. */
public final class UpgradePlanner {
    /** Skips the ids of checkpoints that a stopped job may still commit after its journal was read. */
    private static final long CHECKPOINT_ID_MARGIN = 1000;

    private UpgradePlanner() {}

    /**
     * Returns the history of a pipeline that has never run.
     *
     * @param startPositions the offsets that {@code source.start} selects; any other partition starts at its log start
     * @param cutoverTimes by topic, an upper bound on the times of the events that precede those offsets
     */
    public static DefinitionHistory planFirstStart(
            Pipeline pipeline, List<PartitionPosition> startPositions, Map<String, Long> cutoverTimes) {
        Map<String, Integer> generations = new TreeMap<>();
        pipeline.metrics().forEach(metric -> generations.put(metric.name(), 1));
        List<MetricVersion> metricVersions = PipelinePlan.of(pipeline).metrics().stream()
                .map(node -> MetricVersion.startingAfter(
                        Coverage.of(node, MIN_TIME, cutoverTimes).computeCutoverTime(),
                        node.metric(),
                        pipeline.getInput(node.metric()),
                        1))
                .toList();
        DefinitionEpoch epoch =
                DefinitionEpoch.createWithoutState(1, startPositions, pipeline, metricVersions, List.of());
        return new DefinitionHistory(
                0, generations, List.of(OperatorMigration.recordFields(epoch)), cutoverTimes, false);
    }

    /** Plans a restore from the latest snapshot, which backfills each added or changed metric. */
    public static UpgradePlan planResume(Pipeline pipeline, SnapshotMetadata snapshot, PlanningContext context) {
        return snapshot.definitions().currentEpoch().canResumeWith(pipeline)
                ? new UpgradePlan(snapshot.definitions(), List.of())
                : planNextEpoch(pipeline, snapshot, context, new BackfillTrigger.None());
    }

    /** Plans a backfill of unchanged metrics. The plan has no steps if unfinished backfills already satisfy the request. */
    public static UpgradePlan planBackfill(
            Pipeline pipeline, SnapshotMetadata snapshot, BackfillRequest request, PlanningContext context) {
        UpgradePlan resumption = planResume(pipeline, snapshot, context);
        if (!resumption.steps().isEmpty()) {
            throw new FatalException("The pipeline file differs from the definitions that the pipeline runs with."
                    + " Use its current file, or apply this one with `eventd upgrade`, which backfills the metrics"
                    + " that have changed.");
        }
        UpgradePlan plan = planNextEpoch(pipeline, snapshot, context, new BackfillTrigger.Request(request));
        DefinitionEpoch epoch = plan.definitions().currentEpoch();
        if (epoch.findNewBackfill().isPresent()) {
            return plan;
        }
        boolean continuesBackfill = epoch.metricVersions().stream()
                .anyMatch(version -> request.includesMetric(version.metric().name()) && context.isBackfilling(version));
        // Any steps name skipped metrics. If there is no other metric, their loss is an error.
        return plan.steps().isEmpty() || continuesBackfill
                ? resumption
                : planBackfill(pipeline, snapshot, request.withoutSkipping(), context);
    }

    /** Plans a restore from the latest snapshot, which backfills every metric from all the retained input. */
    public static UpgradePlan planReprocess(Pipeline pipeline, SnapshotMetadata snapshot, PlanningContext context) {
        return planNextEpoch(pipeline, snapshot, context, new BackfillTrigger.Reprocessing());
    }

    /** Returns true if the state of {@code snapshot} is valid for the sources of {@code pipeline}. */
    public static boolean hasCompatibleSources(
            Pipeline pipeline, SnapshotMetadata snapshot, FormatFingerprinter formats) {
        return SourceCompatibility.describeConflicts(
                        snapshot.definitions().currentEpoch().sources(), pipeline.sources(), formats)
                .isEmpty();
    }

    /**
     * Plans a restore from an older snapshot. The results committed since are retracted, and all results are published
     * again.
     */
    public static UpgradePlan planRollback(
            Pipeline pipeline, SnapshotMetadata snapshot, CommittedDefinitions committed, PlanningContext context) {
        List<DefinitionEpoch> epochs = committed.definitions().epochs();
        if (!committed.definitions().descendsFrom(snapshot.checkpointId())
                || !epochs.contains(snapshot.definitions().currentEpoch())) {
            throw new FatalException("The savepoint (checkpoint " + snapshot.checkpointId()
                    + ") is not in this pipeline's history: it belongs to"
                    + " another pipeline, a rollback or reprocessing discarded it, or it is more than "
                    + DefinitionPruner.MAX_EPOCHS + " upgrades old. Use a savepoint from the"
                    + " current history, or --reprocess.");
        }
        EpochBuilder next = new EpochBuilder(pipeline, committed.definitions(), context.now());
        next.steps.add(new Step(
                "rollback",
                "the input is read again from checkpoint " + snapshot.checkpointId()
                        + ", and the results published since are retracted and recomputed",
                false));
        for (String name : committed.definitions().generations().keySet()) {
            next.addRetractionRule(name, Scope.PUBLISHED_AFTER, snapshot.checkpointId());
        }
        return planMigration(
                pipeline,
                snapshot,
                // The committed progress is that of a later checkpoint than the savepoint.
                context.withCommittedProgress(null),
                new BackfillTrigger.Rollback(committed.definitions(), snapshot.checkpointId()),
                next,
                committed.checkpointId() + CHECKPOINT_ID_MARGIN - snapshot.flinkCheckpointId());
    }

    /** Plans a start without state, in which every metric is backfilled with {@code input}. */
    public static UpgradePlan planReprocessWithoutState(
            Pipeline pipeline, CommittedDefinitions committed, RetainedInput input, Instant now) {
        EpochBuilder next = new EpochBuilder(pipeline, committed.definitions(), now);
        DefinitionEpoch previous = committed.definitions().currentEpoch();
        for (MetricNode node : PipelinePlan.of(pipeline).metrics()) {
            next.addBackfilledVersion(
                    node.metric(),
                    Coverage.of(node, MIN_TIME, input.cutoverTimes()),
                    "recomputed",
                    new MissingRecords(input.listTruncatedTopics(node), input.listCompactedTopics(node)),
                    previous.findCurrentVersion(node.metric().name()).isPresent());
        }
        next.retractRemovedMetrics(previous);
        long checkpointBase = committed.checkpointId() + CHECKPOINT_ID_MARGIN;
        List<PartitionPosition> startPositions = input.ranges().stream()
                .map(range -> new PartitionPosition(
                        range.topic(), range.partition(), range.startOffset(), range.endOffset(), MIN_TIME, false))
                .toList();
        DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(
                checkpointBase + 1,
                startPositions,
                pipeline,
                HistoryEnds.assignHistoryEnds(
                        pipeline,
                        next.completeVersions(checkpointBase + 1, () -> input, true, List.of()),
                        checkpointBase + 1,
                        committed.progress(),
                        List.of()),
                next.retractionRules);
        return new UpgradePlan(
                new DefinitionHistory(
                        checkpointBase,
                        next.generations,
                        List.of(OperatorMigration.recordFields(epoch)),
                        input.cutoverTimes(),
                        false),
                next.steps);
    }

    private static Map<String, Long> computeDedupeExpiryTimes(Pipeline pipeline, SnapshotMetadata snapshot) {
        DefinitionEpoch previous = snapshot.definitions().currentEpoch();
        Map<String, Long> expiryTimes = new TreeMap<>();
        for (SourceConfig source : pipeline.sources()) {
            expiryTimes.put(
                    source.name(),
                    source.findSameSource(previous.sources())
                            .map(old -> Math.max(
                                    previous.getDedupeExpiryTime(old),
                                    snapshot.findStreamTime(old) - previous.getDedupeRetentionMillis(old)))
                            .orElse(MIN_TIME));
        }
        return expiryTimes;
    }

    private static UpgradePlan planNextEpoch(
            Pipeline pipeline, SnapshotMetadata snapshot, PlanningContext context, BackfillTrigger trigger) {
        DefinitionHistory history = snapshot.definitions();
        EpochBuilder next = new EpochBuilder(pipeline, history, context.now());
        return planMigration(pipeline, snapshot, context, trigger, next, history.checkpointBase());
    }

    private static UpgradePlan planMigration(
            Pipeline pipeline,
            SnapshotMetadata snapshot,
            PlanningContext context,
            BackfillTrigger trigger,
            EpochBuilder next,
            long checkpointBase) {
        DefinitionHistory history = snapshot.definitions();
        List<SourceConfig> previousSources = history.currentEpoch().sources();
        SourceCompatibility.requireCompatible(previousSources, pipeline.sources(), context.formats());
        next.steps.addAll(SourceCompatibility.describeChanges(previousSources, pipeline.sourcesWithoutRegistries()));
        OperatorMigration operators = new OperatorMigration(pipeline, snapshot);
        long firstCheckpointId = checkpointBase + snapshot.flinkCheckpointId() + 1;
        List<MetricVersion> metricVersions = new MetricMigration(pipeline, snapshot, context, trigger, operators, next)
                .migrateMetrics(firstCheckpointId);

        List<DefinitionEpoch> epochs = new ArrayList<>(history.epochs());
        epochs.add(operators.completeEpoch(new DefinitionEpoch(
                snapshot.checkpointId(),
                firstCheckpointId,
                snapshot.positions(),
                pipeline.sourcesWithoutRegistries(),
                pipeline.streams(),
                computeDedupeExpiryTimes(pipeline, snapshot),
                HistoryEnds.assignHistoryEnds(
                        pipeline,
                        metricVersions,
                        firstCheckpointId,
                        context.committedProgress(),
                        snapshot.listInputProgress()),
                next.retractionRules,
                OperatorMetadata.EMPTY)));
        return new UpgradePlan(
                DefinitionPruner.removeOldestEpochs(new DefinitionHistory(
                        checkpointBase, next.generations, epochs, history.minCutoverTimes(), history.prunedDedupe())),
                next.steps);
    }
}
