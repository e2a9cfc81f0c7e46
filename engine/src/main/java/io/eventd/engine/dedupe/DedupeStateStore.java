package io.eventd.engine.dedupe;

import io.eventd.core.bytes.ByteReader;
import io.eventd.engine.state.IndexedLog;
import io.eventd.engine.state.IndexedLogCache;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.SliceTableRegistry;
import java.util.Arrays;

/**
 * The event times at which each dedupe id was accepted. Each key group has an {@link IndexedLog} for each bucket of event time,
 * which expires as a whole. A bucket is at least {@code withinMillis} long, so a duplicate is in the same one or an adjacent one.
 */
final class DedupeStateStore {
    /** Limits the number of tables. Stored state depends on it, so it must never change. */
    private static final long MIN_BUCKET_MILLIS = 60_000;

    /** A barrier deletes about this many chunks, and two more for each that was added, so that a mass expiry does not delay it. */
    private static final long MIN_DELETIONS_PER_BARRIER = 20_000;

    private final SliceTableRegistry tables;
    private final int[] keyGroups;
    private final IndexedLogCache cache;
    private final long withinMillis;
    private final long bucketMillis;
    private long remainingDeletions = MIN_DELETIONS_PER_BARRIER;

    /** The logs of the selected bucket and of its two neighbors, in time order. */
    private final IndexedLog[] selectedLogs = new IndexedLog[3];

    private int selectedKeyGroup;
    private long selectedStartTime;
    private long selectedCacheVersion = -1;

    DedupeStateStore(SliceTableRegistry tables, int[] keyGroups, IndexedLogCache cache, long withinMillis) {
        this.tables = tables;
        this.keyGroups = keyGroups;
        this.cache = cache;
        this.withinMillis = withinMillis;
        bucketMillis = Math.max(MIN_BUCKET_MILLIS, withinMillis);
    }

    /** Returns the {@code idHash} for the other methods, which is the same for all stores of a subtask. */
    int computeHash(int keyGroup, ByteReader id) {
        return cache.computeHash(keyGroup, id);
    }

    /** Speeds up the lookups of the first {@code idCount} ids, if their event times are near {@code eventTime}. */
    void prefetchIds(int keyGroup, int[] idHashes, int idCount, long eventTime) {
        selectBucket(keyGroup, eventTime);
        for (IndexedLog log : selectedLogs) {
            log.prefetchHashes(idHashes, idCount);
        }
    }

    /** Returns true if {@code id} was accepted within {@code withinMillis} of {@code eventTime}. */
    boolean isDuplicate(int keyGroup, ByteReader id, int idHash, long eventTime) {
        selectBucket(keyGroup, eventTime);
        for (int index = 0; index < selectedLogs.length; index++) {
            long timeInBucket = eventTime - (selectedStartTime + (index - 1) * bucketMillis);
            long minTime = timeInBucket - withinMillis;
            long maxTime = timeInBucket + withinMillis;
            if (minTime < bucketMillis
                    && maxTime >= 0
                    && selectedLogs[index].containsRecord(id, idHash, minTime, maxTime)) {
                return true;
            }
        }
        return false;
    }

    void addId(int keyGroup, ByteReader id, int idHash, long eventTime) {
        selectBucket(keyGroup, eventTime);
        if (selectedLogs[1].addRecord(id, idHash, eventTime - selectedStartTime)) {
            remainingDeletions += 2;
        }
    }

    /**
     * Drops a bounded number of the buckets that cannot match any event at or after {@code minEventTime}. Must be called at each
     * barrier, after {@link IndexedLogCache#flush}.
     */
    void expireIds(long minEventTime) {
        long firstRetainedBucket = Math.floorDiv(minEventTime - withinMillis, bucketMillis);
        for (int keyGroup : keyGroups) {
            cache.discardLogsBefore(tables, keyGroup, firstRetainedBucket);
        }
        tables.dropTablesBefore(firstRetainedBucket, remainingDeletions, PagedHashTable::logBatchCount);
        remainingDeletions = MIN_DELETIONS_PER_BARRIER;
    }

    /** Considers only the ids that have been flushed. */
    boolean hasIds() {
        return !tables.isEmpty();
    }

    private void selectBucket(int keyGroup, long eventTime) {
        if (keyGroup != selectedKeyGroup
                || cache.version() != selectedCacheVersion
                || eventTime < selectedStartTime
                || eventTime - selectedStartTime >= bucketMillis) {
            openLogs(keyGroup, Math.floorDiv(eventTime, bucketMillis));
        }
    }

    private void openLogs(int keyGroup, long bucket) {
        Arrays.setAll(selectedLogs, index -> cache.openLog(tables, keyGroup, bucket + index - 1));
        selectedKeyGroup = keyGroup;
        selectedStartTime = bucket * bucketMillis;
        selectedCacheVersion = cache.version();
    }
}
