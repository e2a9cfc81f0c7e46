package io.eventd.engine.state;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The open {@link IndexedLog}s of one subtask. Those of each key group share a limit on their heap. */
public final class IndexedLogCache {
    /** Part of the state key, so it must never change. */
    private static final String SEED_SINGLETON_NAME = "hash-seed";

    /** Logs that are smaller on average have little to free, and are closed instead. */
    private static final int MIN_SHRINKABLE_BYTES = 16 << 10;

    /** The filters shrink only if the buffers take less than this fraction of the memory. */
    private static final int BUFFER_DIVISOR = 4;

    /** Bounds the cost of {@link #enforceMemoryLimit}, which visits each log. */
    private static final int MAX_LOGS_PER_KEY_GROUP = 256;

    private static final int MAX_CACHED_CHUNK_COUNT = 256;

    private final long maxBytesPerKeyGroup;

    /** Keys come from events, so the seeds are random to prevent hash flooding. The runs depend on them, so they are stored. */
    private final long[] seeds = new long[KEY_GROUP_COUNT];

    /** Each map has the least recently used log first. */
    private final List<SequencedMap<LogKey, OpenLog>> logsByKeyGroup = Stream.<SequencedMap<LogKey, OpenLog>>generate(
                    LinkedHashMap::new)
            .limit(KEY_GROUP_COUNT)
            .toList();

    private long version;
    private long barrierCount;

    private record LogKey(SliceTableRegistry tables, long logIndex) {}

    /** @param barrierCount the cache's, when the log was last used */
    private record OpenLog(IndexedLog log, long barrierCount) {}

    public IndexedLogCache(StageState state, int[] keyGroups, long maxBytesPerKeyGroup) {
        this.maxBytesPerKeyGroup = maxBytesPerKeyGroup;
        for (int keyGroup : keyGroups) {
            byte[] seed = state.getSingleton(keyGroup, SEED_SINGLETON_NAME);
            if (seed == null) {
                seed = new byte[Long.BYTES];
                ThreadLocalRandom.current().nextBytes(seed);
                state.putSingleton(keyGroup, SEED_SINGLETON_NAME, seed);
            }
            seeds[keyGroup] = ByteBuffer.wrap(seed).getLong();
        }
    }

    /** Returns the hash that all logs of {@code keyGroup} expect for {@code key}. */
    public int computeHash(int keyGroup, ByteReader key) {
        long hash = ByteHash.hashWithSeed(seeds[keyGroup], key.array(), key.position(), key.remaining());
        return (int) (hash >>> (Long.SIZE - IndexEntry.HASH_BITS));
    }

    /** A log may be used until this changes, and must then be opened again. */
    public long version() {
        return version;
    }

    /** Returns the log in the table {@code Slice.of(logIndex)}, which is created with its first record. */
    public IndexedLog openLog(SliceTableRegistry tables, int keyGroup, long logIndex) {
        LogKey logKey = new LogKey(tables, logIndex);
        OpenLog open = logsByKeyGroup.get(keyGroup).get(logKey);
        IndexedLog log = open != null
                ? open.log()
                : new IndexedLog(
                        tables.openTable(keyGroup, Slice.of(logIndex)),
                        key -> computeHash(keyGroup, key),
                        Math.clamp(
                                maxBytesPerKeyGroup / BUFFER_DIVISOR / IndexEntry.CHUNK_BYTES,
                                1,
                                MAX_CACHED_CHUNK_COUNT));
        logsByKeyGroup.get(keyGroup).putLast(logKey, new OpenLog(log, barrierCount));
        return log;
    }

    /** Must be called after each batch of lookups and insertions. */
    public void enforceMemoryLimit(int keyGroup) {
        version++;
        SequencedMap<LogKey, OpenLog> logs = logsByKeyGroup.get(keyGroup);
        while (logs.size() > MAX_LOGS_PER_KEY_GROUP) {
            logs.pollFirstEntry().getValue().log().close();
        }
        long heapBytes = sumBytes(logs, IndexedLog::estimateHeapBytes);
        while (heapBytes > maxBytesPerKeyGroup) {
            OpenLog oldest = logs.firstEntry().getValue();
            boolean isIdle = oldest.barrierCount() < barrierCount - 1;
            if (isIdle || heapBytes / logs.size() < MIN_SHRINKABLE_BYTES) {
                logs.pollFirstEntry();
                heapBytes -= oldest.log().estimateHeapBytes();
                oldest.log().close();
            } else {
                if (sumBytes(logs, IndexedLog::estimateBufferBytes) >= heapBytes / BUFFER_DIVISOR) {
                    findLargestLog(logs, IndexedLog::estimateBufferBytes).shrinkBuffers();
                } else {
                    findLargestLog(logs, IndexedLog::estimateFilterBytes).shrinkFilters();
                }
                heapBytes = sumBytes(logs, IndexedLog::estimateHeapBytes);
            }
        }
    }

    /** Stores all records. Must be called at each barrier. */
    public void flush() {
        version++;
        barrierCount++;
        logsByKeyGroup.forEach(logs -> logs.values().forEach(open -> open.log().flush()));
    }

    /** Removes the logs of {@code tables} before {@code logIndex} from the cache, so that their tables can be dropped. */
    public void discardLogsBefore(SliceTableRegistry tables, int keyGroup, long logIndex) {
        version++;
        logsByKeyGroup.get(keyGroup).keySet().removeIf(key -> key.tables().equals(tables) && key.logIndex() < logIndex);
    }

    private static long sumBytes(Map<LogKey, OpenLog> logs, ToLongFunction<IndexedLog> estimator) {
        long bytes = 0;
        for (OpenLog open : logs.values()) {
            bytes += estimator.applyAsLong(open.log());
        }
        return bytes;
    }

    private static IndexedLog findLargestLog(Map<LogKey, OpenLog> logs, ToLongFunction<IndexedLog> estimator) {
        return logs.values().stream()
                .map(OpenLog::log)
                .max(Comparator.comparingLong(estimator))
                .orElseThrow();
    }
}
