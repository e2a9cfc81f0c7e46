package io.eventd.audit.scope;

import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.config.Metric;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.plan.StreamNode;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The versions of a metric that share one state generation, and thus one semantics.
 *
 * @param versions keyed by epoch index
 * @param input the node that its latest version reads, in that version's epoch
 * @param assigner null for sessions, running totals and trailing windows
 * @param state at the audited checkpoint
 * @param sources the sources that it reads, other than removed ones
 */
public record MetricVersionHistory(
        int index,
        NavigableMap<Integer, MetricVersion> versions,
        StreamNode input,
        @Nullable ReferenceWindowAssigner assigner,
        State state,
        List<SourceHistory> sources) {
    public enum State {
        RUNNING,
        /** Its backfill has published nothing, so its results are still those of earlier histories. */
        READING,
        /** Its backfill replaces the results of earlier histories. */
        PUBLISHING,
        /** Its backfill withdraws the results that it has not replaced. */
        WITHDRAWING,
        /** It has stopped, and all its results stay until the backfill of its successor replaces them. */
        AWAITING_REPLACEMENT,
        /** It has stopped, and only its closed windows stay. */
        REMOVED
    }

    /** Returns true if it stopped before the current epoch. */
    public boolean isStopped() {
        return state == State.AWAITING_REPLACEMENT || state == State.REMOVED;
    }

    public boolean isBackfilling() {
        return state == State.READING || state == State.PUBLISHING || state == State.WITHDRAWING;
    }

    /** Returns false if its totals, trailing results and open windows have been withdrawn. */
    public boolean keepsOpenResults() {
        return state != State.REMOVED;
    }

    public int getFirstGeneration() {
        return versions.firstEntry().getValue().generation();
    }

    public boolean isTrailing() {
        return metric().window() instanceof WindowSpec.Trailing;
    }
    /** The audit does not replay the input of a removed source, so it cannot recompute such a history. */
    public boolean readsRemovedSource() {
        return sources.size() < latestVersion().input().sources().size();
    }

    /** Returns why none of its results can be recomputed. */
    public Optional<UnverifiableReason> findUnverifiableReason() {
        if (readsRemovedSource()) {
            return Optional.of(UnverifiableReason.SOURCE_REMOVED);
        }
        return lacksPluginFunction() ? Optional.of(UnverifiableReason.PLUGIN_MISSING) : Optional.empty();
    }

    public boolean lacksPluginFunction() {
        return !PluginRequirements.of(latestVersion()).findMissingFunctions().isEmpty();
    }

    /** Omits tables, whose time does not move together with that of other sources. */
    public List<String> listTopics() {
        return sources.stream()
                .filter(source -> source.currentConfig().table() == null)
                .flatMap(source -> source.topics().stream())
                .toList();
    }

    /** Returns the topics of the sources that it reads through no keyed operator. */
    public List<String> listDirectTopics() {
        return sources.stream()
                .filter(source -> input.origins().contains(new SourceNode(source.getConfig(versions.lastKey()))))
                .flatMap(source -> source.topics().stream())
                .toList();
    }

    public MetricVersion latestVersion() {
        return versions.lastEntry().getValue();
    }

    public Metric metric() {
        return latestVersion().metric();
    }

    /** Returns true if this history is neither stopped nor draining. */
    public boolean isCurrent() {
        return !isStopped() && !latestVersion().isDraining();
    }

    public boolean hasSessions() {
        return gapMillis() > 0;
    }

    public boolean isRunningTotal() {
        return metric().window() instanceof WindowSpec.Total;
    }

    /** Returns the session gap, or 0 for other windows. */
    public long gapMillis() {
        return switch (metric().window()) {
            case WindowSpec.Session session -> session.gapMillis();
            case WindowSpec.Fixed _, WindowSpec.Calendar _, WindowSpec.Total _, WindowSpec.Trailing _ -> 0;
        };
    }

    public boolean containsGeneration(int generation) {
        return versions.values().stream().anyMatch(version -> version.generation() == generation);
    }

    /** Returns true if the result at {@code start} may be one of these versions, unless later ones have replaced it. */
    public boolean mayPublish(long start) {
        if (state == State.READING) {
            return false;
        }
        if (isRunningTotal() || isTrailing()) {
            return start == (isTrailing() ? ResultKey.CURRENT : ResultKey.TOTAL) && keepsOpenResults();
        }
        if (!ResultKey.isTime(start)) {
            return false;
        }
        if (assigner == null) {
            return start >= latestVersion().cutoverTime() + gapMillis();
        }
        return start > latestVersion().cutoverTime() && start <= latestVersion().lastWindowStart();
    }

    /** Returns true if an event at {@code time} can affect a result in the audited range. */
    public boolean affectsAuditedRange(long time, AuditOptions options) {
        if (options.isFullRange()) {
            return true;
        }
        if (assigner != null) {
            return time >= options.fromMillis()
                    && assigner.getWindowStart(assigner.findFirstWindowIndex(time)) < options.toMillis();
        }
        return hasSessions() && time + gapMillis() > options.fromMillis();
    }

    /** Returns true if events at or before {@code retentionBound} may belong to the window at {@code start}. */
    public boolean mayDependOnDeletedInput(long start, long retentionBound) {
        return retentionBound >= CheckpointProgress.MIN_TIME
                && (isRunningTotal()
                        ? latestVersion().cutoverTime() < retentionBound
                        : start <= retentionBound + gapMillis());
    }
}
