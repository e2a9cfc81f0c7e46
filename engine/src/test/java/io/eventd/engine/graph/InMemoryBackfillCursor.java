package io.eventd.engine.graph;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.OffsetRange;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.watermark.BackfillSourceProgress;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;

/** The position of one backfill in one partition of an {@link InMemoryInput}. It follows the rules of the Kafka source. */
final class InMemoryBackfillCursor {
    final BackfillPlan backfill;
    final OffsetRange range;
    final PartitionStreamTime streamTime;
    int offset;
    boolean finished;

    record State(int offset, boolean finished, PartitionStreamTime.State streamTime) {}

    /** @param restored null for a new backfill */
    InMemoryBackfillCursor(BackfillPlan backfill, OffsetRange range, State restored) {
        this.backfill = backfill;
        this.range = range;
        streamTime = new PartitionStreamTime(
                restored == null ? PartitionStreamTime.State.INITIAL : restored.streamTime(), () -> MAX_TIME);
        offset = restored == null ? (int) range.startOffset() : restored.offset();
        finished = restored == null ? range.startOffset() >= range.endOffset() : restored.finished();
    }

    static String formatKey(BackfillPlan backfill, OffsetRange range) {
        return backfill.id() + "/" + range.topic() + "/" + range.partition();
    }

    boolean blocksLiveInput() {
        return !finished && backfill.backfill().withoutState();
    }

    State snapshotState() {
        return new State(offset, finished, streamTime.snapshotState());
    }

    BackfillSourceProgress createProgress(int sourceIndex, boolean isTable) {
        return new BackfillSourceProgress(
                backfill.id(),
                sourceIndex,
                finished,
                false,
                finished ? MAX_TIME : streamTime.get(),
                !isTable && backfill.lacksInputProgress() ? streamTime.get() + 1 : MIN_TIME,
                finished
                        ? List.of()
                        : List.of(new OffsetRange(range.topic(), range.partition(), offset, range.endOffset())));
    }
}
