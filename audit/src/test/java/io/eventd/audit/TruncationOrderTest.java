package io.eventd.audit;

import static io.eventd.engine.graph.StageTestHarness.PARTITION_COUNT;

import io.eventd.core.event.TableChange;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lookup sees the rows that the database had at its time, in whichever order the table's partitions are read. */
class TruncationOrderTest {
    private static final int KEY_COUNT = 6;
    private static final int LAST_TICK = 30;

    private final Map<Integer, Integer> valueByKey = new HashMap<>();
    private TableLookupFixture table;
    private Random random;
    private int logOffset;

    /** Several changes share each Kafka timestamp, and some omit an unchanged value. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void lookupEqualsDatabase(long seed) {
        random = new Random(seed);
        table = new TableLookupFixture(false);
        for (int tick = 1; tick <= LAST_TICK; tick++) {
            for (int count = random.nextInt(6); count > 0; count--) {
                addRandomChange(tick);
            }
            addProbes(tick);
        }
        assertLookups();
    }

    /** The time of a row precedes the Kafka timestamp of a truncation in the same transaction. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void lookupSeesRowsThatAreLoadedAfterTruncation(long seed) {
        random = new Random(seed);
        table = new TableLookupFixture(true);
        for (int tick = 2; tick <= LAST_TICK; tick += 2) {
            truncateTable(tick);
            for (int key = 0; key < KEY_COUNT; key++) {
                if (random.nextInt(3) > 0) {
                    upsertRow(tick, key, tick - 1);
                }
            }
            addProbes(tick);
        }
        assertLookups();
    }

    private void addRandomChange(int tick) {
        int key = random.nextInt(KEY_COUNT);
        int operation = random.nextInt(10);
        if (operation == 0) {
            truncateTable(tick);
        } else if (operation == 1) {
            valueByKey.remove(key);
            addRecord(key % PARTITION_COUNT, tick, "'op':'d','before':{'k':" + key + "}");
        } else {
            upsertRow(tick, key, tick);
        }
    }

    private void truncateTable(int tick) {
        valueByKey.clear();
        addRecord(random.nextInt(PARTITION_COUNT), tick, "'op':'t'");
    }

    private void upsertRow(int tick, int key, int rowTick) {
        boolean omitsValue = valueByKey.containsKey(key) && random.nextInt(3) == 0;
        if (!omitsValue) {
            valueByKey.put(key, random.nextInt(3));
        }
        Object value = omitsValue ? "'" + TableChange.UNAVAILABLE_VALUE + "'" : valueByKey.get(key);
        addRecord(
                key % PARTITION_COUNT, tick, "'op':'u','after':{'k':%d,'v':%s,'t':%d}".formatted(key, value, rowTick));
    }

    private void addRecord(int partition, int tick, String fields) {
        String json = "{%s,'source':{'lsn':%d,'ts_ms':%d}}".formatted(fields, ++logOffset, tick * 1000);
        table.addRecord(partition, tick, null, json);
    }

    private void addProbes(int tick) {
        for (int key = 0; key < KEY_COUNT; key++) {
            table.expectLookup(key, tick, valueByKey.get(key));
        }
    }

    private void assertLookups() {
        valueByKey.forEach(table::expectRow);
        table.readInRandomOrder(random, 25, 3);
        table.assertResults();
    }
}
