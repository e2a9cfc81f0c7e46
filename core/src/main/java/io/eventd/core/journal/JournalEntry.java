package io.eventd.core.journal;

/** One record of the journal topic. The topic is compacted, so it retains the last entry of each key. */
public sealed interface JournalEntry
        permits CommitMarker,
                CheckpointProgress,
                DefinitionHistory,
                LatestResult,
                StreamTimeAdjustment,
                StreamTimeAdjustmentBatch {
    /** The partition of commit markers, progress, definitions and latest results. It stays small, and every restart reads it. */
    int STATE_PARTITION = 0;

    /** The partition of stream time adjustments, which only the audit reads. */
    int ADJUSTMENTS_PARTITION = 1;

    String key();

    default int journalPartition() {
        return STATE_PARTITION;
    }
}
