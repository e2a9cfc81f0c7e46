package io.eventd.audit.check;

import io.eventd.audit.check.PublishedResults.ResultSummary;
import io.eventd.audit.report.CheckResult.Mismatch;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionHistory.State;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.BackfillProgress.Phase;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.result.MetricRecord;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rules by which a backfill replaces the results of earlier generations. */
final class BackfillCheck {
    private final AuditCheckpoint auditCheckpoint;
    private final MetricVersionIndex histories;

    BackfillCheck(AuditCheckpoint auditCheckpoint) {
        this.auditCheckpoint = auditCheckpoint;
        this.histories = auditCheckpoint.histories();
    }

    /**
     * Checks that a version appeared in the right phase of its backfill, and withdraws no result that must stay.
     *
     * @param previous the greatest earlier version of the same result
     */
    Optional<Mismatch> findVersionError(
            ResultVersion version, @Nullable ResultVersion previous, MetricVersionHistory writer) {
        Backfill backfill = writer.latestVersion().backfill();
        MetricRecord record = version.record();
        if (backfill == null || hasRetractionRule(record)) {
            return Optional.empty();
        }
        // A phase never recurs, so a later checkpoint can stand in for one that compaction has deleted.
        Phase phase = auditCheckpoint
                .getProgressAt(version.checkpoint())
                .findProgress(backfill)
                .map(BackfillProgress::phase)
                .orElse(Phase.WITHDRAWING);
        if (phase == Phase.READING || phase == Phase.FAILED) {
            return Optional.of(new Mismatch(Kind.PREMATURE, "was published before its backfill had read its input"));
        }
        if (!version.isUpgradeRetraction() || previous == null) {
            return Optional.empty();
        }
        if (phase == Phase.PUBLISHING) {
            return Optional.of(
                    new Mismatch(Kind.PREMATURE, "retracts a result before its backfill had published its own"));
        }
        return isKept(previous.record(), writer)
                ? Optional.of(new Mismatch(Kind.EXTRA, "retracts a closed result that its backfill does not cover"))
                : Optional.empty();
    }

    /** A rollback retracts results under the same generation as a backfill that begins with it. */
    private boolean hasRetractionRule(MetricRecord record) {
        return record.payload() == null
                && histories.epochs().stream()
                        .flatMap(epoch -> epoch.retractionRules().stream())
                        .anyMatch(rule ->
                                rule.metric().equals(record.metric()) && rule.generation() == record.generation());
    }

    /** Returns true if {@code result} is a closed one from before the backfill of {@code history}, which does not cover it. */
    static boolean isKept(MetricRecord result, MetricVersionHistory history) {
        MetricVersion version = history.latestVersion();
        Long start = result.windowStart();
        Long end = result.windowEnd();
        return version.backfill() != null
                && result.generation() < history.getFirstGeneration()
                && result.closed()
                && start != null
                && end != null
                && (start < version.cutoverTime() + Math.max(1, history.gapMillis())
                        || end < version.backfillScope().minWindowEnd());
    }

    /** Returns true if a backfill that has not completed leaves open which generation the result has. */
    boolean mayAwaitReplacement(ResultSummary summary) {
        List<MetricVersionHistory> newestFirst =
                histories.findByName(histories.getMetricName(summary.key().ownerIndex()));
        if (newestFirst.isEmpty()) {
            return false;
        }
        MetricVersionHistory newest = newestFirst.getFirst();
        ResultVersion last = summary.atCheckpoint();
        boolean hasEarlierGeneration = last != null && last.record().generation() < newest.getFirstGeneration();
        return switch (newest.state()) {
            case RUNNING -> false;
            case READING ->
                (last != null && histories.isSuperseded(last.checkpoint()))
                        || newestFirst.stream()
                                .anyMatch(history -> history.state() == State.AWAITING_REPLACEMENT
                                        && mayHaveStoppedUnfinished(history));
            case PUBLISHING -> last == null || hasEarlierGeneration;
            case WITHDRAWING -> last == null ? summary.key().ownerIndex() != newest.index() : hasEarlierGeneration;
            case AWAITING_REPLACEMENT, REMOVED ->
                (last == null || hasEarlierGeneration) && mayHaveStoppedUnfinished(newest);
        };
    }

    private boolean mayHaveStoppedUnfinished(MetricVersionHistory history) {
        Backfill backfill = history.latestVersion().backfill();
        return backfill != null
                && auditCheckpoint
                        .findLastProgress(history)
                        .filter(progress -> progress.hasCompleted(backfill))
                        .isEmpty();
    }
}
