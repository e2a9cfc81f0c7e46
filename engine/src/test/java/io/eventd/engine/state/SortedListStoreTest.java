package io.eventd.engine.state;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedListStoreTest {
    private static final String NAME = "lists";
    private static final ByteReader NO_BYTES = new ByteReader();

    private static final long MAX_CACHE_BYTES = 16 << 10;

    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore content = new InMemoryKeyValueStore();
    private final ListCursor cursor = new ListCursor();
    private StageState stageState = new StageState(catalog, content, 0, 0);
    private SortedListStore store = new SortedListStore(stageState, NAME, 2, MAX_CACHE_BYTES);
    private final long initialEntryCount = content.countEntries();

    private record SortKey(long time, String tieBreak) implements Comparable<SortKey> {
        @Override
        public int compareTo(SortKey other) {
            return Comparator.comparingLong(SortKey::time)
                    .thenComparing(SortKey::tieBreak)
                    .compare(this, other);
        }
    }

    /** Long tie-breaks and values make the trees several levels high. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 30, 300, 1500, 5000})
    void agreesWithTreeMap(int paddingLength) {
        Random random = new Random(paddingLength);
        Map<String, TreeMap<SortKey, String>> models = new HashMap<>();
        for (int round = 0; round < 60; round++) {
            List<String> keys = List.of("hot", "a" + random.nextInt(5), "b" + random.nextInt(50));
            store.updateKeys(0, toDictionary(keys), (keyIndex, state) -> {
                int listIndex = random.nextInt(2);
                var model = models.computeIfAbsent(keys.get(keyIndex) + "/" + listIndex, name -> new TreeMap<>());
                for (int count = random.nextInt(keyIndex == 0 ? 400 : 8); count > 0; count--) {
                    applyRandomOperation(random, paddingLength, state.list(listIndex), model);
                }
            });
            if (random.nextInt(4) == 0) {
                stageState = new StageState(catalog, content, 0, 0);
                store = new SortedListStore(stageState, NAME, 2, MAX_CACHE_BYTES);
            }
        }
        models.forEach((name, model) -> updateKey(name.substring(0, name.indexOf('/')), state -> {
            SortedList list = state.list(name.endsWith("0") ? 0 : 1);
            List<Map.Entry<SortKey, String>> entries = new ArrayList<>();
            for (boolean found = cursor.seekFirst(list); found; found = cursor.next()) {
                entries.add(readEntry(true));
            }
            assertThat(entries).isEqualTo(List.copyOf(model.entrySet()));
            for (boolean found = cursor.seekFloor(list, Long.MAX_VALUE); found; found = cursor.previous()) {
                assertThat(readEntry(true)).isEqualTo(entries.removeLast());
            }
            assertThat(entries).isEmpty();
            list.clear();
        }));
        assertThat(content.countEntries()).as("leaked entries").isEqualTo(initialEntryCount);
    }

    @Test
    void keepsKeyThatHasOnlyHeader() {
        ByteWriter header = new ByteWriter();
        header.writeSigned(-7);
        updateKey("a", state -> state.setHeader(header));
        updateKey("b", state -> assertThat(state.header().hasRemaining()).isFalse());

        Map<Integer, Long> headers = new HashMap<>();
        store.readKeys(
                0,
                toDictionary(List.of("b", "a")),
                (keyIndex, state) -> headers.put(keyIndex, state.header().readSigned()));

        assertThat(headers).isEqualTo(Map.of(1, -7L));
    }

    @Test
    void transfersOnlyChangedChunksOfLongList() {
        appendEntries(0, 1_000_000);
        long initialBytes = content.transferredBytes();

        updateKey("hot", state -> {
            SortedList list = state.list(0);
            list.put(500_000, toBytes("x"), toBytes("inserted"));
            assertThat(list.remove(700_000, NO_BYTES)).isTrue();
            list.removeBefore(100_000);
            assertThat(cursor.seekFirst(list)).isTrue();
            assertThat(cursor.time()).isEqualTo(100_000);
        });

        assertThat(initialBytes).isGreaterThan(8_000_000);
        assertThat(content.transferredBytes() - initialBytes).isLessThan(50_000);
    }

    @Test
    void reusesFreedChunks() {
        // Without a cache there are no log batches, so only chunks can add entries.
        store = new SortedListStore(stageState, NAME, 2, 0);
        appendEntries(0, 20_000);
        long entryCount = content.countEntries();
        for (int start = 20_000; start < 200_000; start += 10_000) {
            long cutoff = start - 10_000L;
            updateKey("hot", state -> state.list(0).removeBefore(cutoff));
            appendEntries(start, start + 10_000);
        }
        assertThat(content.countEntries()).isLessThan(entryCount + 10);
    }

    @Test
    void droppingRegistryDeletesChunks() {
        appendEntries(0, 10_000);
        stageState.dropTables(NAME::equals);
        assertThat(content.countEntries()).isEqualTo(initialEntryCount);
        assertThat(catalog.countEntries()).isZero();
    }

    private void applyRandomOperation(
            Random random, int paddingLength, SortedList list, NavigableMap<SortKey, String> model) {
        long time = random.nextInt(600) - 300L;
        SortKey key = new SortKey(time, "t".repeat(paddingLength / 3) + (char) (random.nextInt(3) * 100));
        ByteReader tieBreak = toBytes(key.tieBreak());
        // The cursor is positioned before the edit and moved after it.
        Map.Entry<SortKey, String> expected = switch (random.nextInt(4)) {
            case 0 -> assertEntry(cursor.seekFloor(list, time, tieBreak), model.floorEntry(key));
            case 1 -> assertEntry(cursor.seekCeiling(list, time, tieBreak), model.ceilingEntry(key));
            case 2 -> assertEntry(cursor.seekFloor(list, time), model.lowerEntry(new SortKey(time + 1, "")));
            default -> assertEntry(cursor.seekCeiling(list, time), model.ceilingEntry(new SortKey(time, "")));
        };
        int operation = random.nextInt(1000);
        if (operation < 600) {
            String value = "v".repeat(random.nextInt(paddingLength + 1)) + operation;
            list.put(time, tieBreak, toBytes(value));
            model.put(key, value);
        } else if (operation < 900) {
            assertThat(list.remove(time, tieBreak)).isEqualTo(model.remove(key) != null);
        } else if (operation == 900) {
            list.removeBefore(time);
            model.headMap(new SortKey(time, "")).clear();
        }
        assertThat(list.isEmpty()).isEqualTo(model.isEmpty());
        if (expected != null) {
            assertEntry(true, expected);
            if (random.nextBoolean()) {
                assertEntry(cursor.next(), model.higherEntry(expected.getKey()));
            } else {
                assertEntry(cursor.previous(), model.lowerEntry(expected.getKey()));
            }
        }
    }

    private Map.Entry<SortKey, String> assertEntry(boolean found, Map.Entry<SortKey, String> expected) {
        assertThat(readEntry(found)).isEqualTo(expected);
        return expected;
    }

    private Map.Entry<SortKey, String> readEntry(boolean found) {
        return found ? Map.entry(new SortKey(cursor.time(), toText(cursor.tieBreak())), toText(cursor.value())) : null;
    }

    private void appendEntries(int fromTime, int toTime) {
        ByteReader value = toBytes("version");
        updateKey("hot", state -> {
            for (int time = fromTime; time < toTime; time++) {
                state.list(0).put(time, NO_BYTES, value);
            }
        });
    }

    private void updateKey(String key, Consumer<KeyState> update) {
        store.updateKeys(0, toDictionary(List.of(key)), (keyIndex, state) -> update.accept(state));
    }

    private static BytesDictionary toDictionary(List<String> keys) {
        BytesDictionary dictionary = new BytesDictionary();
        keys.forEach(key -> dictionary.add(toBytes(key)));
        return dictionary;
    }

    private static ByteReader toBytes(String text) {
        return ByteReader.of(text.getBytes(ISO_8859_1));
    }

    private static String toText(ByteReader bytes) {
        return new String(bytes.copyRemaining(), ISO_8859_1);
    }
}
