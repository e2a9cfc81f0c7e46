package io.eventd.audit.scope;

import io.eventd.audit.scope.MetricVersionHistory.State;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.RetractionRule;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.StreamNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Finds the {@link MetricVersionHistory} that owns a result. Owner indexes number the histories first, followed by one
 * index for each metric name, for results that no history may publish.
 */
public final class MetricVersionIndex {
    private final DefinitionHistory definitions;
    private final NodeWatermarks watermarks;
    private final List<String> metricNames;
    private final List<SourceHistory> sources;
    private final List<MetricVersionHistory> all = new ArrayList<>();
    private final Map<String, List<MetricVersionHistory>> byNameNewestFirst = new HashMap<>();
    private final Map<StateKey, MetricVersionHistory> byStateKey = new HashMap<>();
    private final Map<String, Long> retractionCutoffs = new HashMap<>();

    private record StateKey(String name, int stateGeneration) {
        static StateKey of(MetricVersion version) {
            return new StateKey(version.metric().name(), version.stateGeneration());
        }
    }

    /** @param backfills those that are unfinished at the audited checkpoint */
    public MetricVersionIndex(DefinitionHistory definitions, List<BackfillProgress> backfills) {
        this.definitions = definitions;
        this.watermarks = new NodeWatermarks(definitions.epochs());
        this.metricNames = List.copyOf(definitions.generations().keySet());
        this.sources = definitions.currentEpoch().sources().stream()
                .map(source -> SourceHistory.trace(source, definitions.epochs()))
                .toList();
        Map<StateKey, NavigableMap<Integer, MetricVersion>> versionsByStateKey = new LinkedHashMap<>();
        for (int epoch = 0; epoch < epochs().size(); epoch++) {
            for (MetricVersion version : epochs().get(epoch).metricVersions()) {
                versionsByStateKey
                        .computeIfAbsent(StateKey.of(version), _ -> new TreeMap<>())
                        .put(epoch, version);
                retractionCutoffs.merge(
                        version.metric().name(), version.backfillScope().minResultTimestamp(), Math::max);
            }
            for (RetractionRule rule : epochs().get(epoch).retractionRules()) {
                retractionCutoffs.merge(rule.metric(), rule.minTimestamp(), Math::max);
            }
        }
        versionsByStateKey.forEach((stateKey, versions) -> {
            ReferenceWindowAssigner assigner = ReferenceWindowAssigner.of(
                    versions.lastEntry().getValue().metric().window());
            List<SourceHistory> metricSources = sources.stream()
                    .filter(source -> source.firstEpochIndex() <= versions.firstKey()
                            && versions.firstEntry()
                                    .getValue()
                                    .input()
                                    .readsFrom(source.getConfig(versions.firstKey())))
                    .toList();
            MetricVersionHistory history = new MetricVersionHistory(
                    all.size(),
                    versions,
                    findInput(versions.lastEntry().getValue(), epochs().get(versions.lastKey())),
                    assigner,
                    determineState(versions, backfills),
                    metricSources);
            all.add(history);
            byStateKey.put(stateKey, history);
            byNameNewestFirst
                    .computeIfAbsent(stateKey.name(), _ -> new ArrayList<>())
                    .addFirst(history);
        });
    }

    private State determineState(NavigableMap<Integer, MetricVersion> versions, List<BackfillProgress> backfills) {
        MetricVersion version = versions.lastEntry().getValue();
        int nextEpochIndex = versions.lastKey() + 1;
        if (nextEpochIndex == epochs().size()) {
            return findUnfinished(version, backfills)
                    .map(progress -> switch (progress.phase()) {
                        case READING, FAILED -> State.READING;
                        case PUBLISHING -> State.PUBLISHING;
                        case WITHDRAWING -> State.WITHDRAWING;
                    })
                    .orElse(State.RUNNING);
        }
        boolean successorIsUnfinished = definitions.currentEpoch().metricVersions().stream()
                .filter(current ->
                        current.metric().name().equals(version.metric().name()))
                .flatMap(current -> findUnfinished(current, backfills).stream())
                .anyMatch(progress ->
                        progress.id() == epochs().get(nextEpochIndex).firstCheckpointId());
        return successorIsUnfinished ? State.AWAITING_REPLACEMENT : State.REMOVED;
    }

