package io.eventd.core.upgrade;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;

import io.eventd.core.journal.AbandonedRange;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.journal.OffsetRange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What planning needs besides the pipeline file and the snapshot.
 *
 * @param committedProgress the journal's last committed checkpoint; if it is null, no backfill is known to be complete
 * @param retainedInputFinder called only if a metric may be backfilled, because it reads from Kafka
 */
public record PlanningContext(
        Instant now,
        FormatFingerprinter formats,
        @Nullable CheckpointProgress committedProgress,
        Function<SnapshotMetadata, RetainedInput> retainedInputFinder) {

    /** Returns the context of a pipeline whose input is all retained. */
    public static PlanningContext of(Instant now, FormatFingerprinter formats) {
        return new PlanningContext(now, formats, null, RetainedInput::ofCompleteLogs);
    }

    public PlanningContext withCommittedProgress(@Nullable CheckpointProgress progress) {
        return new PlanningContext(now, formats, progress, retainedInputFinder);
    }

    boolean isBackfilling(MetricVersion version) {
        Backfill backfill = version.backfill();
        return backfill != null && (committedProgress == null || !committedProgress.hasCompleted(backfill));
    }

    boolean hasFailed(Backfill backfill) {
        return committedProgress != null
                && committedProgress
                        .findProgress(backfill)
                        .filter(BackfillProgress::hasFailed)
                        .isPresent();
    }

    /** Returns the records that {@code backfill} has not read, once more for each earlier backfill that had not either. */
    List<AbandonedRange> listUnreadRanges(Backfill backfill) {
        List<OffsetRange> unreadRanges = Optional.ofNullable(committedProgress)
                .map(progress -> progress.checkpointId() < backfill.id()
                        ? backfill.ranges()
                        : progress.findProgress(backfill)
                                .map(BackfillProgress::unreadRanges)
                                .orElse(List.of()))
                .orElse(List.of());
        List<AbandonedRange> ranges = new ArrayList<>();
        for (OffsetRange unread : unreadRanges) {
            ranges.add(new AbandonedRange(backfill.id(), unread));
            for (AbandonedRange earlier : backfill.abandonedRanges()) {
                unread.intersectWith(earlier.range())
                        .ifPresent(range -> ranges.add(new AbandonedRange(earlier.backfillId(), range)));
            }
        }
        return ranges;
    }

    /** Returns the time after which the windows of a metric may have closed without being published. */
    long findPublishedTime(String metricName) {
        return committedProgress == null
                ? MAX_TIME
                : Math.min(
                        committedProgress.metricWatermarks().getOrDefault(metricName, MAX_TIME),
                        committedProgress.laggingMetrics().getOrDefault(metricName, MAX_TIME));
    }
}
