package io.eventd.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PendingRowBufferTest {
    private static final int MAX_HEAP_BYTES = 256 << 10;

    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore content = new InMemoryKeyValueStore();
    private PendingRowBuffer buffer = restoreBuffer();
    private final long initialEntryCount = content.countEntries();

    private record Row(int keyGroup, String key, long time, String payload) {}

    @ParameterizedTest
    @ValueSource(ints = {1, 10, 1000, 1_000_000})
    void drainsInOrderOfTimeAndArrivalAcrossRestores(int timeRange) {
        Random random = new Random(timeRange);
        List<Row> pendingRows = new ArrayList<>();
        for (int round = 0; round < 30; round++) {
            for (int count = random.nextInt(round % 10 == 0 ? 30_000 : 300); count > 0; count--) {
                pendingRows.add(addRow(new Row(
                        random.nextInt(2), "k" + random.nextInt(50), random.nextInt(timeRange), round + "/" + count)));
            }
            int keyGroup = random.nextInt(2);
            long throughTime = random.nextInt(timeRange + 1) - 1L;
            assertThat(drainRows(keyGroup, throughTime))
                    .isEqualTo(pendingRows.stream()
                            .filter(row -> row.keyGroup() == keyGroup && row.time() <= throughTime)
                            .sorted(Comparator.comparingLong(Row::time))
                            .toList());
            pendingRows.removeIf(row -> row.keyGroup() == keyGroup && row.time() <= throughTime);
            buffer.flush();
            buffer = random.nextBoolean() ? restoreBuffer() : buffer;
        }
        assertThat(drainRows(0, Long.MAX_VALUE).size()
                        + drainRows(1, Long.MAX_VALUE).size())
                .isEqualTo(pendingRows.size());
        assertThat(content.countEntries()).isEqualTo(initialEntryCount);
    }

    @Test
    void sortsShuffledBacklogInFewPasses() {
        Random random = new Random(1);
        for (int index = 0; index < 200_000; index++) {
            addRow(new Row(0, "key", random.nextInt(), "payload"));
        }
        buffer.flush();
        long storedBytes = content.transferredBytes();

        assertThat(drainRows(0, Long.MAX_VALUE))
                .hasSize(200_000)
                .isSortedAccordingTo(Comparator.comparingLong(Row::time));
        assertThat(content.transferredBytes()).isLessThan(10 * storedBytes);
    }

    @Test
    void doesNotStoreRowThatIsDrainedBeforeFlush() {
        long initialBytes = content.transferredBytes();
        Row row = addRow(new Row(0, "key", 5, "payload"));

        assertThat(drainRows(0, 5)).containsExactly(row);
        buffer.flush();
        assertThat(content.transferredBytes()).isEqualTo(initialBytes);
    }

    @Test
    void drainsDueRowsThatConsumerAdds() {
        addRow(new Row(0, "key", 1, ""));
        List<Long> times = new ArrayList<>();

        buffer.drain(0, 3, batch -> {
            times.add(batch.time(0));
            addRow(new Row(0, "key", batch.time(0) + 1, ""));
        });

        assertThat(times).containsExactly(1L, 2L, 3L);
        assertThat(drainRows(0, 4)).containsExactly(new Row(0, "key", 4, ""));
    }

    private PendingRowBuffer restoreBuffer() {
        return new PendingRowBuffer(new StageState(catalog, content, 0, 1), "pending", MAX_HEAP_BYTES);
    }

    private Row addRow(Row row) {
        buffer.add(
                row.keyGroup(),
                ByteReader.of(row.key().getBytes(UTF_8)),
                row.time(),
                ByteReader.of(row.payload().getBytes(UTF_8)));
        return row;
    }

    private List<Row> drainRows(int keyGroup, long throughTime) {
        List<Row> rows = new ArrayList<>();
        buffer.drain(keyGroup, throughTime, batch -> {
            TreeMap<Integer, Row> batchRows = new TreeMap<>();
            for (int keyIndex = 0; keyIndex < batch.keys().size(); keyIndex++) {
                String key = toText(batch.keys().viewKey(keyIndex, new ByteReader()));
                for (int row = batch.firstRow(keyIndex); row >= 0; row = batch.nextRow(row)) {
                    String payload = toText(batch.viewPayload(row, new ByteReader()));
                    batchRows.put(row, new Row(keyGroup, key, batch.time(row), payload));
                }
            }
            // Each key and each payload has a length byte.
            assertThat(batchRows.values().stream()
                            .mapToInt(row ->
                                    2 + row.key().length() + row.payload().length())
                            .sum())
                    .isBetween(1, 2 * MAX_HEAP_BYTES);
            rows.addAll(batchRows.values());
        });
        return rows;
    }

    private static String toText(ByteReader bytes) {
        return new String(bytes.copyRemaining(), UTF_8);
    }
}
