package io.eventd.audit.scope;

import io.eventd.core.journal.CheckpointProgress;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Bounds the time through which a table was taken as complete before each record of one partition was read. */
public final class TableReadHistory {
    /** By the partition's next offset at a checkpoint, the least complete time among those checkpoints. */
    private final NavigableMap<Long, Long> completeTimesByNextOffset = new TreeMap<>();

    /** Accepts the checkpoints in any order. */
    public void addCheckpoint(long nextOffset, long completeTime) {
        completeTimesByNextOffset.merge(nextOffset, completeTime, Math::min);
    }

    /** Uses the first known checkpoint that includes the record, since compaction may have removed the one before it. */
    public long findMaxCompleteTime(long offset) {
        Map.Entry<Long, Long> checkpoint = completeTimesByNextOffset.higherEntry(offset);
        return checkpoint == null ? CheckpointProgress.MIN_TIME : checkpoint.getValue();
    }
}
