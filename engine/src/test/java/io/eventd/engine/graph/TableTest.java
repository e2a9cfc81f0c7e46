package io.eventd.engine.graph;

import static io.eventd.core.event.TableChange.UNAVAILABLE_VALUE;
import static io.eventd.engine.graph.DebeziumRecords.formatEnvelope;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final long HOUR = 3_600_000;
    private static final String DEBEZIUM = ", changelog: debezium";
    private static final String SUM = "sum: {from: table, values: {v: sum(v)}}";
    private static final String LOOKUP = """
            seen: {from: matched, by: [t], values: {v: max(row.v)}}
            streams: {matched: {from: events, lookup: {row: {table: table, key: [id]}}}}""";

    private StageTestHarness harness;
    private long timestamp = 1000;

    @Test
    void emitsNothingForUpdateThatChangesNoFieldThatIsRead() {
        start("", SUM);
        sendValue("{'id':1,'v':5,'unread':1}");
        assertPayload("sum total global", "{'v':5}");

        sendValue("{'id':1,'v':5,'unread':2}");
        harness.completeCheckpoint();
        assertThat(harness.output.results).hasSize(1);

        sendValue("{'id':1,'v':6,'unread':2}");
        assertPayload("sum total global", "{'v':6}");
    }

    @Test
    void emitsEqualRowWhoseTimeIsRead() {
        start("", "last: {from: table, values: {v: last(v)}}");
        sendValue("{'id':1,'v':5}");
        sendValue("{'id':2,'v':6}");
        sendValue("{'id':1,'v':5}");
        assertPayload("last total global", "{'v':5}");

        start(", time: {field: t, unit: s}", "sum: {from: table, window: 10s, values: {v: sum(v)}}");
        timestamp = 100_000;
        sendValue("{'id':1,'v':5,'t':1}");
        sendValue("{'id':1,'v':5,'t':11}");
        harness.drainOutput();
        assertThat(harness.readLatestPayloads()).containsOnlyKeys("sum 10 global");
    }

    @Test
    void rejectedRecordRemovesItsRowAndCountsOnce() {
        start(", time: {field: t, unit: s}", SUM);
        sendValue("{'id':1,'v':5,'t':1}");
        sendValue("{'id':2,'v':7,'t':4000000000}");
        sendValue("{'id':1,'v':6,'t':'never'}");
        sendValue("{'id':null,'v':100,'t':1}");

        assertPayload("sum total global", "{'v':7}");
        assertThat(harness.output.deadLetters).hasSize(2);
        assertThat(getCounters().counted()).isEqualTo(2);
        assertThat(getCounters().recordsRead()).isEqualTo(4);
    }

    @Test
    void badValueRetractsPreviousRowAndNamesDecimalSetting() {
        start(DEBEZIUM, SUM);
        sendChange("c", "{'id':1,'v':5}", 1, 1);
        sendChange("c", "{'id':2,'v':7}", 2, 1);
        sendChange("u", "{'id':1,'v':'BNI='}", 3, 1);

        assertPayload("sum total global", "{'v':7}");
        assertThat(harness.output.deadLetters)
                .map(DeadLetter::detail)
                .singleElement()
                .asString()
                .contains("decimal.handling.mode");
    }

    @Test
    void updateThatChangesKeyDeletesPreviousKey() {
        start(DEBEZIUM, SUM);
        sendChange("c", "{'id':1,'v':5}", 1, 1);
        sendValue(formatEnvelope("u", "{'id':1,'v':5}", "{'id':2,'v':6}", 2, 1));

        assertPayload("sum total global", "{'v':6}");
        assertThat(getCounters().recordsRead()).isEqualTo(2);
    }

    @Test
    void unknownToastValueIsNullAndDeadLetter() {
        start(DEBEZIUM, "sum: {from: table, values: {n: count(*), v: count(v)}}");
        sendChange("u", "{'id':1,'v':'" + UNAVAILABLE_VALUE + "'}", 1, 1);

        assertPayload("sum total global", "{'n':1,'v':0}");
        assertThat(harness.output.deadLetters)
                .map(DeadLetter::detail)
                .singleElement()
                .asString()
                .contains("TOAST");
    }

    @Test
    void appliesLowerOffsetsOfRestoredDatabase() {
        start(DEBEZIUM, SUM);
        sendChange("c", "{'id':1,'v':1}", 900, 10);
        sendChange("t", null, 950, 11);
        sendChange("c", "{'id':1,'v':2}", 990, 12);
        sendChange("u", "{'id':1,'v':3}", 10, 20);
        assertPayload("sum total global", "{'v':3}");

        sendChange("t", null, 11, 21);
        sendChange("c", "{'id':2,'v':4}", 12, 22);
        assertPayload("sum total global", "{'v':4}");
    }

    @Test
    void appliesTransactionThatWasOpenDuringSnapshot() {
        start(DEBEZIUM, SUM);
        sendChange("r", "{'id':1,'v':1}", 100, 10);
        sendChange("u", "{'id':1,'v':2}", 90, 9);

        assertPayload("sum total global", "{'v':2}");
    }

    @Test
    void appliesInsertThatWasLoggedBeforeTheDeletionThatItWaitedFor() {
        start(DEBEZIUM, SUM);
        sendValue("{'before':{'id':1},'source':{'lsn':70,'sequence':'[\\'40\\',\\'70\\']','ts_ms':5},'op':'d'}");
        sendValue("{'after':{'id':1,'v':2},'source':{'lsn':60,'sequence':'[\\'80\\',\\'60\\']','ts_ms':5},'op':'c'}");

        assertPayload("sum total global", "{'v':2}");
    }

    @Test
    void removesDeletedKeysFromState() {
        start("", SUM);
        sendValue("{'id':'kept','v':1}");
        harness.completeCheckpoint();
        long initialBytes = countStoredBytes();
        for (int id = 0; id < 5000; id++) {
            sendValue("{'id':" + id + ",'v':1}");
            harness.sendRecord("in", 0, "" + id, null, timestamp);
        }
        harness.completeCheckpoint();
        assertThat(countStoredBytes()).isGreaterThan(initialBytes + 100_000);

        harness.restartFromLastSnapshot(3);
        harness.setFullyReadTime(2 * HOUR);

        assertPayload("sum total global", "{'v':1}");
        assertThat(countStoredBytes()).isLessThan(initialBytes + 1000);
    }

    @Test
    void sweepsLargeTableOverSeveralBarriers() {
        harness = new StageTestHarness(parsePipeline("", SUM), 1);
        for (int id = 0; id < 150_000; id++) {
            harness.sendRecord("in", 0, "" + id, null, timestamp);
        }
        harness.completeCheckpoint();
        long initialBytes = countStoredBytes();
        harness.setFullyReadTime(2 * HOUR);

        harness.completeCheckpoint();
        assertThat(countStoredBytes()).isBetween(initialBytes / 5, initialBytes / 2);

        harness.completeCheckpoint();
        assertThat(countStoredBytes()).isLessThan(initialBytes / 50);
    }

    @Test
    void retractsRestoredRowsFromTheirOwnTopics() {
        String pipeline = """
                name: p
                source: {topics: [in, in.old], key: [id]}
                metrics: {rows: {by: [_topic], values: {n: count(*)}}}
                """;
        harness = new StageTestHarness(PipelineFile.parse(pipeline, "test.yaml", Map.of()), 2);
        for (int id = 0; id < 1000; id++) {
            harness.sendRecord(id % 2 == 0 ? "in" : "in.old", 0, null, "{\"id\":" + id + "}", ++timestamp);
            if (id == 100) {
                harness.completeCheckpoint();
            }
        }
        harness.completeCheckpoint();
        harness.restartFromLastSnapshot(3);

        for (int id = 0; id < 600; id++) {
            harness.sendRecord("in", 1, "" + id, null, ++timestamp);
        }

        assertPayload("rows total in", "{'n':200}");
        assertPayload("rows total in.old", "{'n':200}");
    }

    @Test
    void ignoresRedeliveredInsertOfDeletedRowAfterLongOutage() {
        start(DEBEZIUM, SUM);
        sendChange("c", "{'id':2,'v':1}", 1, 1);
        sendChange("c", "{'id':1,'v':5}", 2, 1);
        sendValue(formatEnvelope("d", "{'id':1}", null, 3, 1));
        harness.setFullyReadTime(24 * HOUR);
        harness.completeCheckpoint();

        timestamp = 24 * HOUR;
        sendChange("c", "{'id':1,'v':5}", 2, 1);

        assertPayload("sum total global", "{'v':1}");
    }

    @Test
    void addedMetricGetsCurrentRows() {
        start("", SUM);
        sendValue("{'id':1,'v':5}");
        sendValue("{'id':2,'v':7}");
        sendValue("{'id':3,'v':9}");
        harness.sendRecord("in", 0, "3", null, timestamp);
        harness.completeCheckpoint();
        Pipeline pipeline = parsePipeline("", SUM + "\n  max: {from: table, values: {v: max(v)}}");
        harness.upgrade(pipeline, 3);
        harness.readBackfills(4);
        assertPayload("max total global", "{'v':7}");

        harness.sendRecord("in", 0, "2", null, timestamp);

        assertPayload("max total global", "{'v':5}");
        assertPayload("sum total global", "{'v':5}");
    }

    @Test
    void lookupSeesSnapshotFromTheBeginningAndLaterChangesFromTheirTimestamps() {
        start(DEBEZIUM, LOOKUP);
        harness.sendRecord("in", 1, null, formatEnvelope("c", null, "{'id':1,'v':1}", 1, 1), 20_000);
        harness.sendRecord("in", 0, null, formatEnvelope("u", null, "{'id':1,'v':2}", 2, 2), 30_000);
        harness.start(harness.job().pipeline(), harness.job().definitions(), null, 2);
        // The truncation is read before the change that precedes it.
        harness.sendRecord("in", 1, null, formatEnvelope("t", null, null, 4, 4), 50_000);
        harness.sendRecord("in", 0, null, formatEnvelope("u", null, "{'id':1,'v':3}", 3, 3), 40_000);
        harness.sendRecord("in", 0, null, formatEnvelope("c", null, "{'id':1,'v':4}", 5, 5), 60_000);
        for (int second : new int[] {1, 39, 40, 50, 60}) {
            harness.sendRecord("events", 0, null, "{\"id\":1,\"t\":" + second + "}", 100_000);
        }

        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of(
                        "seen total 1", "{\"v\":2}",
                        "seen total 39", "{\"v\":2}",
                        "seen total 40", "{\"v\":3}",
                        "seen total 50", "{\"v\":null}",
                        "seen total 60", "{\"v\":4}"));
    }

    private void start(String tableSettings, String metrics) {
        harness = new StageTestHarness(parsePipeline(tableSettings, metrics), 2);
    }

    private static Pipeline parsePipeline(String tableSettings, String metrics) {
        String events = metrics.contains("events") ? "\n  events: {topics: [events], time: {field: t, unit: s}}" : "";
        return PipelineFile.parse(
                "name: p\nsources:\n  table: {topics: [in], key: [id]" + tableSettings + "}" + events + "\nmetrics:\n  "
                        + metrics,
                "test.yaml",
                Map.of());
    }

    private void sendChange(String operation, String after, long lsn, long timeMillis) {
        sendValue(formatEnvelope(operation, null, after, lsn, timeMillis));
    }

    /** Single quotes stand for double quotes. */
    private void sendValue(String value) {
        harness.sendRecord("in", 0, null, value.replace('\'', '"'), ++timestamp);
    }

    private void assertPayload(String result, String expectedPayload) {
        harness.completeCheckpoint();
        assertThat(harness.readLatestPayloads()).containsEntry(result, expectedPayload.replace('\'', '"'));
    }

    private long countStoredBytes() {
        return harness.lastSnapshot.stores().get("streams-1/contents").countValueBytes();
    }

    private EventCounters getCounters() {
        return harness.output.progressByCheckpoint.lastEntry().getValue().counters();
    }
}
