package io.eventd.kafka;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.journal.LatestResult;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The state that results from applying the journal's committed entries in order. */
public final class JournalState {
    /** Bounds memory use while one subtask commits and another does not. */
    private static final int MAX_PENDING_CHECKPOINTS = 4096;

    private final @Nullable CommitMarker[] markersByKeyGroup = new CommitMarker[CommitMarker.KEY_GROUP_COUNT];
    private final NavigableMap<Long, PendingCheckpoint> pendingCheckpoints = new TreeMap<>();
    private @Nullable CheckpointProgress latestProgress;
    private @Nullable CheckpointProgress committedProgress;
    private @Nullable DefinitionHistory definitions;
    private final Map<String, LatestResult> latestResults = new TreeMap<>();
    private boolean empty = true;

    private static final class PendingCheckpoint {
        private final BitSet committedKeyGroups = new BitSet();
        private @Nullable CheckpointProgress progress;
    }

    JournalState() {}

    /** Returns the last marker in the log that covers {@code keyGroup}. */
    public @Nullable CommitMarker getCommitMarker(int keyGroup) {
        return markersByKeyGroup[keyGroup];
    }

    /** Returns the last progress entry. Some of its checkpoint's output may not be committed yet. */
    public @Nullable CheckpointProgress getLatestProgress() {
        return latestProgress;
    }

    /**
     * Returns the progress of the last checkpoint whose output, and all earlier output, is committed for every key
     * group.
     */
    public @Nullable CheckpointProgress getCommittedProgress() {
        return committedProgress;
    }

    public @Nullable DefinitionHistory getDefinitions() {
        return definitions;
    }

    /** Returns the archived results by metric name. */
    public Map<String, LatestResult> getLatestResults() {
        return Collections.unmodifiableMap(latestResults);
    }

    public boolean isEmpty() {
        return empty;
    }

    void apply(JournalEntry entry) {
        empty &= entry.journalPartition() == JournalEntry.ADJUSTMENTS_PARTITION;
        switch (entry) {
            case CommitMarker marker -> {
                Arrays.fill(markersByKeyGroup, marker.firstKeyGroup(), marker.lastKeyGroup() + 1, marker);
                getPendingCheckpoint(marker.checkpointId())
                        .committedKeyGroups
                        .set(marker.firstKeyGroup(), marker.lastKeyGroup() + 1);
                advanceCommittedProgress();
            }
            case CheckpointProgress progress -> {
                latestProgress = progress;
                getPendingCheckpoint(progress.checkpointId()).progress = progress;
                advanceCommittedProgress();
            }
            case DefinitionHistory history -> definitions = history;
            case LatestResult result -> latestResults.put(result.metric(), result);
            case StreamTimeAdjustment ignored -> {}
            case StreamTimeAdjustmentBatch ignored -> {}
        }
    }

    private PendingCheckpoint getPendingCheckpoint(long checkpointId) {
        return pendingCheckpoints.computeIfAbsent(checkpointId, unused -> new PendingCheckpoint());
    }

    /** A checkpoint is committed once every key group has a marker of it, and has none of its output in a backlog. */
    private void advanceCommittedProgress() {
        long lastCompleteId = Long.MAX_VALUE;
        for (CommitMarker marker : markersByKeyGroup) {
            lastCompleteId = Math.min(lastCompleteId, marker == null ? 0 : marker.getLastCompleteCheckpointId());
        }
        for (PendingCheckpoint checkpoint :
                pendingCheckpoints.headMap(lastCompleteId, true).descendingMap().values()) {
            CheckpointProgress progress = checkpoint.progress;
            if (progress != null && checkpoint.committedKeyGroups.cardinality() == CommitMarker.KEY_GROUP_COUNT) {
                committedProgress = progress;
                pendingCheckpoints.headMap(progress.checkpointId(), true).clear();
                return;
            }
        }
        if (pendingCheckpoints.size() > MAX_PENDING_CHECKPOINTS) {
            pendingCheckpoints.pollFirstEntry();
        }
    }
}
