package io.eventd.engine.graph;

import static io.eventd.engine.graph.DebeziumRecords.formatEnvelope;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The state of what reads a table follows the table's current rows, and not its history. */
class TableRetentionTest {
    private static final long HOUR = 3_600_000;
    private static final long DAY = 24 * HOUR;
    private static final String LOOKUP = """
            name: p
            sources:
              orders: {topics: orders, key: id}
              rates: {topics: rates, key: id, changelog: debezium}
            streams:
              priced: {from: orders, lookup: {rate: {table: rates, key: currency}}}
            metrics:
              m: {from: priced, by: name, values: {v: sum(rate.v)}}
            """;

    private StageTestHarness harness = new StageTestHarness(PipelineFile.parse(LOOKUP, "p.yaml", Map.of()), 1);

    @Test
    void prunesVersionsThatTheRowsOfTableLookUp() {
        for (int version = 1; version <= 5000; version++) {
            sendRate(1, version);
        }
        sendOrder("old", 100);
        completeCheckpoint(HOUR);
        long initialBytes = countStoredBytes("streams-2");
        sendOrder("new", 8 * DAY);
        completeCheckpoint(9 * DAY);
        assertThat(countStoredBytes("streams-2")).isLessThan(initialBytes / 4);
        assertThat(harness.readLatestPayloads()).containsEntry("m total old", "{\"v\":200}");

        harness.restartFromLastSnapshot(2);
        harness.sendRecord("orders", 0, "old0", null, 9 * DAY);
        harness.sendRecord("orders", 1, "old1", null, 9 * DAY);
        sendOrder("outdated", 200);
        completeCheckpoint(10 * DAY);
        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of("m total new", "{\"v\":10000}", "m total outdated", "{\"v\":10000}"));
    }

    /** Pruning would change this result, because a row of a table is never late. */
    @Test
    void keepsVersionsThatRowsWithTimeFieldLookUp() {
        String yaml = LOOKUP.replace("orders, key: id", "orders, key: id, time: {field: t, unit: ms}");
        harness = new StageTestHarness(PipelineFile.parse(yaml, "p.yaml", Map.of()), 1);
        sendRate(1, 100);
        sendRate(1, 200);
        sendOrder("new", 30 * DAY);
        completeCheckpoint(31 * DAY);

        harness.sendRecord("orders", 0, null, "{\"id\":1,\"name\":\"old\",\"currency\":1,\"t\":150}", 31 * DAY);
        completeCheckpoint(32 * DAY);
        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of("m total new", "{\"v\":400}", "m total old", "{\"v\":100}"));
    }

    @Test
    void removesTruncatedKeysAnHourAfterTheirTruncation() {
        for (int id = 1; id <= 5000; id++) {
            sendRate(id, id);
        }
        harness.sendRecord("rates", 1, null, formatEnvelope("t", null, null, 6000, DAY), DAY);
        completeCheckpoint(DAY + HOUR / 2);
        long initialBytes = countStoredBytes("streams-1");
        completeCheckpoint(DAY + 2 * HOUR);
        assertThat(countStoredBytes("streams-1")).isLessThan(initialBytes / 2);
    }

    private void sendRate(int id, int value) {
        String after = "{'id':%d,'v':%d}".formatted(id, value);
        harness.sendRecord("rates", 0, null, formatEnvelope("u", null, after, value, value), value);
    }

    /** Sends enough records to each partition to advance its stream time. */
    private void sendOrder(String name, long timestamp) {
        for (int index = 0; index < 40; index++) {
            String json = "{\"id\":\"%s%d\",\"name\":\"%1$s\",\"currency\":1,\"t\":%3$d}"
                    .formatted(name, index % 2, timestamp);
            harness.sendRecord("orders", index % 2, null, json, timestamp);
        }
    }

    private void completeCheckpoint(long fullyReadTime) {
        harness.setFullyReadTime(fullyReadTime);
        harness.completeCheckpoint();
    }

    private long countStoredBytes(String stageUid) {
        return harness.lastSnapshot.stores().get(stageUid + "/contents").countValueBytes();
    }
}
