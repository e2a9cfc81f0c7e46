package io.eventd.core.upgrade;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.AbandonedRange;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillScope;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.journal.RetractionRule;
import io.eventd.core.journal.RetractionRule.Scope;
import io.eventd.core.upgrade.UpgradePlan.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Collects the metric versions and retraction rules of the next epoch, and the steps that describe them. */
final class EpochBuilder {
    final Map<String, Integer> generations;
    final List<RetractionRule> retractionRules = new ArrayList<>();
    final List<Step> steps = new ArrayList<>();
    private final Pipeline pipeline;
    private final DefinitionHistory history;
    private final Instant now;
    private final Map<String, Integer> newGenerations = new TreeMap<>();
    private final List<MetricVersion> metricVersions = new ArrayList<>();

    /** Of the versions that the epoch's backfill feeds, by metric name. */
    private final Map<String, BackfillScope> backfillScopes = new TreeMap<>();

    EpochBuilder(Pipeline pipeline, DefinitionHistory history, Instant now) {
        this.pipeline = pipeline;
        this.history = history;
        this.now = now;
        generations = new TreeMap<>(history.generations());
    }

    void retainVersion(MetricVersion version) {
        metricVersions.add(assignWindowGeneration(version));
    }

    /** It compares with the last committed epoch, and not with a savepoint's, so that the value never decreases. */
    private MetricVersion assignWindowGeneration(MetricVersion version) {
        String name = version.metric().name();
        return version.withWindowGeneration(history.currentEpoch()
                .findCurrentVersion(name)
                .filter(current ->
                        current.metric().window().equals(version.metric().window()))
                .map(MetricVersion::windowGeneration)
                .orElse(isNewName(name) ? 0 : version.generation()));
    }

    /** Adds a version that needs no backfill, because nothing has been read from its sources. */
    void addVersion(Metric metric, Coverage coverage, String reason) {
        addVersion(metric, coverage, reason, coverage.describe(), false);
    }

    /** @param hasResults true if the results of the new version replace published ones */
    void addBackfilledVersion(
            Metric metric, Coverage coverage, String reason, MissingRecords missingRecords, boolean hasResults) {
        backfillScopes.put(metric.name(), coverage.toBackfillScope(findMinResultTimestamp(metric.name())));
        String effect = coverage.describe();
        if (!missingRecords.isEmpty()) {
            effect = (coverage.window().hasBounds() ? effect + ", but lacks " : "lacks ")
                    + missingRecords.describeRecords();
        }
        boolean losesResults = !missingRecords.isEmpty() || withdrawsTrailingResults(metric.name(), coverage);
        addVersion(metric, coverage, reason, effect, hasResults && losesResults);
    }

    /** Returns true if the horizon lacks events that the current version has, so that no group has a result until they expire. */
    private boolean withdrawsTrailingResults(String name, Coverage coverage) {
        return coverage.window() instanceof WindowSpec.Trailing
                && coverage.hasIncompleteWindowAfter(now.toEpochMilli())
                && history.currentEpoch()
                        .findCurrentVersion(name)
                        .filter(current -> current.cutoverTime() < coverage.computeCutoverTime())
                        .isPresent();
    }

    private void addVersion(Metric metric, Coverage coverage, String reason, String effect, boolean requiresReset) {
        int generation = allocateGeneration(metric.name());
        metricVersions.add(assignWindowGeneration(MetricVersion.startingAfter(
                coverage.computeCutoverTime(), metric, pipeline.getInput(metric), generation)));
        steps.add(new Step(metric.name(), reason + "; generation " + generation + " " + effect, requiresReset));
    }

    /** Returns all the metric versions, and adds a step that describes their backfill if they have one. */
    List<MetricVersion> completeVersions(
            long firstCheckpointId,
            Supplier<RetainedInput> input,
            boolean withoutState,
            List<AbandonedRange> abandonedRanges) {
        if (backfillScopes.isEmpty()) {
            return List.copyOf(metricVersions);
        }
        List<OffsetRange> ranges = input.get()
                .selectRanges(metricVersions.stream()
                        .filter(version ->
                                backfillScopes.containsKey(version.metric().name()))
                        .flatMap(version -> version.input().listTopics().stream())
                        .toList());
        Backfill backfill =
                new Backfill(firstCheckpointId, ranges, input.get().repairsEndOffset(), withoutState, abandonedRanges);
        steps.add(new Step(
                "backfill",
                String.format(
                        Locale.ROOT,
                        "reads up to %,d records; the earlier results stay until it is complete",
                        OffsetRange.countOffsets(ranges)),
                false));
        return metricVersions.stream()
                .map(version -> {
                    BackfillScope scope = backfillScopes.get(version.metric().name());
                    return scope == null ? version : version.withBackfill(backfill, scope);
                })
                .toList();
    }

    void retractRemovedMetrics(DefinitionEpoch previous) {
        for (MetricVersion version : previous.currentMetricVersions()) {
            String name = version.metric().name();
            if (pipeline.metrics().stream().noneMatch(metric -> metric.name().equals(name))) {
                addRetractionRule(name, Scope.OPEN, 0);
                steps.add(new Step(
                        name,
                        "removed; its state and its unpublished results are deleted, and its totals and open windows"
                                + " are retracted",
                        true));
            }
        }
    }

    void addRetractionRule(String name, Scope scope, long bound) {
        retractionRules.add(
                new RetractionRule(name, allocateGeneration(name), scope, bound, findMinResultTimestamp(name)));
    }

    /** Returns the Kafka timestamp before which the windowed results of a metric have expired. */
    private long findMinResultTimestamp(String name) {
        return history.epochs().stream()
                .flatMap(epoch -> epoch.metricVersions().stream())
                .map(MetricVersion::metric)
                .filter(metric -> metric.name().equals(name))
                .mapToLong(metric -> metric.ttl() == null
                        ? 0
                        : Math.max(0, now.minus(metric.ttl()).toEpochMilli()))
                .min()
                .orElse(now.toEpochMilli());
    }

    /** Returns true if no earlier epoch has had a metric of this name. */
    boolean isNewName(String name) {
        return !history.generations().containsKey(name);
    }

    /** Increments the metric's generation on the first call, and returns the same generation on later ones. */
    int allocateGeneration(String name) {
        return newGenerations.computeIfAbsent(
                name, unused -> Objects.requireNonNull(generations.merge(name, 1, Integer::sum)));
    }
}
