package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.journal.LatestResult;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;

@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = StoredCommitMarker.class, name = "commit"),
    @JsonSubTypes.Type(value = StoredCheckpointProgress.class, name = "progress"),
    @JsonSubTypes.Type(value = StoredDefinitionHistory.class, name = "definitions"),
    @JsonSubTypes.Type(value = StoredLatestResult.class, name = "latest"),
    @JsonSubTypes.Type(value = StoredStreamTimeAdjustment.class, name = "clock"),
    @JsonSubTypes.Type(value = StoredStreamTimeAdjustmentBatch.class, name = "adjustments")
})
sealed interface StoredJournalEntry
        permits StoredCommitMarker,
                StoredCheckpointProgress,
                StoredDefinitionHistory,
                StoredLatestResult,
                StoredStreamTimeAdjustment,
                StoredStreamTimeAdjustmentBatch {
    static StoredJournalEntry from(JournalEntry entry) {
        return switch (entry) {
            case CommitMarker marker -> StoredCommitMarker.from(marker);
            case CheckpointProgress progress -> StoredCheckpointProgress.from(progress);
            case DefinitionHistory history -> StoredDefinitionHistory.from(history);
            case LatestResult result -> StoredLatestResult.from(result);
            case StreamTimeAdjustment adjustment -> StoredStreamTimeAdjustment.from(adjustment);
            case StreamTimeAdjustmentBatch batch -> StoredStreamTimeAdjustmentBatch.from(batch);
        };
    }

    JournalEntry toDomain();
}
