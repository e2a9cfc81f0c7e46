package io.eventd.engine.dedupe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.state.InMemoryKeyValueStore;
import io.eventd.engine.state.IndexedLogCache;
import io.eventd.engine.state.StageState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DedupeStateStoreTest {
    private static final int[] KEY_GROUPS = {0, 1};
    private static final long UNLIMITED_BYTES = 1L << 30;
    private static final long HOUR_MILLIS = 3_600_000;

    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore contents = new InMemoryKeyValueStore();
    private IndexedLogCache cache;
    private DedupeStateStore store;

    private record TimedId(String id, long eventTime) {}

    @ParameterizedTest
    @CsvSource(textBlock = """
            # seed, withinMillis, retentionMillis, maxHeapBytes
            1, 0,       5000,     1000000
            2, 300,     60000,    30000
            3, 10000,   20000,    0
            4, 60001,   9000000,  1000000
            5, 60000,   100000,   20000
            6, 3600000, 10000000, 40000
            7, 3600000, 3600000,  1000000
            """)
    void equalsReferenceModelAcrossRestoresAndSpills(
            long seed, long withinMillis, long retentionMillis, long maxHeapBytes) {
        Random random = new Random(seed);
        List<TimedId> accepted = new ArrayList<>();
        Map<String, List<Long>> timesById = new HashMap<>();
        long streamTime = -200_000;
        restoreStore(withinMillis, maxHeapBytes);
        for (int round = 0; round < 300; round++) {
            for (int count = random.nextInt(random.nextBoolean() ? 4 : 500); count > 0; count--) {
                streamTime += random.nextInt(20);
                TimedId event = createEvent(random, accepted, streamTime, withinMillis, retentionMillis);
                List<Long> times = timesById.computeIfAbsent(event.id(), id -> new ArrayList<>());
                boolean expected = times.stream().anyMatch(time -> Math.abs(time - event.eventTime()) <= withinMillis);
                assertThat(addIfNew(event.id(), event.eventTime()))
                        .as("%s", event)
                        .isEqualTo(!expected);
                if (!expected) {
                    times.add(event.eventTime());
                    accepted.add(event);
                }
                if (random.nextInt(50) == 0) {
                    cache.enforceMemoryLimit(random.nextInt(KEY_GROUPS.length));
                }
            }
            completeCheckpoint(streamTime - retentionMillis);
            if (random.nextInt(25) == 0) {
                restoreStore(withinMillis, random.nextBoolean() ? maxHeapBytes : maxHeapBytes / 4);
            }
        }

        completeCheckpoint(CheckpointProgress.MAX_TIME);
        assertThat(store.hasIds()).isFalse();
        // Each key group retains its format version and its seed.
        assertThat(catalog.countEntries() + contents.countEntries()).isEqualTo(2L * KEY_GROUPS.length);
    }

    /** Returns a new id, one of a few frequent ones, or an earlier one at a time near the limit of {@code withinMillis}. */
    private static TimedId createEvent(
            Random random, List<TimedId> accepted, long streamTime, long withinMillis, long retentionMillis) {
        long eventTime = streamTime - (random.nextInt(10) == 0 ? random.nextLong(retentionMillis) : 0);
        int kind = random.nextInt(100);
        if (kind < 25 && !accepted.isEmpty()) {
            TimedId earlier = accepted.get(accepted.size() - 1 - random.nextInt(accepted.size()) / (1 + kind));
            long time = earlier.eventTime() + random.nextInt(-1, 2) * withinMillis + random.nextInt(-1, 2);
            return new TimedId(earlier.id(), Math.max(time, streamTime - retentionMillis));
        }
        if (kind < 35) {
            return new TimedId("a".repeat(random.nextInt(5)), eventTime);
        }
        String padding = random.nextInt(500) == 0 ? "x".repeat(4000) : "";
        return new TimedId(padding + random.nextLong(), eventTime);
    }

    @Test
    void readsNoStateForNewIdsAndWritesEachOnce() {
        restoreStore(HOUR_MILLIS, UNLIMITED_BYTES);
        long initialReadCount = contents.readCount();
        addUuids(1, 50_000);

        assertThat(contents.readCount() - initialReadCount).isLessThan(50);
        assertThat(contents.transferredBytes()).isLessThan(50_000 * 45);
    }

    @Test
    void readsLittleStateForNewIdsAfterSpillsAndRestore() {
        restoreStore(HOUR_MILLIS, 150_000);
        addUuids(1, 100_000);
        restoreStore(HOUR_MILLIS, 150_000);
        long initialReadCount = contents.readCount();
        addUuids(2, 20_000);

        assertThat(contents.readCount() - initialReadCount).isBetween(100L, 2000L);
        assertThat(addUuids(1, 100_000)).isZero();
    }

    @Test
    void extendsLastChunkAtLowRate() {
        restoreStore(HOUR_MILLIS, UNLIMITED_BYTES);
        for (int index = 0; index < 1000; index++) {
            addIfNew("id" + index, index);
            completeCheckpoint(0);
            restoreStore(HOUR_MILLIS, UNLIMITED_BYTES);
        }
        assertThat(contents.countEntries()).isLessThan(20);
    }

    @Test
    void spreadsMassExpiryOverBarriers() {
        restoreStore(1000, UNLIMITED_BYTES);
        for (int index = 0; index < 30_000; index++) {
            addIfNew("id", index * 60_000L);
        }
        completeCheckpoint(CheckpointProgress.MIN_TIME);

        completeCheckpoint(CheckpointProgress.MAX_TIME);
        assertThat(catalog.countEntries()).isEqualTo(10_000);
        completeCheckpoint(CheckpointProgress.MAX_TIME);
        assertThat(store.hasIds()).isFalse();
    }

    /** Returns how many were new. */
    private int addUuids(long seed, int idCount) {
        Random random = new Random(seed);
        int newCount = 0;
        for (int index = 0; index < idCount; index++) {
            newCount += addIfNew(new UUID(random.nextLong(), random.nextLong()).toString(), index) ? 1 : 0;
            if (index % 100 == 0) {
                cache.enforceMemoryLimit(index / 100 % KEY_GROUPS.length);
            }
        }
        completeCheckpoint(0);
        return newCount;
    }

    private boolean addIfNew(String idText, long eventTime) {
        int keyGroup = Math.floorMod(idText.hashCode(), KEY_GROUPS.length);
        ByteReader id = ByteReader.of(idText.getBytes(UTF_8));
        int idHash = store.computeHash(keyGroup, id);
        if (store.isDuplicate(keyGroup, id, idHash, eventTime)) {
            return false;
        }
        store.addId(keyGroup, id, idHash, eventTime);
        return true;
    }

    private void completeCheckpoint(long minEventTime) {
        cache.flush();
        store.expireIds(minEventTime);
    }

    private void restoreStore(long withinMillis, long maxHeapBytes) {
        StageState state = new StageState(catalog, contents, 0, KEY_GROUPS.length - 1);
        cache = new IndexedLogCache(state, KEY_GROUPS, maxHeapBytes);
        store = new DedupeStateStore(state.getTableRegistry("ids"), KEY_GROUPS, cache, withinMillis);
    }
}
