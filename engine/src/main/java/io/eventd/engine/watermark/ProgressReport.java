package io.eventd.engine.watermark;

import java.util.List;

/**
 * A {@link ReaderProgress} as the keyed stages receive it.
 *
 * @param readerCount the parallelism of the source, which may differ from that of the receiving stage
 */
public record ProgressReport(int readerCount, ReaderProgress progress) {
    /** Omits the positions and the unread ranges, which only the subtask that writes the journal needs. */
    public ProgressReport withoutPositions() {
        return new ProgressReport(
                readerCount,
                new ReaderProgress(
                        progress.checkpointId(),
                        List.of(),
                        progress.sources(),
                        progress.backfills().stream()
                                .map(BackfillSourceProgress::withoutUnreadRanges)
                                .toList()));
    }
}
