package io.eventd.audit.check;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.check.PublishedResults.ResultSummary;
import io.eventd.audit.model.ExpectedResult;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.CheckResult.Mismatch;
import io.eventd.audit.report.CheckResult.Unverifiable;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.AuditCheckpoint;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.audit.scope.InputRetention;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.scope.WatermarkBounds;
import io.eventd.core.config.Metric;
import io.eventd.core.result.MetricRecord;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Verifies the last version, at the audited checkpoint, of each result of one {@link MetricVersionHistory}. */
public final class ResultVerifier {
    private final MetricVersionHistory history;
    private final Metric metric;
    private final RetentionBounds retentionBounds;
    private final AuditOptions options;
    private final Optional<UnverifiableReason> unverifiableReason;

    /** Events that the metric reads without a keyed operator may have been deleted up to this time. */
    private final long inputRetentionBound;

    /** Whether {@code events} includes retractions, whose number depends on timing. */
    private final boolean retracts;

    private final long minWatermark;
    private final long maxWatermark;

    /** Windows that end after this time may still have waited to be published, because the metric lagged. */
    private final long laggingWatermark;

    /**
     * Upper bounds on what retention deleted.
     *
     * @param results records of windows that start at or before this time may have been deleted
     */
    public record RetentionBounds(InputRetention input, long results) {}

    ResultVerifier(
            MetricVersionHistory history,
            AuditCheckpoint auditCheckpoint,
            RetentionBounds retentionBounds,
            AuditOptions options) {
        this.history = history;
        this.metric = history.metric();
        this.retentionBounds = retentionBounds;
        this.options = options;
        this.unverifiableReason = history.findUnverifiableReason();
        this.inputRetentionBound = retentionBounds.input().getBound(history.listDirectTopics());
        this.retracts = history.input().retracts();
        WatermarkBounds bounds = new WatermarkBounds(history, auditCheckpoint.histories());
        this.minWatermark = bounds.getLowerBound(auditCheckpoint.progress());
        this.maxWatermark = bounds.getUpperBound(auditCheckpoint.progress());
        this.laggingWatermark = findLaggingWatermark(history, auditCheckpoint);
    }

    /** A removed metric never publishes what lagged at its last checkpoint, which compaction may have deleted. */
    private static long findLaggingWatermark(MetricVersionHistory history, AuditCheckpoint auditCheckpoint) {
        if (history.assigner() == null) {
            return Long.MAX_VALUE;
        }
        return auditCheckpoint
                .findLastProgress(history)
                .map(progress ->
                        progress.laggingMetrics().getOrDefault(history.metric().name(), Long.MAX_VALUE))
                .orElse(Long.MIN_VALUE);
    }

    /**
     * Compares a published result with the expected one.
     *
     * @param expected null if no event belongs to the result
     * @param previous the preceding expected result in key order
     */
    CheckResult verify(ResultSummary summary, @Nullable ExpectedResult expected, @Nullable ExpectedResult previous) {
        long start = summary.key().windowStart();
        if (unverifiableReason.isPresent()) {
            return new Unverifiable(unverifiableReason.get());
        }
        if (history.mayDependOnDeletedInput(start, inputRetentionBound)) {
            return new Unverifiable(UnverifiableReason.INPUT_DELETED);
        }
        // Compaction keeps only the last version of a running total, which may follow the audited checkpoint.
        boolean mayBeDeleted =
                start == ResultKey.TOTAL ? summary.hasLaterVersions() : start <= retentionBounds.results();
        if (summary.startsWithRetraction() && start != ResultKey.TOTAL && !mayBeDeleted) {
            return new Mismatch(Kind.EXTRA, "it was retracted without having been published");
        }
        MetricRecord actual =
                summary.atCheckpoint() == null ? null : summary.atCheckpoint().record();
        boolean uncovered = expected != null
                && expected.windowEnd()
                        < history.latestVersion().backfillScope().minWindowEnd();
        if (actual != null && (expected == null || uncovered) && BackfillCheck.isKept(actual, history)) {
            return new Unverifiable(UnverifiableReason.EARLIER_GENERATION);
        }
        if (uncovered) {
            return actual == null
                    ? Match.ABSENT
                    : new Mismatch(Kind.EXTRA, "its backfill does not cover it, but found " + describe(actual));
        }
        if (expected == null && retracts && actual != null) {
            return verifyWithdrawn(actual);
        }
        if (expected == null) {
            return verifyUnexpected(summary.key(), Objects.requireNonNull(actual), previous);
        }
        if (isOutdatedRanking(expected, actual)) {
            return new Unverifiable(UnverifiableReason.NOT_LIVE);
        }
        CheckResult checkResult =
                expected.ambiguous() ? verifyAmbiguous(expected, actual) : verifyVersion(expected, actual);
        if (checkResult instanceof Mismatch && mayAwaitPublication(expected, actual)) {
            return new Unverifiable(UnverifiableReason.OUTPUT_LAGGING);
        }
        return actual == null && mayBeDeleted && checkResult instanceof Mismatch
                ? new Unverifiable(UnverifiableReason.OUTPUT_DELETED)
                : checkResult;
    }

