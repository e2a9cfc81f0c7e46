package io.eventd.audit.scope;

import io.eventd.core.journal.CommitMarker;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The checkpoints whose commit markers cover all key groups. A subtask that misses the barrier of an aborted checkpoint writes no
 * marker for it, and gives that checkpoint's id to the output of the next one too.
 */
final class UnabortedCheckpoints {
    private final int maxCheckpointCount;
    private final NavigableMap<Long, Integer> keyGroupCountByPartialId = new TreeMap<>();
    private final NavigableSet<Long> checkpointIds = new TreeSet<>();

    UnabortedCheckpoints(int maxCheckpointCount) {
        this.maxCheckpointCount = maxCheckpointCount;
    }

    void addMarker(CommitMarker marker) {
        int keyGroupCount = keyGroupCountByPartialId.merge(
                marker.checkpointId(), marker.lastKeyGroup() - marker.firstKeyGroup() + 1, Integer::sum);
        if (keyGroupCount == CommitMarker.KEY_GROUP_COUNT) {
            keyGroupCountByPartialId.remove(marker.checkpointId());
            checkpointIds.add(marker.checkpointId());
        }
        if (checkpointIds.size() > maxCheckpointCount) {
            checkpointIds.pollFirst();
        }
    }

    /** Returns the least id that is at least {@code checkpointId}, or {@link Long#MAX_VALUE}. */
    long findCeiling(long checkpointId) {
        return Objects.requireNonNullElse(checkpointIds.ceiling(checkpointId), Long.MAX_VALUE);
    }
}
