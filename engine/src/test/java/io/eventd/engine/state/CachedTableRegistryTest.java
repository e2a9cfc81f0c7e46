package io.eventd.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CachedTableRegistryTest {
    private static final int KEY_GROUP_COUNT = 8;

    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore contents = new InMemoryKeyValueStore();
    private SliceTableRegistry storedTables;
    private TableCachePool pool;
    private CachedTableRegistry tables;

    private record EntryId(int keyGroup, int window, int key) {}

    @ParameterizedTest
    @ValueSource(longs = {0, 30_000, 300_000, 30_000_000})
    void equalsMapAcrossEvictionsDropsAndRestores(long maxHeapBytes) {
        Random random = new Random(1);
        Map<EntryId, Long> expected = new HashMap<>();
        for (int barrier = 0; barrier < 200; barrier++) {
            if (barrier % 45 == 0) {
                restoreTables(maxHeapBytes >> random.nextInt(3));
            }
            int firstWindow = barrier / 30;
            for (int update = 0; update < 6; update++) {
                int keyGroup = random.nextInt(KEY_GROUP_COUNT);
                int window = firstWindow + random.nextInt(3);
                int[] keys = random.ints(100, 0, 2000).distinct().toArray();
                incrementCounts(keyGroup, window, keys);
                IntStream.of(keys).forEach(key -> expected.merge(new EntryId(keyGroup, window, key), 1L, Long::sum));
            }
            tables.dropTablesBefore(firstWindow);
            expected.keySet().removeIf(id -> id.window() < firstWindow);
            pool.completeBarrier();
        }

        Map<EntryId, Long> counts = new HashMap<>();
        IntStream.range(0, KEY_GROUP_COUNT)
                .forEach(keyGroup -> IntStream.range(0, 10)
                        .forEach(window -> tables.drainTable(
                                keyGroup,
                                Slice.of(window),
                                (key, value) -> counts.merge(
                                        new EntryId(keyGroup, window, key.readSize()),
                                        value.readUnsigned(),
                                        Long::sum))));
        assertThat(counts).isEqualTo(expected);
        assertThat(catalog.countEntries()).isZero();
    }

    @Test
    void spillsIdleTableBeforeLargerActiveOne() {
        restoreTables(100_000);
        incrementCounts(0, 0, IntStream.range(0, 1500).toArray());
        pool.completeBarrier();
        pool.completeBarrier();

        incrementCounts(0, 1, IntStream.range(0, 3000).toArray());
        incrementCounts(1, 1, IntStream.range(0, 1500).toArray());

        assertThat(hasSpilled(0, 0)).isTrue();
        assertThat(hasSpilled(0, 1)).isFalse();
    }

    @Test
    void spillsLargestOfActiveTables() {
        restoreTables(100_000);
        incrementCounts(0, 0, IntStream.range(0, 1500).toArray());
        incrementCounts(1, 0, IntStream.range(0, 3000).toArray());
        assertThat(hasSpilled(1, 0)).isFalse();

        incrementCounts(2, 0, IntStream.range(0, 1500).toArray());

        assertThat(IntStream.range(0, 3).filter(keyGroup -> hasSpilled(keyGroup, 0)))
                .containsExactly(1);
    }

    private boolean hasSpilled(int keyGroup, int window) {
        return storedTables.openTable(keyGroup, Slice.of(window)).pageBytes() > 0;
    }

    private void incrementCounts(int keyGroup, int window, int[] numbers) {
        BytesDictionary keys = new BytesDictionary();
        ByteWriter key = new ByteWriter();
        for (int number : numbers) {
            key.clear().writeUnsigned(number);
            keys.add(key);
        }
        tables.updateEntries(keyGroup, Slice.of(window), keys, (keyIndex, oldValue, newValue) -> {
            newValue.writeUnsigned(oldValue == null ? 1 : oldValue.readUnsigned() + 1);
            return true;
        });
    }

    private void restoreTables(long maxHeapBytes) {
        storedTables = new StageState(catalog, contents, 0, KEY_GROUP_COUNT - 1).getTableRegistry("t");
        pool = new TableCachePool(maxHeapBytes);
        tables = new CachedTableRegistry(storedTables, pool);
    }
}
