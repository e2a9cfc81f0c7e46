package io.eventd.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteBackKeyValueStoreTest {
    private static final int KEY_GROUP_COUNT = 2;
    private static final int KEY_COUNT = 20;

    private final KeyValueStore delegate = new HeapKeyValueStore(sizeChange -> {});

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100})
    void behavesLikeAnUncachedStore(int maxEntryCount) {
        KeyValueStore expected = new HeapKeyValueStore(sizeChange -> {});
        WriteBackKeyValueStore store = new WriteBackKeyValueStore(delegate, maxEntryCount);
        Random random = new Random(maxEntryCount);

        for (int step = 0; step < 5000; step++) {
            int keyGroup = random.nextInt(KEY_GROUP_COUNT);
            byte[] key = {(byte) random.nextInt(KEY_COUNT)};
            byte[] value = {(byte) step};
            switch (random.nextInt(20)) {
                case 0 -> {
                    store.flush();
                    assertThat(delegate.get(keyGroup, key)).isEqualTo(expected.get(keyGroup, key));
                }
                case 1 -> assertThat(listKeys(store, keyGroup)).isEqualTo(listKeys(expected, keyGroup));
                case 2, 3, 4, 5 -> List.of(store, expected).forEach(target -> target.remove(keyGroup, key));
                case 6, 7, 8, 9, 10 -> List.of(store, expected).forEach(target -> target.put(keyGroup, key, value));
                default -> assertThat(store.get(keyGroup, key)).isEqualTo(expected.get(keyGroup, key));
            }
        }
    }

    @Test
    void defersWritesUntilTheCacheIsFull() {
        WriteBackKeyValueStore store = new WriteBackKeyValueStore(delegate, 2);

        store.put(0, new byte[] {1}, new byte[] {1});
        store.put(0, new byte[] {2}, new byte[] {1});
        assertThat(listKeys(delegate, 0)).isEmpty();

        store.put(0, new byte[] {3}, new byte[] {1});
        assertThat(listKeys(delegate, 0)).containsExactly(1, 2);
    }

    private static List<Integer> listKeys(KeyValueStore store, int keyGroup) {
        List<Integer> keys = new ArrayList<>();
        store.forEachKey(keyGroup, key -> keys.add((int) key[0]));
        return keys;
    }
}
