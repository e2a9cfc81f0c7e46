package io.eventd.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.BytesDictionary;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteBackHashTableTest {
    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore contents = new InMemoryKeyValueStore();
    private final Map<String, String> expected = new HashMap<>();
    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(longs = {0, 20_000, 10_000_000})
    void equalsMapAcrossRestores(long maxCacheBytes) {
        WriteBackHashTable table = restoreTable(maxCacheBytes);
        for (int round = 1; round <= 1500; round++) {
            updateRandomKeys(table);
            assertLookUpOfRandomKeys(table);
            if (round % 400 == 0 || round < 20) {
                table = restoreTable(round == 800 ? maxCacheBytes / 1000 : maxCacheBytes);
            }
            if (round % 700 == 0) {
                table.removeEntries((key, value) -> toText(key).endsWith("7"));
                expected.keySet().removeIf(key -> key.endsWith("7"));
            }
        }

        Map<String, String> entries = new HashMap<>();
        table.scanEntries((key, value) ->
                assertThat(entries.put(toText(key), toText(value))).isNull());
        assertThat(entries).isEqualTo(expected);
    }

    @Test
    void readsNoStateWhileLiveEntriesFitInCache() {
        WriteBackHashTable table = restoreTable(100_000);
        long emptyEntryCount = contents.countEntries();
        // This spike spills to the pages, and the removals that follow it empty them.
        updateKeys(table, 0, 10_000, true);
        for (int firstKey = 0; firstKey < 10_000; firstKey += 100) {
            updateKeys(table, firstKey, 100, false);
            updateKeys(table, firstKey + 10_000, 100, true);
            updateKeys(table, firstKey + 10_000, 100, false);
        }
        long previousReadCount = contents.readCount();

        for (int firstKey = 20_000; firstKey < 120_000; firstKey += 100) {
            updateKeys(table, firstKey + 100, 100, true);
            updateKeys(table, firstKey, 100, false);
        }

        assertThat(contents.readCount()).isEqualTo(previousReadCount);
        assertThat(contents.countValueBytes()).isLessThan(40_000);
        updateKeys(table, 120_000, 100, false);
        assertThat(contents.countEntries()).isEqualTo(emptyEntryCount);
    }

    @Test
    void readsNoPageForMostNewKeysAfterRestore() {
        updateKeys(restoreTable(400_000), 0, 50_000, true);
        WriteBackHashTable table = restoreTable(400_000);
        long initialReadCount = contents.readCount();

        for (int key = 50_000; key < 60_000; key++) {
            updateKeys(table, key, 1, true);
        }

        assertThat(contents.readCount() - initialReadCount).isBetween(1L, 1_000L);
    }

    private static void updateKeys(WriteBackHashTable table, int firstKey, int keyCount, boolean hasValue) {
        table.updateEntries(toKeys(IntStream.range(firstKey, firstKey + keyCount)), (keyIndex, oldValue, newValue) -> {
            newValue.writeString("value");
            return hasValue;
        });
    }

    private static BytesDictionary toKeys(IntStream numbers) {
        BytesDictionary keys = new BytesDictionary();
        numbers.forEach(number -> keys.add(ByteReader.of(("key" + number).getBytes(UTF_8))));
        return keys;
    }

    private void assertLookUpOfRandomKeys(WriteBackHashTable table) {
        BytesDictionary keys = toKeys(random.ints(5, 0, 1000));
        Map<String, String> found = new HashMap<>();
        table.lookUpEntries(keys, (key, value) -> found.put(toText(key), toText(value)));
        for (int keyIndex = 0; keyIndex < keys.size(); keyIndex++) {
            String key = toText(keys.viewKey(keyIndex, new ByteReader()));
            assertThat(found.get(key)).isEqualTo(expected.get(key));
        }
    }

    private void updateRandomKeys(WriteBackHashTable table) {
        BytesDictionary keys = toKeys(random.ints(20, 0, 1000));
        table.updateEntries(keys, (keyIndex, oldValue, newValue) -> {
            String key = toText(keys.viewKey(keyIndex, new ByteReader()));
            assertThat(oldValue == null ? null : toText(oldValue)).isEqualTo(expected.remove(key));
            String value = (random.nextInt() + ",").repeat(random.nextInt(1, 20));
            newValue.write(value.getBytes(UTF_8));
            if (random.nextInt(4) > 0) {
                expected.put(key, value);
            }
            return expected.containsKey(key);
        });
    }

    private WriteBackHashTable restoreTable(long maxCacheBytes) {
        return new WriteBackHashTable(
                new StageState(catalog, contents, 0, 0).getTableRegistry("t").openTable(0, Slice.of(0)), maxCacheBytes);
    }

    private static String toText(ByteReader bytes) {
        return new String(bytes.copyRemaining(), UTF_8);
    }
}
