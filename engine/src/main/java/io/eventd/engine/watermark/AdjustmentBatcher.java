package io.eventd.engine.watermark;

import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Appends one partition's stream time adjustments to batches, and tracks which batches the journal lacks. */
final class AdjustmentBatcher {
    private final List<StreamTimeAdjustmentBatch> changedBatches = new ArrayList<>();
    private @Nullable StreamTimeAdjustmentBatch lastBatch;

    /** The restored batch is written again, because a checkpoint that a rollback discards may have overwritten it. */
    AdjustmentBatcher(@Nullable StreamTimeAdjustmentBatch restoredBatch) {
        lastBatch = restoredBatch;
        if (restoredBatch != null) {
            changedBatches.add(restoredBatch);
        }
    }

    void addAdjustment(StreamTimeAdjustment adjustment) {
        long sequence = lastBatch == null ? 0 : lastBatch.sequence() + 1;
        List<StreamTimeAdjustment> adjustments = List.of(adjustment);
        if (lastBatch != null && lastBatch.adjustments().size() < StreamTimeAdjustmentBatch.MAX_SIZE) {
            sequence = lastBatch.sequence();
            adjustments = Stream.concat(lastBatch.adjustments().stream(), Stream.of(adjustment))
                    .toList();
            changedBatches.remove(lastBatch);
        }
        lastBatch = new StreamTimeAdjustmentBatch(adjustment.topic(), adjustment.partition(), sequence, adjustments);
        changedBatches.add(lastBatch);
    }

    @Nullable
    StreamTimeAdjustmentBatch getLastBatch() {
        return lastBatch;
    }

    List<StreamTimeAdjustmentBatch> drainChangedBatches() {
        List<StreamTimeAdjustmentBatch> drained = List.copyOf(changedBatches);
        changedBatches.clear();
        return drained;
    }
}
