package io.eventd.audit.check;

import io.eventd.audit.check.PublishedResults.ResultSummary;
import io.eventd.audit.model.ExpectedResult;
import io.eventd.audit.model.ReferenceModel;
import io.eventd.audit.model.ValueRuleChanges;
import io.eventd.audit.report.AuditReportBuilder;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.Discrepancy.CheckedOutput;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.MetricVersionIndex;
import io.eventd.audit.scope.ResultKey;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Joins the expected results with the published ones. */
public final class ResultCheck {
    private final AuditCheckpoint auditCheckpoint;
    private final MetricVersionIndex histories;
    private final List<ResultVerifier> verifiers;
    private final TrailingResultCheck trailingCheck;
    private final BackfillCheck backfillCheck;
    private final PublishedResults published;
    private final ReferenceModel model;
    private final AuditOptions options;
    private final ValueRuleChanges ruleChanges;
    private final AuditReportBuilder reportBuilder;
    private @Nullable ExpectedResult previous;

    public ResultCheck(
            AuditCheckpoint auditCheckpoint,
            ResultVerifier.RetentionBounds retentionBounds,
            PublishedResults published,
            ReferenceModel model,
            AuditOptions options,
            ValueRuleChanges ruleChanges,
            AuditReportBuilder reportBuilder) {
        this.histories = auditCheckpoint.histories();
        this.verifiers = histories.all().stream()
                .map(history -> new ResultVerifier(history, auditCheckpoint, retentionBounds, options))
                .toList();
        this.auditCheckpoint = auditCheckpoint;
        this.trailingCheck = new TrailingResultCheck(auditCheckpoint, retentionBounds.input(), model);
        this.backfillCheck = new BackfillCheck(auditCheckpoint);
        this.published = published;
        this.model = model;
        this.options = options;
        this.ruleChanges = ruleChanges;
        this.reportBuilder = reportBuilder;
    }

    /** Accepts the expected results in key order. */
    public void accept(ExpectedResult expected) {
        ResultKey key = expected.key();
        verifyTrailingResults(next -> next.compareTo(key) < 0);
        verifyUnexpectedResults(next -> next.compareTo(key) < 0);
        if (options.containsWindowStart(key.windowStart())
                && histories.ownsResult(histories.all().get(key.ownerIndex()), key.windowStart())) {
            verifyResult(readSummary(key), expected);
        }
        previous = expected;
    }

    public void finish() {
        verifyTrailingResults(_ -> true);
        verifyUnexpectedResults(_ -> true);
        for (MetricVersionHistory history : histories.all()) {
            if (history.isTrailing() && history.isCurrent() && options.isFullRange()) {
                reportBuilder.recordResult(
                        CheckedOutput.JOURNAL,
                        () -> "as-of time of " + history.metric().name(),
                        TrailingTimeCheck.verifyJournalTime(
                                history, trailingCheck.getHorizons(history), auditCheckpoint.progress()));
            }
        }
    }

    private ResultSummary readSummary(ResultKey key) {
        return Objects.requireNonNullElseGet(published.readNextIf(key::equals), () -> ResultSummary.ofUnpublished(key));
    }

    private void verifyTrailingResults(Predicate<ResultKey> condition) {
        while (trailingCheck.peekKey().filter(condition).isPresent()) {
            ResultKey key = trailingCheck.peekKey().orElseThrow();
            verifyUnexpectedResults(next -> next.compareTo(key) < 0);
            verifyResult(readSummary(key), null);
        }
    }

    private void verifyUnexpectedResults(Predicate<ResultKey> condition) {
        for (ResultSummary next = published.readNextIf(condition);
                next != null;
                next = published.readNextIf(condition)) {
            if (next.atCheckpoint() != null) {
                verifyResult(next, null);
            }
        }
    }

