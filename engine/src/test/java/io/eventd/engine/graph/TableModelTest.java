package io.eventd.engine.graph;

import static io.eventd.engine.graph.DebeziumRecords.formatEnvelope;
import static io.eventd.engine.graph.StageTestHarness.PARTITION_COUNT;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.event.TableChange;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.graph.InMemoryInput.InputRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random changes, with partitions that lag, restores and rescaling. The metrics must equal those of a map. */
class TableModelTest {
    private static final int KEY_COUNT = 40;
    private static final String METRICS = """
            metrics:
              sums: {by: [g], values: {n: count(*), sum: sum(v), max: max(v)}}
            """;

    private record TableRow(int group, int value) {}

    private record Change(int partition, InputRecord record) {}

    private final Map<Integer, TableRow> rows = new HashMap<>();
    private final List<Deque<InputRecord>> unreadRecords = Stream.<Deque<InputRecord>>generate(ArrayDeque::new)
            .limit(PARTITION_COUNT)
            .toList();
    private StageTestHarness harness;
    private Random random;
    private long sentCount;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void compactedTopicEqualsMapWhenKeysMoveBetweenPartitions(long seed) {
        start(seed, "");
        Map<Integer, long[]> maxTimestamps = new HashMap<>();
        Map<Integer, TableRow[]> lastRows = new HashMap<>();
        for (int round = 0; round < 12; round++) {
            for (int count = 0; count < 60; count++) {
                int key = random.nextInt(KEY_COUNT);
                int partition = random.nextInt(PARTITION_COUNT);
                long timestamp = 1 + 10L * round + random.nextInt(30);
                TableRow row = random.nextInt(4) == 0 ? null : createRow();
                String value = row == null
                        ? random.nextBoolean() ? null : "{\"id\":"
                        : "{\"id\":%s,\"g\":%d,\"v\":%d}"
                                .formatted(random.nextBoolean() ? key : "\"" + key + "\"", row.group, row.value);
                String recordKey = random.nextBoolean() ? "" + key : "{\"id\":" + key + "}";
                unreadRecords.get(partition).add(new InputRecord(recordKey, value, timestamp));

                long[] timestamps = maxTimestamps.computeIfAbsent(key, newKey -> new long[PARTITION_COUNT]);
                timestamps[partition] = Math.max(timestamps[partition], timestamp);
                lastRows.computeIfAbsent(key, newKey -> new TableRow[PARTITION_COUNT])[partition] = row;
                rows.compute(key, (sameKey, oldRow) -> lastRows.get(key)[timestamps[0] > timestamps[1] ? 0 : 1]);
            }
            readSomeRecords();
        }
        assertResultsEqualRows();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void changelogEqualsMapDespiteRedeliveryAndTruncation(long seed) {
        start(seed, ", changelog: debezium");
        List<Change> changes = new ArrayList<>();
        long timestamp = 0;
        for (int round = 0; round < 12; round++) {
            int firstNewIndex = changes.size();
            for (int count = 0; count < 60; count++) {
                addRandomChange(changes);
            }
            // The redelivery stops early, so nothing repairs the effect of a change that was wrongly applied.
            int redeliveryStart = random.nextInt(changes.size());
            int redeliveryEnd = random.nextInt(redeliveryStart, changes.size());
            for (Change change : Stream.concat(
                            changes.stream().skip(firstNewIndex),
                            changes.subList(redeliveryStart, redeliveryEnd).stream()
                                    .dropWhile(redelivered -> redelivered.record.value() == null))
                    .toList()) {
                unreadRecords
                        .get(change.partition)
                        .add(new InputRecord(change.record.key(), change.record.value(), ++timestamp));
            }
            readSomeRecords();
            if (random.nextBoolean()) {
                assertResultsEqualRows();
            }
        }
        assertResultsEqualRows();
        assertThat(harness.output.deadLetters).isEmpty();
    }

    private void addRandomChange(List<Change> changes) {
        long lsn = changes.size() + 1L;
        long timeMillis = 1 + lsn / 5;
        int key = random.nextInt(KEY_COUNT);
        String recordKey = "{\"id\":" + key + "}";
        int partition = key % PARTITION_COUNT;
        TableRow oldRow = rows.get(key);
        if (random.nextInt(100) == 0) {
            rows.clear();
            String truncation = formatEnvelope("t", null, null, lsn, timeMillis);
            changes.add(new Change(partition, new InputRecord(null, truncation, 0)));
        } else if (oldRow != null && random.nextInt(3) == 0) {
            rows.remove(key);
            String deletion = formatEnvelope("d", "{'id':" + key + ",'g':0,'v':0}", null, lsn, timeMillis);
            changes.add(new Change(partition, new InputRecord(recordKey, deletion, 0)));
            changes.add(new Change(partition, new InputRecord(recordKey, null, 0)));
        } else {
            TableRow row = createRow();
            boolean omitsValue = oldRow != null && random.nextBoolean();
            rows.put(key, omitsValue ? new TableRow(row.group, oldRow.value) : row);
            String after = "{'id':%d,'g':%d,'v':%s}"
                    .formatted(key, row.group, omitsValue ? "'" + TableChange.UNAVAILABLE_VALUE + "'" : row.value);
            String upsert = formatEnvelope(oldRow == null ? "c" : "u", null, after, lsn, timeMillis);
            changes.add(new Change(partition, new InputRecord(recordKey, upsert, 0)));
        }
    }

    private void start(long seed, String settings) {
        random = new Random(seed);
        String yaml = "name: p\nsource: {topics: [in], key: [id]" + settings + "}\n" + METRICS;
        harness = new StageTestHarness(PipelineFile.parse(yaml, "test.yaml", Map.of()), 2);
    }

    private TableRow createRow() {
        return new TableRow(random.nextInt(8), random.nextInt(5));
    }

    private void readSomeRecords() {
        for (int turn = 0; turn < 4; turn++) {
            int partition = random.nextInt(PARTITION_COUNT);
            readRecords(partition, random.nextInt(unreadRecords.get(partition).size() + 1));
            if (turn == 1) {
                harness.completeCheckpoint();
            }
        }
        if (random.nextInt(3) == 0) {
            harness.restartFromLastSnapshot(1 + random.nextInt(3));
        }
    }

    private void readRecords(int partition, int count) {
        for (int index = 0; index < count; index++) {
            InputRecord record = unreadRecords.get(partition).remove();
            harness.sendRecord("in", partition, record.key(), record.value(), record.timestamp());
            sentCount++;
        }
    }

    private void assertResultsEqualRows() {
        for (int partition = 0; partition < PARTITION_COUNT; partition++) {
            readRecords(partition, unreadRecords.get(partition).size());
        }
        harness.completeCheckpoint();

        Map<String, String> expected = new TreeMap<>();
        rows.values().stream()
                .collect(groupingBy(TableRow::group))
                .forEach((group, members) -> expected.put(
                        "sums total " + group,
                        "{\"n\":%d,\"sum\":%d,\"max\":%d}"
                                .formatted(
                                        members.size(),
                                        members.stream()
                                                .mapToInt(TableRow::value)
                                                .sum(),
                                        members.stream()
                                                .mapToInt(TableRow::value)
                                                .max()
                                                .orElseThrow())));
        assertThat(harness.readLatestPayloads()).isEqualTo(expected);
        assertThat(harness.output
                        .progressByCheckpoint
                        .lastEntry()
                        .getValue()
                        .counters()
                        .recordsRead())
                .isEqualTo(sentCount);
    }
}
