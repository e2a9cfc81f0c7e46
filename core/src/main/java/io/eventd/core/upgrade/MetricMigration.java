package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.FatalException;
import io.eventd.core.config.Metric;
import io.eventd.core.config.MetricInput;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.AbandonedRange;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.upgrade.BackfillRequest.OnMissingInput;
import io.eventd.core.upgrade.UpgradePlan.Step;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which metrics of a snapshot keep their state, and which get a new version that a backfill feeds. */
final class MetricMigration {
    private final Pipeline pipeline;
    private final SnapshotMetadata snapshot;
    private final DefinitionEpoch previousEpoch;
    private final PlanningContext context;
    private final BackfillTrigger trigger;
    private final OperatorMigration operators;
    private final EpochBuilder next;
    private final Set<String> retainedMetricNames = new HashSet<>();
    private @Nullable RetainedInput retainedInput;

    MetricMigration(
            Pipeline pipeline,
            SnapshotMetadata snapshot,
            PlanningContext context,
            BackfillTrigger trigger,
            OperatorMigration operators,
            EpochBuilder next) {
        this.pipeline = pipeline;
        this.snapshot = snapshot;
        this.context = context;
        this.trigger = trigger;
        this.operators = operators;
        this.next = next;
        previousEpoch = snapshot.definitions().currentEpoch();
    }

    /** Returns the metric versions of the next epoch, in the order of the pipeline file. */
    List<MetricVersion> migrateMetrics(long firstCheckpointId) {
        for (MetricNode node : PipelinePlan.of(pipeline).metrics()) {
            previousEpoch
                    .findCurrentVersion(node.metric().name())
                    .ifPresentOrElse(previous -> migrateMetric(node, previous), () -> addMetric(node));
        }
        next.retractRemovedMetrics(previousEpoch);
        return next.completeVersions(firstCheckpointId, this::getRetainedInput, false, listAbandonedRanges());
    }

    private List<AbandonedRange> listAbandonedRanges() {
        return previousEpoch.metricVersions().stream()
                .filter(version ->
                        !retainedMetricNames.contains(version.metric().name()))
                .flatMap(version -> Stream.ofNullable(version.backfill()))
                .distinct()
                .flatMap(backfill -> context.listUnreadRanges(backfill).stream())
                .toList();
    }

    private void addMetric(MetricNode node) {
        Metric metric = node.metric();
        boolean hasReadInput = previousEpoch.sources().stream().anyMatch(pipeline.getInput(metric)::readsFrom);
        if (hasReadInput || !next.isNewName(metric.name())) {
            next.addBackfilledVersion(
                    metric, computeCoverage(node, null), "added", findMissingRecords(node, null), false);
        } else {
            next.addVersion(
                    metric, Coverage.of(node, MIN_TIME, snapshot.definitions().minCutoverTimes()), "added");
        }
    }

    private void migrateMetric(MetricNode node, MetricVersion previous) {
        Optional<String> change = describeChange(node.metric(), previous);
        if (change.isPresent()) {
            replaceVersion(node, previous, change.get());
            return;
        }
        switch (trigger) {
            case BackfillTrigger.None() -> retainVersion(node.metric(), previous);
            case BackfillTrigger.Reprocessing() -> replaceVersion(node, previous, "recomputed");
            case BackfillTrigger.Request(BackfillRequest request) -> applyRequest(node, previous, request);
            case BackfillTrigger.Rollback rollback -> applyRollback(node, previous, rollback);
        }
    }

    /** Returns why the state of {@code previous} cannot serve {@code metric}, or empty if it can. */
    private Optional<String> describeChange(Metric metric, MetricVersion previous) {
        if (!previous.input().isAvailableFrom(pipeline.sources())) {
            return Optional.of("changed by its sources");
        }
        return SemanticFingerprint.describeChange(previous, metric, pipeline)
                .or(() -> hasUnfinishedDrainingVersion(metric)
                        ? Optional.of("its old definition has unfinished windows")
                        : Optional.empty());
    }

    /** In eventd 0.1, the old definition of a changed metric went on to finish the windows that had started. */
    private boolean hasUnfinishedDrainingVersion(Metric metric) {
        return previousEpoch.metricVersions().stream()
                .anyMatch(version -> version.metric().name().equals(metric.name())
                        && version.isDraining()
                        && version.computeLastWindowEnd() > operators.computeCleanupTime(version));
    }

    private void applyRequest(MetricNode node, MetricVersion previous, BackfillRequest request) {
        Metric metric = node.metric();
        if (!request.includesMetric(metric.name()) || isBeingBackfilled(node, previous)) {
            retainVersion(metric, previous);
            return;
        }
        Coverage coverage = computeCoverage(node, previous);
        // A version that is still backfilling has no complete window to lose.
        boolean losesWindow =
                !context.isBackfilling(previous) && coverage.losesWindowOf(previous, findFinalTime(node, previous));
        MissingRecords missingRecords = findMissingRecords(node, previous);
        if (losesWindow && request.onMissingInput() != OnMissingInput.FAIL) {
            skipMetric(metric, previous, "it would lose a window that can still change");
        } else if (!missingRecords.isEmpty()
                && hasResults(previous)
                && request.onMissingInput() == OnMissingInput.SKIP) {
            skipMetric(metric, previous, "it would lack " + missingRecords.describeRecords() + ", which needs --reset");
        } else if (losesWindow) {
            throw new FatalException("Cannot backfill " + metric.name() + ": Kafka may have deleted events up to "
                    + Instant.ofEpochMilli(coverage.maxMissingTime()) + ", so the backfill would lose a window that can"
                    + " still change. Name only other metrics, or increase the retention of the input topics and wait"
                    + " until the stream time is past " + Instant.ofEpochMilli(coverage.computeLastIncompleteEnd())
                    + " and the lateness.");
        } else {
            replaceVersion(node, previous, "recomputed");
        }
    }