    /** Returns the least event time in a trailing window at its last checkpoint. */
    public long computeTrailingStartTime(MetricVersionHistory history) {
        return auditCheckpoint
                .findLastProgress(history)
                .map(progress ->
                        progress.metricWatermarks().get(history.metric().name()))
                .map(trailingCheck.getHorizons(history)::computeMinStartTime)
                .orElse(Long.MIN_VALUE);
    }

    /** Compares the only result for which the model has inputs, as {@code history} computes it. It reports nothing. */
    public CheckResult compareSingleResult(
            MetricVersionHistory history, ResultSummary summary, @Nullable ExpectedResult expected) {
        if (summary.key().ownerIndex() != history.index()) {
            return new CheckResult.Unverifiable(UnverifiableReason.EARLIER_GENERATION);
        }
        return expected == null && summary.atCheckpoint() == null && !history.isTrailing()
                ? Match.ABSENT
                : compareResult(summary, expected);
    }

    private void verifyResult(ResultSummary summary, @Nullable ExpectedResult expected) {
        reportBuilder.recordResult(
                CheckedOutput.RESULTS, () -> summary.key().describe(histories), compareResult(summary, expected));
    }

    private CheckResult compareResult(ResultSummary summary, @Nullable ExpectedResult expected) {
        ResultKey key = summary.key();
        ResultVersion last = summary.atCheckpoint();
        boolean owned = histories.hasHistory(key.ownerIndex());
        CheckResult checkResult;
        if (owned && key.windowStart() == ResultKey.CURRENT) {
            checkResult = trailingCheck.verify(summary);
        } else if (last != null && (!owned || histories.isSuperseded(last.checkpoint()))) {
            checkResult = verifyObsoleteResult(last, key.ownerIndex());
        } else {
            checkResult = ruleChanges.adjustResultCheck(key, verifyCurrentResult(summary, expected));
        }
        if (checkResult instanceof CheckResult.Mismatch && backfillCheck.mayAwaitReplacement(summary)) {
            checkResult = new CheckResult.Unverifiable(UnverifiableReason.BACKFILL_UNFINISHED);
        }
        return checkResult;
    }

    /** A difference is unverifiable if the result may include a row that the input does not determine. */
    private CheckResult verifyCurrentResult(ResultSummary summary, @Nullable ExpectedResult expected) {
        ResultKey key = summary.key();
        CheckResult checkResult = verifiers.get(key.ownerIndex()).verify(summary, expected, previous);
        if (!(checkResult instanceof CheckResult.Mismatch)) {
            return checkResult;
        }
        ResultVersion last = summary.atCheckpoint();
        long windowEnd = Math.max(
                expected == null ? Long.MIN_VALUE : expected.windowEnd(),
                last == null
                        ? Long.MIN_VALUE
                        : Objects.requireNonNullElse(last.record().windowEnd(), Long.MAX_VALUE));
        long minTime = key.windowStart() - histories.all().get(key.ownerIndex()).gapMillis();
        return model.findUncertainty(key.ownerIndex(), minTime, windowEnd - 1)
                .<CheckResult>map(CheckResult.Unverifiable::new)
                .orElse(checkResult);
    }

    /**
     * Verifies a result that no current metric version published. Only windows from before a reprocessing, and results of pruned epochs, may remain.
     */
    private CheckResult verifyObsoleteResult(ResultVersion last, int ownerIndex) {
        if (last.record().payload() == null) {
            return Match.ABSENT;
        }
        boolean kept = histories.hasHistory(ownerIndex)
                ? BackfillCheck.isKept(last.record(), histories.all().get(ownerIndex))
                : ResultKey.isTime(last.key().windowStart());
        return (histories.isPruned() || kept) && histories.precedesHistory(last.checkpoint())
                ? new CheckResult.Unverifiable(UnverifiableReason.BEFORE_REPROCESSING)
                : new CheckResult.Mismatch(Kind.EXTRA, "no current metric version produces " + last);
    }
}