    private static Optional<BackfillProgress> findUnfinished(MetricVersion version, List<BackfillProgress> backfills) {
        Backfill backfill = version.backfill();
        return backfills.stream()
                .filter(progress -> backfill != null && progress.id() == backfill.id())
                .findFirst();
    }

    /** Returns the node that {@code version} reads, on the sources of {@code epoch}. */
    public static StreamNode findInput(MetricVersion version, DefinitionEpoch epoch) {
        return PipelinePlan.of(epoch, List.of(version)).metrics().getFirst().input();
    }

    public NodeWatermarks watermarks() {
        return watermarks;
    }

    public List<DefinitionEpoch> epochs() {
        return definitions.epochs();
    }

    /** Returns the histories of the current sources. */
    public List<SourceHistory> sources() {
        return sources;
    }

    public Optional<SourceHistory> findSource(String topic) {
        return sources.stream()
                .filter(source -> source.topics().contains(topic))
                .findFirst();
    }

    /** Returns true if an epoch had a source that was removed afterwards, even if it has been added again. */
    public boolean hasRemovedSource() {
        return sources.stream().mapToInt(source -> source.configs().size()).sum()
                < epochs().stream().mapToInt(epoch -> epoch.sources().size()).sum();
    }

    /** Returns true if {@code checkpoint} read {@code topic} through a source that has since been removed. */
    public boolean wasReadByRemovedSource(String topic, long checkpoint) {
        Optional<SourceHistory> current = findSource(topic);
        return current.isPresent()
                ? checkpoint < epochs().get(current.get().firstEpochIndex()).firstCheckpointId()
                : epochs().stream()
                        .flatMap(epoch -> epoch.sources().stream())
                        .anyMatch(source -> source.topics().contains(topic));
    }

    public long getCurrentEpochFirstCheckpoint() {
        return definitions.currentEpoch().firstCheckpointId();
    }

    public List<MetricVersionHistory> all() {
        return all;
    }

    public List<MetricVersionHistory> findByName(String name) {
        return byNameNewestFirst.getOrDefault(name, List.of());
    }

    public MetricVersionHistory getHistory(MetricVersion version) {
        return Optional.ofNullable(byStateKey.get(StateKey.of(version))).orElseThrow();
    }

    /** Returns true if {@code history} publishes the result at {@code start}, and no later history has replaced it. */
    public boolean ownsResult(MetricVersionHistory history, long start) {
        return findOwnerIndex(history.metric().name(), start).equals(OptionalInt.of(history.index()));
    }

    /** Returns empty if the pipeline has never had a metric called {@code name}. */
    public OptionalInt findOwnerIndex(String name, long start) {
        for (MetricVersionHistory history : findByName(name)) {
            if (history.mayPublish(start)) {
                return OptionalInt.of(history.index());
            }
        }
        return metricNames.contains(name)
                ? OptionalInt.of(all.size() + metricNames.indexOf(name))
                : OptionalInt.empty();
    }

    public boolean hasHistory(int ownerIndex) {
        return ownerIndex < all.size();
    }

    public String getMetricName(int ownerIndex) {
        return hasHistory(ownerIndex) ? all.get(ownerIndex).metric().name() : metricNames.get(ownerIndex - all.size());
    }

    /** Returns true if a rollback or reprocessing discarded the output of {@code checkpoint}, or its epoch is pruned. */
    public boolean isSuperseded(long checkpoint) {
        return !definitions.descendsFrom(checkpoint);
    }

    /** Returns true if the journal no longer has the oldest epochs, whose output therefore cannot be verified. */
    public boolean isPruned() {
        return definitions.isPruned();
    }

    /** Returns true if {@code checkpoint} precedes the last reprocessing, or belongs to a pruned epoch. */
    public boolean precedesHistory(long checkpoint) {
        return checkpoint < epochs().getFirst().firstCheckpointId();
    }

    /**
     * Returns true if an upgrade or a backfill skipped retracting a record with this {@code timestamp}, because its key had expired.
     */
    public boolean expiredBeforeRetraction(String name, long timestamp) {
        return timestamp < retractionCutoffs.getOrDefault(name, Long.MIN_VALUE);
    }
}
