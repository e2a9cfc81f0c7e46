package io.eventd.audit.scope;

import io.eventd.core.journal.CommitMarker;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Detects an outbox replay after a checkpoint. The counts in commit markers are cumulative, and rescaling moves them between
 * markers, so only the growth of their sum shows one.
 */
final class OutboxReplayDetector {
    private final long checkpointId;
    private final @Nullable CommitMarker[] markersAtCheckpoint = new CommitMarker[CommitMarker.KEY_GROUP_COUNT];
    private final @Nullable CommitMarker[] lastMarkers = new CommitMarker[CommitMarker.KEY_GROUP_COUNT];

    OutboxReplayDetector(long checkpointId) {
        this.checkpointId = checkpointId;
    }

    /** Markers must be added in log order. */
    void addMarker(CommitMarker marker) {
        Arrays.fill(lastMarkers, marker.firstKeyGroup(), marker.lastKeyGroup() + 1, marker);
        if (marker.checkpointId() <= checkpointId) {
            Arrays.fill(markersAtCheckpoint, marker.firstKeyGroup(), marker.lastKeyGroup() + 1, marker);
        }
    }

    boolean hasLaterReplay() {
        return sumReplayCounts(lastMarkers) > sumReplayCounts(markersAtCheckpoint);
    }

    private static long sumReplayCounts(@Nullable CommitMarker[] markersByKeyGroup) {
        return CommitMarker.sumOutboxReplayCounts(
                IntStream.range(0, markersByKeyGroup.length), keyGroup -> markersByKeyGroup[keyGroup]);
    }
}
