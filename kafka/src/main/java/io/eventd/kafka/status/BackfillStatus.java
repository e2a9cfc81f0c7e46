package io.eventd.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.BackfillProgress.Phase;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.OffsetRange;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An unfinished backfill. Its counts are of offsets, so they include transaction markers.
 *
 * @param metrics the names of the metrics that it recomputes
 */
public record BackfillStatus(
        @JsonProperty("metrics") List<String> metrics,
        @JsonProperty("phase") Phase phase,
        @JsonProperty("read") long readCount,
        @JsonProperty("total") long totalCount) {

    /** Lists the backfills of {@code epoch} that are unfinished at {@code progress}, which is null before the first commit. */
    public static List<BackfillStatus> listUnfinished(DefinitionEpoch epoch, @Nullable CheckpointProgress progress) {
        return epoch.listBackfills().stream()
                .filter(backfill -> progress == null || !progress.hasCompleted(backfill))
                .map(backfill -> of(backfill, epoch, progress))
                .toList();
    }

    private static BackfillStatus of(Backfill backfill, DefinitionEpoch epoch, @Nullable CheckpointProgress committed) {
        BackfillProgress progress = Optional.ofNullable(committed)
                .flatMap(checkpoint -> checkpoint.findProgress(backfill))
                .orElseGet(() -> new BackfillProgress(backfill.id(), Phase.READING, backfill.ranges()));
        long totalCount = OffsetRange.countOffsets(backfill.ranges());
        return new BackfillStatus(
                epoch.listMetricVersions(backfill).stream()
                        .map(version -> version.metric().name())
                        .toList(),
                progress.phase(),
                totalCount - OffsetRange.countOffsets(progress.unreadRanges()),
                totalCount);
    }

    public int computePercentRead() {
        return totalCount == 0 ? 100 : (int) (100 * readCount / totalCount);
    }

    /** Returns the metrics and the progress, as one line for the user. */
    public String describe() {
        return String.join(", ", metrics) + ": "
                + switch (phase) {
                    case READING ->
                        readCount == totalCount
                                ? "the earlier input is read; waiting for the live input to catch up"
                                : String.format(
                                        Locale.ROOT,
                                        "read %,d of %,d records (%d%%)",
                                        readCount,
                                        totalCount,
                                        computePercentRead());
                    case PUBLISHING -> "publishing the new results";
                    case WITHDRAWING -> "retracting the earlier results that were not replaced";
                    case FAILED ->
                        "failed, because Kafka deleted input that it had yet to read; the results are not updated"
                                + " until `eventd backfill` starts it again";
                };
    }
}
