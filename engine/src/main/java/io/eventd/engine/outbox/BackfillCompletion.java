package io.eventd.engine.outbox;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.MetricVersion;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.stage.StageContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the unfinished backfills through their last phases in one subtask: it sees that the window stage has published one, runs
 * its {@link BackfillWithdrawal}, and learns from the commit markers when all other subtasks have finished theirs. It stores
 * nothing, because after a restart the last progress entry names the unfinished ones, and repeating a withdrawal has no effect.
 */
final class BackfillCompletion {
    private final StageContext context;
    private final CommittedOutput committedOutput;
    private final OutputCollector output;
    private final Map<Long, UnfinishedBackfill> unfinishedById = new TreeMap<>();
    private @Nullable CheckpointProgress lastProgress;

    private static final class UnfinishedBackfill {
        final BackfillPlan plan;

        /** Not null from when it is published until this subtask has written its last withdrawal. */
        @Nullable
        BackfillWithdrawal withdrawal;

        /** Null until it is published. It completes when all subtasks have written their withdrawals. */
        @Nullable
        CompletableFuture<Void> completion;

        UnfinishedBackfill(BackfillPlan plan) {
            this.plan = plan;
        }
    }

    BackfillCompletion(StageContext context, Outbox outbox, CommittedOutput committedOutput, OutputCollector output) {
        this.context = context;
        this.committedOutput = committedOutput;
        this.output = output;
        for (BackfillPlan plan : BackfillPlan.listAll(context.job())) {
            unfinishedById.put(plan.id(), new UnfinishedBackfill(plan));
        }
        CheckpointProgress progress = unfinishedById.isEmpty() ? null : findLastProgress(outbox);
        if (progress != null) {
            unfinishedById.values().removeIf(backfill -> progress.hasCompleted(backfill.plan.backfill()));
        }
        lastProgress = progress;
    }

    /** Returns null if a rollback has discarded the last entry. */
    private @Nullable CheckpointProgress findLastProgress(Outbox outbox) {
        CheckpointProgress uncommitted = outbox.findLastProgress();
        CheckpointProgress progress = uncommitted == null ? committedOutput.findLastProgress() : uncommitted;
        DefinitionEpoch epoch = context.job().epoch();
        return progress != null && epoch.isRollback() && progress.checkpointId() < epoch.firstCheckpointId()
                ? null
                : progress;
    }

    /** Must receive each batch that enters the outbox. */
    void recordResults(int keyGroup, ByteReader batch) {
        for (UnfinishedBackfill backfill : unfinishedById.values()) {
            if (backfill.withdrawal != null) {
                backfill.withdrawal.recordResults(keyGroup, batch);
            }
        }
    }

    /**
     * Called at each barrier, after all its results have entered the outbox.
     *
     * @param laggingMetricNames those whose output some subtask of the window stage holds or has deferred
     */
    void advance(long checkpointId, Set<String> laggingMetricNames) {
        for (UnfinishedBackfill backfill : List.copyOf(unfinishedById.values())) {
            if (backfill.completion == null && laggingMetricNames.stream().noneMatch(backfill.plan::feedsMetric)) {
                startWithdrawal(backfill, checkpointId);
            }
            if (backfill.withdrawal != null && backfill.withdrawal.advance()) {
                backfill.withdrawal = null;
            }
            if (backfill.withdrawal == null && backfill.completion != null && backfill.completion.isDone()) {
                backfill.completion.join();
                unfinishedById.remove(backfill.plan.id());
            }
        }
    }

    private void startWithdrawal(UnfinishedBackfill backfill, long checkpointId) {
        backfill.completion = CompletableFuture.completedFuture(null);
        if (backfill.plan.versions().stream().allMatch(version -> version.stateGeneration() == 1)) {
            return;
        }
        backfill.withdrawal = new BackfillWithdrawal(context, backfill.plan, checkpointId, committedOutput, output);
        if (context.keyGroups().ownsKeyGroupZero()) {
            backfill.completion =
                    committedOutput.awaitMarkers(marker -> marker.getLastCompleteCheckpointId() >= checkpointId
                            && !marker.pendingBackfillIds().contains(backfill.plan.id()));
        }
    }

    /** Returns the backfills for which this subtask may still write withdrawals. */
    List<Long> listPendingIds() {
        return unfinishedById.values().stream()
                .filter(backfill -> backfill.completion == null || backfill.withdrawal != null)
                .map(backfill -> backfill.plan.id())
                .toList();
    }

    /** Returns true if the metric's backfill is unfinished. Its watermark then stands still, whatever its output does. */
    boolean isBackfilling(String metricName) {
        return unfinishedById.values().stream().anyMatch(backfill -> backfill.plan.feedsMetric(metricName));
    }

    /** Returns the window stage's entry with the phases of the unfinished backfills, and the watermarks that readers may rely on. */
    CheckpointProgress completeProgress(CheckpointProgress progress) {
        if (progress.backfills().isEmpty()) {
            return progress;
        }
        long previousWatermark = lastProgress == null ? MIN_TIME : lastProgress.watermark();
        lastProgress = new CheckpointProgress(
                progress.checkpointId(),
                progress.writtenAtMillis(),
                progress.inputs(),
                unfinishedById.isEmpty() ? progress.watermark() : previousWatermark,
                computeMetricWatermarks(progress),
                progress.partitions(),
                progress.counters(),
                progress.laggingMetrics(),
                progress.backfills().stream().flatMap(this::updatePhase).toList());
        return lastProgress;
    }

    /** A backfilled metric continues from the watermark of its previous version. */
    private Map<String, Long> computeMetricWatermarks(CheckpointProgress progress) {
        Map<String, Long> watermarks = new TreeMap<>(progress.metricWatermarks());
        watermarks.keySet().removeIf(this::isBackfilling);
        for (MetricVersion version : context.job().epoch().metricVersions()) {
            String name = version.metric().name();
            Long previous = lastProgress == null
                    ? null
                    : lastProgress.metricWatermarks().get(name);
            if (version.backfill() != null && previous != null && keepsPreviousWatermark(name, progress)) {
                watermarks.merge(name, previous, Math::max);
            }
        }
        return watermarks;
    }

    /**
     * Readers take a group without a result for one without events while the as-of time of a trailing metric is recent. The
     * previous time therefore holds only for trailing results, and only until a version that can publish has replaced them.
     */
    private boolean keepsPreviousWatermark(String metricName, CheckpointProgress progress) {
        List<DefinitionEpoch> epochs = context.job().definitions().epochs();
        DefinitionEpoch previousEpoch = epochs.get(Math.max(0, epochs.size() - 2));
        boolean wasTrailing = previousEpoch.findTrailingMetricNames().contains(metricName);
        if (!epochs.getLast().findTrailingMetricNames().contains(metricName)) {
            return !wasTrailing;
        }
        return wasTrailing
                && isBackfilling(metricName)
                && progress.metricWatermarks().containsKey(metricName);
    }

    private Stream<BackfillProgress> updatePhase(BackfillProgress progress) {
        return Stream.ofNullable(unfinishedById.get(progress.id()))
                .map(backfill -> backfill.completion == null
                        ? progress
                        : new BackfillProgress(progress.id(), BackfillProgress.Phase.WITHDRAWING, List.of()));
    }
}
