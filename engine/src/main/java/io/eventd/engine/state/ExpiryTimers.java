package io.eventd.engine.state;

import static io.eventd.engine.state.SortedList.NO_BYTES;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.BytesDictionary;

/**
 * Timers that delete state which no result depends on, so that they may fire late. At the end of a backfill all of them
 * are due at once, and one barrier fires only a bounded number.
 */
public final class ExpiryTimers {
    /** A barrier fires this many, and one for each that was added since the last, so the due ones always decrease. */
    private static final long MAX_EXTRA_TIMERS_PER_BARRIER = 50_000;

    private final PendingRowBuffer timers;
    private final int[] keyGroups;
    private int nextKeyGroupIndex;
    private long addedCount;
    private long remainingCount;

    public interface TimerHandler {
        /** {@code lastTime} is the greatest time among the timers of {@code keys}. Later ones may still be due. */
        void onTimers(int keyGroup, BytesDictionary keys, long lastTime);
    }

    public ExpiryTimers(StageState stageState, String name, int[] keyGroups, long maxHeapBytes) {
        timers = new PendingRowBuffer(stageState, name, maxHeapBytes);
        this.keyGroups = keyGroups.clone();
    }

    public void addTimer(int keyGroup, ByteReader key, long time) {
        timers.add(keyGroup, key, time, NO_BYTES);
        addedCount++;
    }

    /** Fires timers up to {@code throughTime}, and stores the others. It must be called at each barrier. */
    public void fireTimers(long throughTime, TimerHandler handler) {
        remainingCount = MAX_EXTRA_TIMERS_PER_BARRIER + addedCount;
        addedCount = 0;
        for (int finishedCount = 0; finishedCount < keyGroups.length && remainingCount > 0; ) {
            int keyGroup = keyGroups[nextKeyGroupIndex];
            if (!timers.drainBatch(keyGroup, throughTime, batch -> fireBatch(keyGroup, batch, handler))) {
                nextKeyGroupIndex = (nextKeyGroupIndex + 1) % keyGroups.length;
                finishedCount++;
            }
        }
        timers.flush();
    }

    private void fireBatch(int keyGroup, DrainedRows batch, TimerHandler handler) {
        remainingCount -= batch.rowCount();
        handler.onTimers(keyGroup, batch.keys(), batch.time(batch.rowCount() - 1));
    }
}
