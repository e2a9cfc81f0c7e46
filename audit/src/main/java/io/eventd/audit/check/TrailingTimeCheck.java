package io.eventd.audit.check;

import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.CheckResult.Mismatch;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.audit.scope.ReferenceHorizons;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.result.MetricRecord;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Verifies the as-of time of trailing windows, which their recounts take from the journal and from each record. */
final class TrailingTimeCheck {
    /** How far the wall clocks of a job's processes may differ. */
    private static final long MAX_CLOCK_SKEW_MILLIS = Duration.ofMinutes(1).toMillis();

    private TrailingTimeCheck() {}

    /** At the audited checkpoint the time is at least the input's stream time, and only the wall clock takes it further. */
    static CheckResult verifyJournalTime(
            MetricVersionHistory history, ReferenceHorizons horizons, CheckpointProgress progress) {
        String name = history.metric().name();
        long streamTime = history.input().sources().stream()
                .mapToLong(source -> progress.getInput(source.topics()).streamTime())
                .min()
                .orElseThrow();
        long maxTime = Math.max(streamTime, progress.writtenAtMillis() + MAX_CLOCK_SKEW_MILLIS);
        Long time = progress.metricWatermarks().get(name);
        boolean mayLag = history.isBackfilling() || progress.laggingMetrics().containsKey(name);
        if (time == null) {
            return mayLag
                            || horizons.computeMinStartTime(streamTime)
                                    <= history.latestVersion().cutoverTime()
                    ? Match.ABSENT
                    : new Mismatch(Kind.MISSING, "expected at least " + streamTime);
        }
        return (mayLag || time >= streamTime) && time <= maxTime
                ? Match.VERIFIED
                : CheckResult.ofWrongValue(streamTime + " to " + maxTime, time);
    }

    /**
     * Checks a version against the progress of its checkpoint, if the journal has that, and against its predecessor.
     *
     * @param writer the history that published {@code version}
     */
    static Optional<String> findVersionError(
            ResultVersion version,
            @Nullable ResultVersion previous,
            MetricVersionHistory writer,
            Optional<CheckpointProgress> progress) {
        MetricRecord record = version.record();
        if (record.closed() || !record.dimension().equals(writer.metric().dimension())) {
            return Optional.of(
                    "should be open, and have the dimension " + writer.metric().dimension());
        }
        if (previous != null && previous.record().generation() == record.generation()) {
            if (Objects.equals(previous.record().payload(), record.payload())) {
                return Optional.of("repeats the payload of the version before it");
            }
            if (progress.isPresent()
                    && previous.checkpoint() == version.checkpoint()
                    && !previous.isUpgradeRetraction()) {
                return Optional.of("has the same checkpoint as the version before it");
            }
        }
        return progress.filter(own ->
                        own.backfills().isEmpty() && !own.laggingMetrics().containsKey(record.metric()))
                .filter(own -> !Objects.equals(
                        record.windowEnd(), own.metricWatermarks().get(record.metric())))
                .map(own -> "is as of " + record.windowEnd() + ", but its checkpoint is as of "
                        + own.metricWatermarks().get(record.metric()));
    }
}
