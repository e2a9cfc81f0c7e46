package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.journal.CommitMarker;
import java.util.List;
import org.jspecify.annotations.Nullable;

record StoredCommitMarker(
        @JsonProperty("id") long id,
        @JsonProperty("checkpoint") long checkpointId,
        @JsonProperty("firstBucket") int firstKeyGroup,
        @JsonProperty("lastBucket") int lastKeyGroup,
        @JsonProperty("repairs") long outboxReplayCount,

        @JsonProperty("backlog") @JsonInclude(JsonInclude.Include.NON_NULL)
        CommitMarker.@Nullable Backlog backlog,

        @JsonProperty("checkpointInterval") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long checkpointIntervalMillis,

        @JsonProperty("pendingBackfills") @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
        List<Long> pendingBackfillIds)
        implements StoredJournalEntry {
    static StoredCommitMarker from(CommitMarker marker) {
        CheckpointInterval interval = marker.checkpointInterval();
        return new StoredCommitMarker(
                marker.id(),
                marker.checkpointId(),
                marker.firstKeyGroup(),
                marker.lastKeyGroup(),
                marker.outboxReplayCount(),
                marker.backlog(),
                interval == null ? null : interval.millis(),
                marker.pendingBackfillIds());
    }

    @Override
    public CommitMarker toDomain() {
        return new CommitMarker(
                id,
                checkpointId,
                firstKeyGroup,
                lastKeyGroup,
                outboxReplayCount,
                backlog,
                checkpointIntervalMillis == null ? null : new CheckpointInterval(checkpointIntervalMillis),
                pendingBackfillIds == null ? List.of() : pendingBackfillIds);
    }
}
