package io.eventd.audit;

import static io.eventd.engine.graph.StageTestHarness.PARTITION_COUNT;

import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The table's key is {@code k}, and the database's primary key is that and {@code id}. A row that gets another {@code id} is
 * deleted in one partition and inserted in the other. Unless a test sets it, {@code v} equals {@code id}.
 */
class PrimaryKeyUpdateTest {
    private static final int KEY_COUNT = 60;
    private static final int LAST_SECOND = 50;

    private TableLookupFixture table;
    private Random random;
    private int logOffset;

    /** The last records in a partition have Kafka timestamps up to {@code maxSkewSeconds} from that of the next insert. */
    @ParameterizedTest
    @CsvSource({"1, 0, false", "2, 0, true", "3, 2, false", "4, 2, true", "5, 2, false", "6, 2, true"})
    void keepsRowInAnyReadOrder(long seed, int maxSkewSeconds, boolean hasTimeField) {
        random = new Random(seed);
        table = new TableLookupFixture(hasTimeField);
        for (int key = 0; key < KEY_COUNT; key++) {
            addChangesOfKey("e" + key, maxSkewSeconds);
        }
        table.readInRandomOrder(random, 12, 20);
        table.assertResults();
    }

    /** Each digit of {@code readOrder} is the partition of the next record. */
    @ParameterizedTest
    @CsvSource({"1110", "1101", "1011", "0111"})
    void keepsRowWhenEachRecordFollowsRestore(String readOrder) {
        table = new TableLookupFixture(false);
        addEnvelope("e", 1, 10, "c", 1, 10);
        addDeletion("e", 1, 21, 2);
        addEnvelope("e", 2, 20, "c", 2, 20);
        expectRow("e", 2);
        for (int index = 0; index < readOrder.length(); index++) {
            table.readRecords(readOrder.charAt(index) - '0', 1);
            table.restartFromCheckpoint(1);
        }
        table.assertResults();
    }

    /** The connector sends the whole history again, and the redelivered deletion has the timestamp of the insert. */
    @ParameterizedTest
    @CsvSource({"0", "1"})
    void keepsRowAfterRedelivery(int firstPartition) {
        table = new TableLookupFixture(false);
        addRedeliveredHistory();
        expectRow("e", 2);
        table.readPartitions(firstPartition);
        table.assertResults();
    }

    @ParameterizedTest
    @CsvSource({"0, false", "1, false", "0, true", "1, true"})
    void lookupNeverSeesRedeliveredRow(int firstPartition, boolean hasTimeField) {
        table = new TableLookupFixture(hasTimeField);
        addRedeliveredHistory();
        table.expectLookup("e", 20, 1);
        table.expectLookup("e", 30, 2);
        table.expectLookup("e", 40, 2);
        expectRow("e", 2);
        table.readPartitions(firstPartition);
        table.assertResults();
    }

    /** The update has the time 15 and the Kafka timestamp 25, and the insert that follows it has 20 for both. */
    @ParameterizedTest
    @CsvSource({"0, false", "1, false", "0, true", "1, true"})
    void ordersUpdateBeforeInsertWithEarlierTimestamp(int firstPartition, boolean hasTimeField) {
        table = new TableLookupFixture(hasTimeField);
        addEnvelope("e", 1, 10, "c", 1, 10);
        addEnvelope("e", 1, 25, "u", 2, 15, 7);
        addDeletion("e", 1, 27, 3);
        addEnvelope("e", 2, 20, "c", 3, 20);
        table.expectLookup("e", 14, 1);
        table.expectLookup("e", 16, hasTimeField ? 7 : 1);
        table.expectLookup("e", 26, 2);
        expectRow("e", 2);
        table.readPartitions(firstPartition);
        table.assertResults();
    }

    /** Compaction has removed the deletion that has the log position. */
    @ParameterizedTest
    @CsvSource({"1", "2"})
    void appliesTombstoneWithoutDeletion(int tombstoneId) {
        table = new TableLookupFixture(false);
        addEnvelope("e", 1, 10, "c", 1, 10);
        addRecord("e", tombstoneId, 20, null);
        expectRow("e", null);
        table.readPartitions(0);
        table.assertResults();
    }

    private void addRedeliveredHistory() {
        for (int kafkaSecond : new int[] {20, 40}) {
            addEnvelope("e", 1, kafkaSecond, "c", 1, 10);
            addDeletion("e", 1, kafkaSecond + 1, 2);
            addEnvelope("e", 2, kafkaSecond + 1, "c", 2, 21);
        }
    }

    /** A change of {@code id} is an update with one log position, or a deletion and a later insert. */
    private void addChangesOfKey(String key, int maxSkewSeconds) {
        int id = random.nextInt(PARTITION_COUNT);
        int second = 10;
        addEnvelope(key, id, second, "c", ++logOffset, 1);
        for (int remainingCount = 1 + random.nextInt(3); remainingCount > 0; remainingCount--) {
            second += maxSkewSeconds == 0 ? 10 * random.nextInt(2) : 10;
            int deletionSecond = second + random.nextInt(-maxSkewSeconds, maxSkewSeconds + 1);
            if (maxSkewSeconds > 0 && random.nextBoolean()) {
                addEnvelope(key, id, deletionSecond - 1, "u", ++logOffset, second - 6, -id);
            }
            addDeletion(key, id++, deletionSecond, ++logOffset);
            logOffset += random.nextInt(2);
            addEnvelope(key, id, second, "c", logOffset, second - 1 - remainingCount);
            if (random.nextBoolean()) {
                addEnvelope(key, id, second, "u", ++logOffset, second - 1 - remainingCount);
            }
            table.addProbe(key, second + random.nextInt(-6, 4));
        }
        boolean isDeleted = random.nextInt(5) == 0;
        if (isDeleted) {
            addDeletion(key, id, second + 5, ++logOffset);
        }
        expectRow(key, isDeleted ? null : id);
    }

    private void addDeletion(String key, int id, int kafkaSecond, int lsn) {
        addEnvelope(key, id, kafkaSecond, "d", lsn, 0);
        addRecord(key, id, kafkaSecond, null);
    }

    private void addEnvelope(String key, int id, int kafkaSecond, String operation, int lsn, int rowSecond) {
        addEnvelope(key, id, kafkaSecond, operation, lsn, rowSecond, id);
    }

    private void addEnvelope(String key, int id, int kafkaSecond, String operation, int lsn, int rowSecond, int value) {
        String json = "{'op':'%s','%s':{'k':'%s','id':%d,'v':%d,'t':%d},'source':{'lsn':%d,'ts_ms':1}}"
                .formatted(operation, operation.equals("d") ? "before" : "after", key, id, value, rowSecond, lsn);
        addRecord(key, id, kafkaSecond, json);
    }

    private void addRecord(String key, int id, int kafkaSecond, String json) {
        table.addRecord(id % PARTITION_COUNT, kafkaSecond, "{'k':'%s','id':%d}".formatted(key, id), json);
    }

    private void expectRow(String key, Integer value) {
        table.expectLookup(key, LAST_SECOND, value);
        if (value != null) {
            table.expectRow(key, value);
        }
    }
}