    /** A lagging metric defers the windows after its watermark. Unless it is a ranking, it also defers changes to any. */
    private boolean mayAwaitPublication(ExpectedResult expected, @Nullable MetricRecord actual) {
        boolean lacksEvents =
                retracts || actual == null || actual.events() < expected.eventCount() + expected.uncertainEventCount();
        return (expected.windowEnd() > laggingWatermark && (actual == null || (metric.live() && !actual.closed())))
                || (laggingWatermark != Long.MAX_VALUE && metric.top() == null && lacksEvents);
    }

    /** For a window that ends between the watermark bounds, the published state is accepted. */
    private boolean isClosed(ExpectedResult expected, @Nullable MetricRecord actual) {
        boolean publishedAsClosed = actual != null && actual.closed() && hasPossibleEventCount(expected, actual);
        return expected.windowEnd() <= (publishedAsClosed ? maxWatermark : minWatermark);
    }

    private boolean mustBePublished(ExpectedResult expected, @Nullable MetricRecord actual) {
        return isClosed(expected, actual)
                || (metric.live()
                        && history.keepsOpenResults()
                        && (actual != null || !isAfterOldestOpenWindow(expected)));
    }

    /** Such a window of a live sliding metric need not be published. If it is, it must be up to date. */
    private boolean isAfterOldestOpenWindow(ExpectedResult expected) {
        ReferenceWindowAssigner assigner = history.assigner();
        return assigner != null
                && metric.window().overlaps()
                && assigner.getWindowEnd(
                                assigner.findLastWindowIndex(expected.key().windowStart()) - 1)
                        > minWatermark;
    }

    private boolean isOutdatedRanking(ExpectedResult expected, @Nullable MetricRecord actual) {
        return metric.top() != null
                && actual != null
                && !actual.closed()
                && actual.events() < expected.eventCount()
                && mustBePublished(expected, actual)
                && isAfterOldestOpenWindow(expected);
    }

    private CheckResult verifyVersion(ExpectedResult expected, @Nullable MetricRecord actual) {
        if (!mustBePublished(expected, actual)) {
            if (actual == null || (actual.payload() == null && !history.keepsOpenResults())) {
                return Match.ABSENT;
            }
            return history.hasSessions()
                    ? verifyReopenedSession(expected, actual)
                    : new Mismatch(Kind.EXTRA, "its window is open, but found " + describe(actual));
        }
        if (actual == null) {
            return expected.payload().verifyAbsent();
        }
        if (actual.payload() == null) {
            return verifyRetraction(expected, actual).combine(expected.payload().verifyAbsent());
        }
        boolean total = expected.key().windowStart() == ResultKey.TOTAL;
        MetricRecord expectedRecord = new MetricRecord(
                metric.name(),
                metric.dimension(),
                actual.dimensionValue(),
                actual.windowStart(),
                total ? null : expected.windowEnd(),
                isClosed(expected, actual),
                history.containsGeneration(actual.generation())
                        ? actual.generation()
                        : history.latestVersion().generation(),
                hasPossibleEventCount(expected, actual) ? actual.events() : expected.eventCount(),
                actual.payload());
        if (!expectedRecord.equals(actual)) {
            return CheckResult.ofWrongValue(describe(expectedRecord, expected.payload()), describe(actual));
        }
        return expected.payload().verifyPayload(JsonPayloads.parse(actual.payload()));
    }

