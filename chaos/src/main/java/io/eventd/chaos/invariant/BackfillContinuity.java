package io.eventd.chaos.invariant;

import io.eventd.chaos.invariant.CommittedVersions.Version;
import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.BackfillProgress.Phase;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the gaps and partial values that a reader sees while a backfill replaces a generation. It assumes that the new
 * generation counts at least the events of the old one, which holds for the backfills of the faults.
 */
final class BackfillContinuity {
    /** The metrics whose results only ever gain events. */
    private final Set<String> appendOnlyMetrics = new HashSet<>();

    /** For each phase, the last checkpoint that was seen in it, by metric and generation. */
    private final Map<GenerationPhase, Long> lastCheckpointIds = new HashMap<>();

    /** The keys that a new generation has deleted, each with the version that did so. */
    private final Map<String, Version> withdrawalsByKey = new HashMap<>();

    private record GenerationPhase(String metric, int generation, Phase phase) {}

    BackfillContinuity(Pipeline pipeline) {
        for (MetricNode node : PipelinePlan.of(pipeline).metrics()) {
            if (node.input().depth() == 0 && !(node.metric().window() instanceof WindowSpec.Trailing)) {
                appendOnlyMetrics.add(node.metric().name());
            }
        }
    }

    void addCheckpoint(CheckpointProgress progress, List<MetricVersion> versions) {
        for (MetricVersion version : versions) {
            Optional.ofNullable(version.backfill())
                    .flatMap(progress::findProgress)
                    .ifPresent(backfill -> lastCheckpointIds.put(
                            new GenerationPhase(version.metric().name(), version.generation(), backfill.phase()),
                            progress.checkpointId()));
        }
    }

    /** Checks a write that moves its key from the version {@code before} to {@code after}. */
    Optional<Violation.Kind> checkWrite(RedisEvent.Write write, Version before, Version after) {
        boolean deletes = write.value().isEmpty();
        if (before.start() != after.start() || !before.group().equals(after.group())) {
            return Optional.empty();
        }
        if (after.generation() == before.generation()) {
            boolean returns = !deletes && before.equals(withdrawalsByKey.remove(write.key()));
            return returns ? Optional.of(Violation.Kind.GAP) : Optional.empty();
        }
        if (!deletes) {
            boolean lacksEvents = appendOnlyMetrics.contains(after.metric().name()) && after.events() < before.events();
            return lacksEvents || precedesEndOf(Phase.READING, after)
                    ? Optional.of(Violation.Kind.PARTIAL)
                    : Optional.empty();
        }
        if (neverWithdrawsResults(after.metric())) {
            withdrawalsByKey.put(write.key(), after);
        }
        return precedesEndOf(Phase.READING, after) || (after.events() == 0 && precedesEndOf(Phase.PUBLISHING, after))
                ? Optional.of(Violation.Kind.GAP)
                : Optional.empty();
    }

    private boolean neverWithdrawsResults(Metric metric) {
        return appendOnlyMetrics.contains(metric.name())
                && metric.having() == null
                && !(metric.window() instanceof WindowSpec.Session);
    }

    private boolean precedesEndOf(Phase phase, Version version) {
        return version.checkpointId()
                <= lastCheckpointIds.getOrDefault(
                        new GenerationPhase(version.metric().name(), version.generation(), phase), 0L);
    }
}
