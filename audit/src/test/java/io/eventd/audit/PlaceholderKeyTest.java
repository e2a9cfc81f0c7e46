package io.eventd.audit;

import static io.eventd.engine.graph.StageTestHarness.PARTITION_COUNT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The table's key is {@code k}, and the database's primary key is {@code id}. Every deletion has 0 for {@code k}, which is
 * either the row's value or Debezium's placeholder. A record's Kafka timestamp in seconds equals its LSN.
 */
class PlaceholderKeyTest {
    private final TableLookupFixture table = new TableLookupFixture(false);

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void keepsRowWithAnotherPrimaryKey(int firstPartition) {
        addUpsert(1, 0, 10);
        addUpsert(2, 20, 11);
        addUpsert(3, 30, 12);
        addDeletion(2, 20);
        addDeletion(3, 21);
        table.expectLookup(0, 30, 1);
        table.expectRow(0, 1);
        table.expectRow(20, 2);
        table.expectRow(30, 3);

        table.readPartitions(firstPartition);

        table.assertResults();
        assertThat(table.getDeadLetters())
                .hasSize(2)
                .allSatisfy(deadLetter -> assertThat(deadLetter.detail()).contains("REPLICA IDENTITY FULL"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void deletesRowWithSamePrimaryKey(int firstPartition) {
        for (int id = 1; id <= 3; id++) {
            addUpsert(id, 0, 10 * id);
            addDeletion(id, 10 * id + 5);
            table.expectLookup(0, 10 * id + 4, id);
            table.expectLookup(0, 10 * id + 6, null);
        }

        table.readPartitions(firstPartition);

        table.assertResults();
        assertThat(table.getDeadLetters()).isEmpty();
    }

    /** The update has no {@code before}, so nothing reports that it has released the key 0. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void keepsRowThatHasTakenOverKey(int firstPartition) {
        addUpsert(1, 0, 10);
        addUpsert(1, 9, 11);
        addUpsert(2, 0, 15);
        addDeletion(1, 20);
        table.expectLookup(0, 30, 2);
        table.expectRow(0, 2);
        table.expectRow(9, 1);

        table.readPartitions(firstPartition);

        table.assertResults();
    }

    private void addUpsert(int id, int key, int lsn) {
        addRecord(id, lsn, "'op':'u','after':{'id':%d,'k':%d,'v':%d}".formatted(id, key, id));
    }

    /** The column {@code status} has its default, which Debezium also sends if PostgreSQL did not log the column. */
    private void addDeletion(int id, int lsn) {
        addRecord(id, lsn, "'op':'d','before':{'id':%d,'k':0,'status':'new'}".formatted(id));
    }

    private void addRecord(int id, int lsn, String fields) {
        String value = "{%s,'source':{'lsn':%d,'ts_ms':1}}".formatted(fields, lsn);
        table.addRecord(id % PARTITION_COUNT, lsn, "{'id':" + id + "}", value);
    }
}
