package io.eventd.audit.check;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.check.PublishedResults.ResultSummary;
import io.eventd.audit.model.ExpectedResult;
import io.eventd.audit.model.ReferenceModel;
import io.eventd.audit.model.TrailingRecounter;
import io.eventd.audit.model.TrailingRecounter.RecountPoint;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.CheckResult.Mismatch;
import io.eventd.audit.report.CheckResult.Unverifiable;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceHorizons;
import io.eventd.audit.scope.ResultKey;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.result.MetricRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Verifies the results of trailing windows: each version against a recount at its own time and checkpoint, and the last one
 * against a recount at the audited checkpoint.
 */
final class TrailingResultCheck {
    /** Bounds the number of recounts that one event is part of, if its group changes at every checkpoint. */
    private static final int MAX_RECOUNTS_PER_HORIZON = 64;

    private final AuditCheckpoint auditCheckpoint;
    private final InputRetention retention;
    private final ReferenceModel model;
    private final TrailingRecounter recounter;

    TrailingResultCheck(AuditCheckpoint auditCheckpoint, InputRetention retention, ReferenceModel model) {
        this.auditCheckpoint = auditCheckpoint;
        this.retention = retention;
        this.model = model;
        this.recounter = model.createTrailingRecounter();
    }

    /** Returns the next result that has had an input. It must be verified, even if it was never published. */
    Optional<ResultKey> peekKey() {
        return recounter.peekKey();
    }

    ReferenceHorizons getHorizons(MetricVersionHistory history) {
        return recounter.getHorizons(history.index());
    }

    /** Accepts the results in key order. */
    CheckResult verify(ResultSummary summary) {
        MetricVersionHistory history =
                auditCheckpoint.histories().all().get(summary.key().ownerIndex());
        List<ResultVersion> versions = selectVersions(history, summary.trailingVersions());
        List<RecountPoint> points = new ArrayList<>();
        for (ResultVersion version : versions) {
            boolean audited = version.checkpoint() == auditCheckpoint.checkpointId();
            points.add(new RecountPoint(
                    getTime(version.record()), audited ? RecountPoint.ALL_INPUT : version.checkpoint()));
        }
        Optional<CheckpointProgress> lastProgress = auditCheckpoint.findLastProgress(history);
        Optional<Long> lastTime = lastProgress.map(
                progress -> progress.metricWatermarks().get(history.metric().name()));
        lastTime.ifPresent(time -> points.add(new RecountPoint(
                points.isEmpty() ? time : Math.max(time, points.getLast().time()), RecountPoint.ALL_INPUT)));
        Map<Integer, ExpectedResult> recounts = recounter.recount(summary.key(), points);

        CheckResult checkResult = lastProgress.isEmpty()
                ? new Unverifiable(UnverifiableReason.OUTPUT_DELETED)
                : verifyLastVersion(history, summary, lastProgress.get(), recounts.get(versions.size()));
        if (lastTime.isPresent()) {
            checkResult = adjustForUncertainInput(history, lastTime.get(), recounts.get(versions.size()), checkResult);
        }
        for (int index = 0; index < versions.size(); index++) {
            MetricRecord record = versions.get(index).record();
            ExpectedResult expected = recounts.get(index);
            CheckResult versionResult =
                    adjustForUncertainInput(history, getTime(record), expected, verifyVersion(record, expected));
            if (versionResult instanceof Mismatch(Kind kind, String detail)) {
                return new Mismatch(kind, versions.get(index) + ", as of " + getTime(record) + ": " + detail);
            }
            checkResult = checkResult == Match.ABSENT ? versionResult : checkResult;
        }
        return checkResult;
    }

    /** The reference operators compute their rows only for the audited checkpoint, so no version after them is recounted. */
    private List<ResultVersion> selectVersions(MetricVersionHistory history, List<ResultVersion> versions) {
        List<ResultVersion> selected = new ArrayList<>();
        if (history.input().depth() > 0) {
            return selected;
        }
        for (ResultVersion version : versions) {
            long startTime = getHorizons(history).computeMinStartTime(getTime(version.record()));
            boolean withinLimit = selected.size() < MAX_RECOUNTS_PER_HORIZON
                    || getTime(selected.get(selected.size() - MAX_RECOUNTS_PER_HORIZON)
                                    .record())
                            < startTime;
            if (withinLimit && history.containsGeneration(version.record().generation())) {
                selected.add(version);
            }
        }
        return selected;
    }

    private static CheckResult verifyVersion(MetricRecord record, @Nullable ExpectedResult expected) {
        long eventCount = expected == null ? 0 : expected.eventCount();
        CheckResult checkResult = verifyPayload(record.payload(), expected);
        return checkResult instanceof Mismatch || record.events() == eventCount
                ? checkResult
                : CheckResult.ofWrongValue(eventCount + " events", record.events());
    }

    /** A result is written only when its payload changes, so the time and {@code events} of the last version may be outdated. */
    private static CheckResult verifyLastVersion(
            MetricVersionHistory history,
            ResultSummary summary,
            CheckpointProgress progress,
            @Nullable ExpectedResult expected) {
        ResultVersion last = summary.atCheckpoint();
        if (last != null && !history.containsGeneration(last.record().generation())) {
            return CheckResult.ofWrongValue(
                    "generation " + history.latestVersion().generation(), last);
        }
        CheckResult checkResult =
                verifyPayload(last == null ? null : last.record().payload(), expected);
        if (!(checkResult instanceof Mismatch)) {
            return checkResult;
        }
        if (history.isBackfilling()) {
            // The journal reports the time of the previous generation until the backfill is complete.
            return new Unverifiable(UnverifiableReason.BACKFILL_UNFINISHED);
        }
        if (progress.laggingMetrics().containsKey(history.metric().name())) {
            return new Unverifiable(UnverifiableReason.OUTPUT_LAGGING);
        }
        return last == null && summary.hasLaterVersions()
                ? new Unverifiable(UnverifiableReason.OUTPUT_DELETED)
                : checkResult;
    }

    private static CheckResult verifyPayload(@Nullable String payload, @Nullable ExpectedResult expected) {
        if (expected == null) {
            return payload == null
                    ? Match.ABSENT
                    : new Mismatch(Kind.EXTRA, "its horizon has no event, but found " + payload);
        }
        return payload == null
                ? expected.payload().verifyAbsent()
                : expected.payload().verifyPayload(JsonPayloads.parse(payload));
    }

    /** A difference is unverifiable if the retained input does not determine the rows in the horizon as of {@code time}. */
    private CheckResult adjustForUncertainInput(
            MetricVersionHistory history, long time, @Nullable ExpectedResult expected, CheckResult checkResult) {
        if (!(checkResult instanceof Mismatch)) {
            return checkResult;
        }
        long startTime = getHorizons(history).computeMinStartTime(time);

        if (startTime <= retention.getBound(history.listDirectTopics())) {
            return new Unverifiable(UnverifiableReason.INPUT_DELETED);
        }
        if (expected != null && expected.ambiguous()) {
            return new Unverifiable(UnverifiableReason.DEDUPE_RACE);
        }
        return history.findUnverifiableReason()
                .or(() -> model.findUncertainty(history.index(), startTime, Long.MAX_VALUE))
                .<CheckResult>map(Unverifiable::new)
                .orElse(checkResult);
    }

    private static long getTime(MetricRecord record) {
        return Objects.requireNonNull(record.windowEnd());
    }
}
