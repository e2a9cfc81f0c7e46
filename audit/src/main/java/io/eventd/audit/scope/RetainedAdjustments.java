package io.eventd.audit.scope;

import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The batches of stream time adjustments that the journal retains for one partition. */
final class RetainedAdjustments {
    private final NavigableMap<Long, StreamTimeAdjustmentBatch> batchesBySequence = new TreeMap<>();

    /** Accepts the batches in log order. A later version of a batch replaces the earlier one. */
    void addBatch(StreamTimeAdjustmentBatch batch) {
        batchesBySequence.put(batch.sequence(), batch);
    }

    void applyTo(ReplayedStreamTime streamTime) {
        batchesBySequence.values().forEach(batch -> batch.adjustments().forEach(streamTime::addAdjustment));
    }

    /** Returns the input offset from which no adjustment has been overwritten. */
    long findFirstCompleteOffset() {
        if (batchesBySequence.isEmpty()) {
            return 0;
        }
        StreamTimeAdjustmentBatch first = batchesBySequence.lastEntry().getValue();
        while (batchesBySequence.containsKey(first.sequence() - 1)) {
            first = batchesBySequence.lowerEntry(first.sequence()).getValue();
        }
        return first.sequence() == 0 ? 0 : first.adjustments().getFirst().firstOffset();
    }
}
