package io.eventd.audit.scope;

import java.util.ArrayList;
import java.util.List;

/** The input offsets of the checkpoints that the journal retains, which tell what input each of them had read. */
public final class CheckpointOffsets {
    private final List<Entry> entries = new ArrayList<>();

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Entry(long checkpointId, long[] nextOffsetsByPartition) {}

    /** Accepts the checkpoints in ascending order, and keeps the last {@code maxCount}. */
    void addCheckpoint(long checkpointId, long[] nextOffsetsByPartition, int maxCount) {
        entries.add(new Entry(checkpointId, nextOffsetsByPartition));
        if (entries.size() > maxCount) {
            entries.removeFirst();
        }
    }

    /** Returns the first retained checkpoint that includes the event, or {@link Long#MAX_VALUE} if none does. */
    public long findFirstCheckpointId(EventPosition position) {
        int lowIndex = 0;
        int highIndex = entries.size();
        while (lowIndex < highIndex) {
            int middleIndex = (lowIndex + highIndex) >>> 1;
            if (entries.get(middleIndex).nextOffsetsByPartition()[position.partitionIndex()] > position.offset()) {
                highIndex = middleIndex;
            } else {
                lowIndex = middleIndex + 1;
            }
        }
        return lowIndex == entries.size()
                ? Long.MAX_VALUE
                : entries.get(lowIndex).checkpointId();
    }
}
