package io.eventd.engine.lookup;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.engine.lookup.LookupTestDriver.OutputRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LookupOperatorTest {
    private static final long LARGE_BUFFER_BYTES = 64 << 20;

    private record InputRow(String key, int weight, long time, long offset) {
        String value() {
            return "row" + offset;
        }
    }

    /** Versions are late only with the large buffer, which matches no row between barriers. */
    @ParameterizedTest
    @CsvSource({
        "events, 2000, 0", "events, 60000, 0", "events, 64000000, 0", "events, 64000000, 80",
        "sequenced, 2000, 0", "sequenced, 60000, 0", "sequenced, 64000000, 80", "accounts, 64000000, 80"
    })
    void agreesWithModelAcrossRestoresAndRescaling(String input, long maxBufferBytes, int maxVersionDelay) {
        Random random = new Random(input.hashCode() + maxBufferBytes + maxVersionDelay);
        LookupTestDriver driver = new LookupTestDriver(input, maxBufferBytes);
        Map<String, TreeMap<Long, String>> versions = new HashMap<>();
        Map<Long, String> matchByOffset = new HashMap<>();
        List<InputRow> retractableRows = new ArrayList<>();
        List<InputRow> pendingRows = new ArrayList<>();
        long finalTime = 0;
        long completeTime = 0;
        long nextOffset = 0;
        for (int barrier = 1; barrier <= 120; barrier++) {
            for (int count = random.nextInt(120); count > 0; count--) {
                String key = "k".repeat(random.nextInt(1 + random.nextInt(30)));
                int operation = random.nextInt(10);
                if (operation < 3) {
                    long time = completeTime + 1 + random.nextInt(60) - random.nextInt(maxVersionDelay + 1);
                    String value = random.nextInt(4) == 0 ? null : "version" + nextOffset++;
                    versions.computeIfAbsent(key, newKey -> new TreeMap<>()).put(time, value);
                    driver.sendVersion(key, time, value);
                    continue;
                }
                InputRow row;
                if (operation < 5 && !input.equals("events") && !retractableRows.isEmpty()) {
                    InputRow added = retractableRows.remove(random.nextInt(retractableRows.size()));
                    row = new InputRow(added.key(), -1, added.time(), added.offset());
                } else {
                    long time = finalTime + 1 + random.nextInt(150);
                    row = new InputRow(operation == 9 ? null : key, 1, time, nextOffset++);
                    retractableRows.add(row);
                }
                pendingRows.add(row);
                driver.sendRow(row.key(), row.weight(), row.time(), row.offset(), row.value());
            }
            finalTime += input.equals("accounts") ? 0 : random.nextInt(21);
            completeTime = barrier == 120 ? MAX_TIME : completeTime + random.nextInt(23);

            List<OutputRow> expectedRows = new ArrayList<>();
            for (InputRow row : List.copyOf(pendingRows)) {
                if (row.time() <= completeTime) {
                    pendingRows.remove(row);
                    if (row.weight() > 0) {
                        var version = versions.getOrDefault(row.key(), new TreeMap<>())
                                .floorEntry(row.time());
                        matchByOffset.put(row.offset(), version == null ? null : version.getValue());
                    }
                    expectedRows.add(new OutputRow(row.weight(), row.value(), matchByOffset.get(row.offset())));
                }
            }
            assertThat(groupByValue(driver.advance(finalTime, completeTime)))
                    .as("barrier %d", barrier)
                    .isEqualTo(groupByValue(expectedRows));
            long barrierFinalTime = finalTime;
            retractableRows.removeIf(row -> row.time() <= barrierFinalTime);
            if (random.nextInt(8) == 0) {
                driver.restore(1 + random.nextInt(3));
            }
        }
    }

    @Test
    void holdsSnapshotRowUntilTableHasWatermark() {
        LookupTestDriver driver = new LookupTestDriver("accounts", LARGE_BUFFER_BYTES);
        driver.sendRow("EUR", 1, MIN_TIME, 0, "account");
        assertThat(driver.advance(MIN_TIME, MIN_TIME)).isEmpty();

        driver.sendVersion("EUR", MIN_TIME, "first");
        driver.sendVersion("EUR", MIN_TIME, "second");
        assertThat(driver.advance(MIN_TIME, 0)).containsExactly(new OutputRow(1, "account", "second"));
    }

    @Test
    void retractsConsistentlyWhenCorrectedRowArrivesFirst() {
        LookupTestDriver driver = new LookupTestDriver("sequenced", LARGE_BUFFER_BYTES);
        driver.sendVersion("EUR", 1, "original");
        driver.sendRow("EUR", 1, 10, 0, "old");
        driver.advance(0, 20);

        driver.sendVersion("EUR", 5, "late");
        driver.sendRow("EUR", 1, 10, 0, "new");
        driver.sendRow("EUR", -1, 10, 0, "old");
        driver.sendRow("EUR", -1, 10, 0, "new");

        assertThat(driver.advance(0, 20))
                .containsExactly(
                        new OutputRow(1, "new", "original"),
                        new OutputRow(-1, "old", "original"),
                        new OutputRow(-1, "new", "original"));
    }

    @Test
    void dropsRetractionOfRowThatItNeverEmitted() {
        LookupTestDriver driver = new LookupTestDriver("sequenced", LARGE_BUFFER_BYTES);
        driver.sendRow("EUR", -1, 10, 0, "unknown");
        assertThat(driver.advance(0, 20)).isEmpty();
    }

    @Test
    void finalDeletionHidesLateVersionThatDoesNotFollowIt() {
        LookupTestDriver driver = new LookupTestDriver("events", LARGE_BUFFER_BYTES);
        driver.sendVersion("EUR", 10, null);
        driver.advance(20, 20);

        driver.sendVersion("EUR", 5, "late");
        driver.sendRow("EUR", 1, 30, 0, "row");

        assertThat(driver.advance(20, 30)).containsExactly(new OutputRow(1, "row", null));
    }

    @Test
    void keepsNoStateForDeletedKeysAndFinalRowsWithoutTimeField() {
        LookupTestDriver driver = new LookupTestDriver("sequenced", LARGE_BUFFER_BYTES, false);
        long initialEntryCount = driver.content().countEntries();
        for (int time = 0; time < 5000; time++) {
            driver.sendVersion("key" + time % 1000, time, time < 4000 ? "version" : null);
            driver.sendRow("key" + time % 1000, 1, time, time, "row");
        }
        assertThat(driver.advance(0, 5000)).hasSize(5000);
        driver.restore(2);

        driver.advance(5000, 5000);

        assertThat(driver.content().countEntries()).isEqualTo(initialEntryCount);
    }

    @Test
    void transfersOnlyWhatChangedForKeyWithMillionVersions() {
        LookupTestDriver driver = new LookupTestDriver("events", LARGE_BUFFER_BYTES);
        for (int index = 0; index < 1_000_000; index++) {
            driver.sendVersion("EUR", 2L * index, "rate" + index);
        }
        driver.advance(0, 2_000_000);
        driver.restore(1);
        long initialBytes = driver.content().transferredBytes();

        driver.sendVersion("EUR", 500_001, "late");
        driver.sendVersion("EUR", 2_000_001, "newest");
        driver.sendRow("EUR", 1, 500_001, 0, "a");
        driver.sendRow("EUR", 1, 1_400_001, 1, "b");

        assertThat(driver.advance(1000, 2_000_001))
                .containsExactly(new OutputRow(1, "a", "late"), new OutputRow(1, "b", "rate700000"));
        assertThat(initialBytes).isGreaterThan(15_000_000);
        assertThat(driver.content().transferredBytes() - initialBytes).isLessThan(200_000);
    }

    /** Only the order of a row and its retraction is specified. */
    private static Map<String, List<OutputRow>> groupByValue(List<OutputRow> rows) {
        Map<String, List<OutputRow>> groups = new TreeMap<>();
        rows.forEach(row ->
                groups.computeIfAbsent(row.value(), value -> new ArrayList<>()).add(row));
        return groups;
    }
}