    private void skipMetric(Metric metric, MetricVersion previous, String reason) {
        retainVersion(metric, previous);
        next.steps.add(new Step(metric.name(), "skipped, because " + reason, false));
    }

    private boolean hasResults(MetricVersion version) {
        return version.stateGeneration() > 1 || !context.isBackfilling(version);
    }

    /** Returns true if an unfinished backfill already computes what a new one would. */
    private boolean isBeingBackfilled(MetricNode node, MetricVersion previous) {
        Backfill backfill = previous.backfill();
        return backfill != null
                && context.isBackfilling(previous)
                && !context.hasFailed(backfill)
                && backfill.repairsEndOffset() == getRetainedInput().repairsEndOffset()
                && previous.backfillScope().minWindowEnd()
                        <= computeCoverage(node, previous).getMinWindowEnd();
    }

    private void applyRollback(MetricNode node, MetricVersion previous, BackfillTrigger.Rollback rollback) {
        Metric metric = node.metric();
        // The savepoint has the state of every result that never closes.
        if (!metric.window().hasBounds()
                || rollback.findReplacedTime(metric.name()).isEmpty()) {
            retainVersion(metric, previous);
        } else if (!findMissingRecords(node, previous).truncatedTopics().isEmpty()
                || computeCoverage(node, previous).losesWindowOf(previous, findFinalTime(node, previous))) {
            retainVersion(metric, previous);
            next.steps.add(new Step(
                    metric.name(),
                    "the earlier windows that a later backfill replaced are retracted, because their input is missing",
                    false));
        } else {
            replaceVersion(node, previous, "a later backfill replaced its results");
        }
    }

    private void replaceVersion(MetricNode node, MetricVersion previous, String reason) {
        Coverage coverage = computeCoverage(node, previous);
        boolean hasResults = hasResults(previous);
        boolean losesWindow = hasResults && coverage.hasIncompleteWindowAfter(findFinalTime(node, previous));
        next.addBackfilledVersion(
                node.metric(),
                coverage,
                reason + (losesWindow ? "; its open windows that lack input are retracted" : ""),
                findMissingRecords(node, previous),
                hasResults);
    }

    private void retainVersion(Metric metric, MetricVersion previous) {
        MetricInput input = pipeline.getInput(metric);
        retainedMetricNames.add(metric.name());
        next.retainVersion(new MetricVersion(
                metric,
                input,
                trigger instanceof BackfillTrigger.Rollback
                        ? next.allocateGeneration(metric.name())
                        : previous.generation(),
                previous.stateGeneration(),
                previous.windowGeneration(),
                previous.cutoverTime(),
                MAX_TIME,
                operators.computeCleanupTime(previous),
                previous.backfill(),
                previous.backfillScope()));
        if (!previous.metric().equals(metric) || !previous.input().streams().equals(input.streams())) {
            next.steps.add(new Step(metric.name(), "same semantics; all state is kept", false));
        }
    }

    /** The state of {@code previous} is deleted, so the new version also takes over all that it had yet to publish. */
    private Coverage computeCoverage(MetricNode node, @Nullable MetricVersion previous) {
        long time = Math.min(findRequestedTime(node), findFinalTime(node, previous));
        if (previous != null) {
            time = Math.min(
                    time,
                    context.isBackfilling(previous)
                            ? previous.backfillScope().minWindowEnd() - 1
                            : context.findPublishedTime(node.metric().name()));
        }
        return Coverage.of(node, time, getRetainedInput().cutoverTimes());
    }

    private long findRequestedTime(MetricNode node) {
        Duration ttl = node.metric().ttl();
        long streamTime = node.input().rowSources().stream()
                .mapToLong(source -> snapshot.findStreamTime(source.config()))
                .min()
                .orElseThrow();
        long expiryTime = ttl == null ? MIN_TIME : streamTime - ttl.toMillis();
        return switch (trigger) {
            case BackfillTrigger.None() -> expiryTime;
            case BackfillTrigger.Reprocessing() -> MIN_TIME;
            case BackfillTrigger.Request(BackfillRequest request) ->
                Objects.requireNonNullElse(request.fromTime(), expiryTime);
            case BackfillTrigger.Rollback rollback ->
                Math.min(
                        expiryTime,
                        rollback.findReplacedTime(node.metric().name()).orElse(MAX_TIME));
        };
    }

    /** Returns the time after which the windows of the old or the new definition can still change. */
    private long findFinalTime(MetricNode node, @Nullable MetricVersion previous) {
        long time = operators.computeLatenessCutoff(node);
        return previous == null ? time : Math.min(time, operators.computeCleanupTime(previous));
    }

    /** A truncated topic is omitted if {@code previous} lacks the same records. */
    private MissingRecords findMissingRecords(MetricNode node, @Nullable MetricVersion previous) {
        RetainedInput input = getRetainedInput();
        Backfill backfill = previous == null ? null : previous.backfill();
        List<String> truncatedTopics = input.listTruncatedTopics(node).stream()
                .filter(topic -> backfill == null || !input.retainsInputOf(backfill, topic))
                .toList();
        return new MissingRecords(truncatedTopics, input.listCompactedTopics(node));
    }

    private RetainedInput getRetainedInput() {
        if (retainedInput == null) {
            retainedInput = context.retainedInputFinder().apply(snapshot);
        }
        return retainedInput;
    }
}
