package io.eventd.engine.backfill;

import io.eventd.core.journal.AbandonedRange;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.OperatorReach;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.JobSpec;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The part of a job's plan that one backfill feeds. */
public final class BackfillPlan {
    private final JobSpec job;
    private final Backfill backfill;
    private final List<MetricVersion> versions;

    private BackfillPlan(JobSpec job, Backfill backfill) {
        this.job = job;
        this.backfill = backfill;
        versions = job.epoch().listMetricVersions(backfill);
    }

    /** Returns the backfills of the job's metric versions, including the complete ones, oldest first. */
    public static List<BackfillPlan> listAll(JobSpec job) {
        return job.epoch().listBackfills().stream()
                .map(backfill -> new BackfillPlan(job, backfill))
                .toList();
    }

    public static BackfillPlan of(JobSpec job, long backfillId) {
        return listAll(job).stream()
                .filter(plan -> plan.id() == backfillId)
                .findFirst()
                .orElseThrow();
    }

    /** Returns the backfill of the metrics downstream of {@code operator}, or null if they have none. */
    public static @Nullable BackfillPlan findForOperator(JobSpec job, KeyedOperatorNode operator) {
        List<String> metricNames = new OperatorReach(operator).findMetricNames(job.plan());
        return listAll(job).stream()
                .filter(plan -> metricNames.stream().anyMatch(plan::feedsMetric))
                .findFirst()
                .orElse(null);
    }

    public long id() {
        return backfill.id();
    }

    public Backfill backfill() {
        return backfill;
    }

    public List<MetricVersion> versions() {
        return versions;
    }

    public boolean feedsMetric(String metricName) {
        return versions.stream().anyMatch(version -> version.metric().name().equals(metricName));
    }

    /** Returns false if it feeds the first version of one of {@code metricNames}, which no earlier output can name. */
    public boolean hasEarlierVersions(List<String> metricNames) {
        return versions.stream()
                .noneMatch(version -> version.stateGeneration() == 1
                        && metricNames.contains(version.metric().name()));
    }

    public boolean readsSource(SourceNode source) {
        return versions.stream().anyMatch(version -> version.input().readsFrom(source.config()));
    }

    public Optional<OffsetRange> findRange(String topic, int partition) {
        return backfill.ranges().stream()
                .filter(range -> range.topic().equals(topic) && range.partition() == partition)
                .findFirst();
    }

    /**
     * Returns true if a stage starts without the progress that the previous job had reached. Its watermarks are then behind
     * the published results until live input, or its absence, advances them.
     */
    public boolean lacksInputProgress() {
        return backfill.withoutState()
                || job.plan().maxDepth() > job.epoch().operators().previousMaxDepth();
    }

    /**
     * Returns the id of the oldest backfill that was abandoned before it read a record, or else that of this one. The job before
     * that backfill is the last that has evaluated the record with all its metrics.
     */
    public long findOldestUnreadId(String topic, int partition, long offset) {
        return backfill.abandonedRanges().stream()
                .filter(abandoned -> abandoned.range().containsRecord(topic, partition, offset))
                .mapToLong(AbandonedRange::backfillId)
                .reduce(id(), Math::min);
    }

    /** Returns the job that ran before the backfill {@code backfillId}, unless the history no longer has its epoch. */
    public Optional<JobSpec> findJobBefore(long backfillId) {
        DefinitionHistory history = job.definitions();
        List<DefinitionEpoch> earlierEpochs = history.epochs().stream()
                .filter(epoch -> epoch.firstCheckpointId() < backfillId)
                .toList();
        return earlierEpochs.isEmpty()
                ? Optional.empty()
                : Optional.of(new JobSpec(
                        job.pipeline(),
                        new DefinitionHistory(
                                history.checkpointBase(),
                                history.generations(),
                                earlierEpochs,
                                history.minCutoverTimes(),
                                history.prunedDedupe()),
                        job.mode()));
    }
}
