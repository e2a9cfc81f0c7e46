package io.eventd.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IndexedLogTest {
    private static final int MAX_HASH = (1 << IndexEntry.HASH_BITS) - 1;

    private final SliceTableRegistry tables =
            new StageState(new InMemoryKeyValueStore(), new InMemoryKeyValueStore(), 0, 0).getTableRegistry("logs");

    @ParameterizedTest
    @ValueSource(ints = {1, 50, 5000})
    void distinguishesKeysWithEqualHashes(int hashCount) {
        Random random = new Random(hashCount);
        Set<String> expected = new HashSet<>();
        IndexedLog log = openLog(hashCount);
        for (int round = 0; round < 3000; round++) {
            String keyText = "key" + random.nextInt(2000);
            int value = random.nextInt(-1, 1);
            ByteReader key = ByteReader.of(keyText.getBytes(UTF_8));
            int hash = computeHash(key, hashCount);
            boolean isNew = expected.add(keyText + " " + value);
            assertThat(log.containsRecord(key, hash, value, value)).isEqualTo(!isNew);
            if (isNew) {
                log.addRecord(key, hash, value);
                switch (random.nextInt(300)) {
                    case 0, 1 -> log.shrinkBuffers();
                    case 2, 3 -> log.shrinkFilters();
                    case 4 -> {
                        log.flush();
                        log = openLog(hashCount);
                    }
                    case 5 -> {
                        log.close();
                        log = openLog(hashCount);
                    }
                    default -> {}
                }
            }
        }
    }

    private IndexedLog openLog(int hashCount) {
        return new IndexedLog(tables.openTable(0, Slice.of(0)), key -> computeHash(key, hashCount), 2);
    }

    /** Includes the maximum hash, whose probe sequence wraps around. */
    private static int computeHash(ByteReader key, int hashCount) {
        return MAX_HASH - Math.floorMod(Arrays.hashCode(key.copyRemaining()), hashCount) * (MAX_HASH / hashCount);
    }
}