    /** Each retracted row was counted twice. */
    private boolean hasPossibleEventCount(ExpectedResult expected, MetricRecord actual) {
        long excessCount = actual.events() - expected.eventCount();
        return retracts ? excessCount >= 0 && excessCount % 2 == 0 : excessCount == 0;
    }

    /** Verifies a result of which no row survives. */
    private CheckResult verifyWithdrawn(MetricRecord actual) {
        if (actual.payload() == null) {
            return Match.VERIFIED;
        }
        return laggingWatermark == Long.MAX_VALUE
                ? new Mismatch(Kind.EXTRA, "no row belongs to it, but found " + describe(actual))
                : new Unverifiable(UnverifiableReason.OUTPUT_LAGGING);
    }

    private CheckResult verifyRetraction(ExpectedResult expected, MetricRecord retraction) {
        return retracts || retraction.events() <= expected.eventCount()
                ? Match.VERIFIED
                : CheckResult.ofWrongValue("at most " + expected.eventCount() + " events", describe(retraction));
    }

    /** An on-close session that was published and then extended keeps its record until the extended session closes. */
    private static CheckResult verifyReopenedSession(ExpectedResult session, MetricRecord actual) {
        return actual.closed() && actual.events() < session.eventCount()
                ? new Unverifiable(UnverifiableReason.SESSION_REOPENED)
                : new Mismatch(Kind.EXTRA, "its session is open, but found " + describe(actual));
    }

    /**
     * Checks only the bounds on the event count. Sessions have no such bounds, since one event may merge two sessions, and nor has an input that retracts.
     */
    private CheckResult verifyAmbiguous(ExpectedResult expected, @Nullable MetricRecord actual) {
        CheckResult unverifiable = new Unverifiable(UnverifiableReason.DEDUPE_RACE);
        long max = expected.eventCount() + expected.uncertainEventCount();
        String bounds = expected.eventCount() + " to " + max + " events";
        if (history.hasSessions() || retracts) {
            return unverifiable;
        }
        if (actual == null) {
            boolean certain = expected.eventCount() > 0 && (metric.having() == null || metric.top() != null);
            return certain && mustBePublished(expected, actual)
                    ? new Mismatch(Kind.MISSING, "expected " + bounds)
                    : unverifiable;
        }
        boolean possible =
                actual.events() <= max && (actual.payload() == null || actual.events() >= expected.eventCount());
        return possible ? unverifiable : CheckResult.ofWrongValue(bounds, describe(actual));
    }

    /** A window start inside {@code session} belongs to a session that was merged into it. Any other has no events. */
    private CheckResult verifyUnexpected(ResultKey key, MetricRecord actual, @Nullable ExpectedResult session) {
        if (!history.hasSessions()
                || session == null
                || !session.key().hasSameGroup(key)
                || key.windowStart() >= session.windowEnd()) {
            return new Mismatch(Kind.EXTRA, "no event belongs to it, but found " + describe(actual));
        }
        if (history.mayDependOnDeletedInput(session.key().windowStart(), inputRetentionBound)) {
            return new Unverifiable(UnverifiableReason.INPUT_DELETED);
        }
        if (session.ambiguous()) {
            return new Unverifiable(UnverifiableReason.DEDUPE_RACE);
        }
        if (actual.payload() == null) {
            // In a range audit, the events of a session that starts before the range are incomplete.
            return options.containsTime(session.key().windowStart())
                    ? verifyRetraction(session, actual)
                    : Match.VERIFIED;
        }
        return mustBePublished(session, null)
                ? new Mismatch(
                        Kind.EXTRA,
                        "it was merged into the session starting at "
                                + session.key().windowStart() + ", but not retracted")
                : new Unverifiable(UnverifiableReason.SESSION_REOPENED);
    }

    private static String describe(MetricRecord record) {
        return describe(record, Objects.requireNonNullElse(record.payload(), "a retraction"));
    }

    private static String describe(MetricRecord record, Object payload) {
        return payload + " (" + record.events() + " events by " + record.dimension() + ", "
                + (record.closed() ? "closed" : "open")
                + (record.windowEnd() == null ? "" : ", end " + record.windowEnd())
                + ", generation " + record.generation() + ")";
    }
}
