package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.RejectionReason;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upgrades of pipelines that have tables, lookups, joins and sequences. */
class OperatorUpgradeTest {
    private static final String TIME = "time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}";
    private static final String JOIN = """
            name: p
            sources:
              orders: {topics: o, TIME}
              payments: {topics: p, TIME}
            streams:
              s: {from: orders, join: {pay: {from: payments, match: id = pay.id, within: 30s, before: 10s}}}
            metrics:
              m: {from: s, window: 10s, values: {n: count(pay.id)}}
            """.replace("TIME", TIME);
    private static final String SEQUENCE = """
            name: p
            source: {topics: o, TIME}
            streams:
              s: {sequence: {by: id}, fields: {index: row_number()}}
            metrics:
              m: {from: s, window: 10s, values: {n: max(index)}}
            """.replace("TIME", TIME);
    private static final String LOOKUP = """
            name: p
            sources:
              orders: {topics: o, TIME}
              products: {topics: t, key: id}
            streams:
              s: {from: orders, lookup: {product: {table: products, key: id}}}
            metrics:
              stock: {from: products, values: {n: sum(v)}}
              m: {from: s, window: 10s, values: {n: sum(product.v)}}
            """.replace("TIME", TIME);

    private StageTestHarness harness;

    @Test
    void addedMetricsGetFieldThatTheStoredRowsLack() {
        start(JOIN);
        send("o", 1, 1);
        send("p", 12, 2);
        upgrade(JOIN + "  a: {from: s, window: 10s, values: {n: sum(pay.v)}}\n  t: {from: s, values: {n: sum(pay.v)}}");
        send("p", 13, 1);
        send("o", 21, 2);
        send("o", 31, 3);
        send("p", 32, 3);

        assertResults("m 0=1, m 20=1, m 30=1, a 0=13, a 20=12, a 30=32, t total=57");
    }

    @Test
    void changedJoinAppliesToEarlierRows() {
        start(JOIN);
        send("o", 1, 1);
        send("p", 12, 2);
        upgrade(JOIN.replace("within: 30s", "within: 2s"));
        send("o", 21, 2);
        send("p", 25, 1);
        send("o", 31, 3);
        send("o", 31, 4);
        send("p", 33, 3);
        send("p", 34, 4);

        assertResults("m 0=0, m 20=1, m 30=1");
    }

    @Test
    void increasedLatenessDoesNotAdmitEventsWhoseMatchesAreGone() {
        start(JOIN);
        send("o", 1, 1);
        send("p", 2, 2);
        advanceAllPartitions(200, "o", "p");
        upgrade(JOIN.replace("lateness: 20s", "lateness: 1h"));
        send("o", 3, 2);

        assertResults("m 0=0, m 200=0");
        assertThat(harness.output.deadLetters).map(DeadLetter::reason).containsExactly(RejectionReason.LATE);
    }

    @Test
    void changedMetricSeesTheWholeSequence() {
        start(SEQUENCE);
        send("o", 1, 1);
        send("o", 12, 1);
        upgrade(SEQUENCE.replace("max(index)", "max(index + v)"));
        send("o", 15, 1);
        send("o", 21, 1);

        assertResults("m 0=2, m 10=18, m 20=25");
    }

    @Test
    void changedSequenceOrdersLiveRowsAmongEarlierOnes() {
        start(SEQUENCE);
        send("o", 1, 1);
        send("o", 12, 1);
        upgrade(SEQUENCE.replace("by: id", "by: id, expire: 1h"));
        send("o", 11, 1);
        send("o", 15, 1);
        send("o", 21, 1);

        assertResults("m 0=1, m 10=4, m 20=5");
    }

    @Test
    void addedAndChangedMetricsOfTableCountEachRowOnce() {
        start(LOOKUP);
        sendProduct(1, 1, 5);
        sendProduct(1, 2, 7);
        upgrade(LOOKUP.replace("sum(v)", "max(v)") + "  rows: {from: products, values: {n: count(*)}}");
        harness.restartFromLastSnapshot(1);
        assertResults("stock total=7, rows total=2");

        harness.restartFromLastSnapshot(2);
        sendProduct(1, 2, 3);
        assertResults("stock total=5, rows total=2");
    }

    @Test
    void addedLookupSeesEarlierVersions() {
        start(LOOKUP);
        sendProduct(1, 1, 5);
        sendProduct(15, 1, 7);
        send("o", 2, 1);
        upgrade(LOOKUP.replace("metrics:", "  other: {from: orders, lookup: {p: {table: products, key: id}}}\nmetrics:")
                + "  a: {from: other, window: 10s, values: {n: sum(p.v)}}");
        send("o", 12, 1);
        send("o", 21, 1);

        assertResults("stock total=7, m 0=5, m 10=5, m 20=7, a 0=5, a 10=5, a 20=7");
    }

    @Test
    void rowThatWaitsForItsTableSurvivesUpgrade() {
        start(LOOKUP);
        send("o", 2, 1);
        advanceAllPartitions(200, "o");
        upgrade(LOOKUP + "  a: {from: orders, window: 10s, values: {n: count(*)}}");
        harness.completeCheckpoint();
        sendProduct(1, 1, 5);

        assertResults("stock total=5, m 0=5, m 200=null, a 0=1, a 200=2");
    }

    /** The event at second 2 is late for {@code m} but not for {@code slow}, whichever lateness follows. */
    @ParameterizedTest
    @ValueSource(strings = {"20s", "1h"})
    void rowThatWaitsAcrossUpgradesStaysLate(String newLateness) {
        String pipeline = LOOKUP + "  slow: {from: s, window: 10s, lateness: 1h, values: {n: count(*)}}";
        start(pipeline);
        advanceAllPartitions(200, "o");
        send("o", 2, 1);
        upgrade(pipeline.replace("lateness: 20s", "lateness: " + newLateness));
        upgrade(pipeline.replace("lateness: 20s", "lateness: " + newLateness + ", idle: 7s"));
        assertResults("m 200=null, slow 0=1, slow 200=2");
        assertThat(harness.output.deadLetters).map(DeadLetter::metrics).containsExactly(List.of("m"));
    }

    @Test
    void rowThatWaitsAcrossUpgradeIgnoresShorterLateness() {
        String pipeline =
                LOOKUP.replace("metrics:", "  numbered: {from: s, sequence: {}, fields: {i: row_number()}}\nmetrics:")
                        + "  last: {from: numbered, values: {n: max(i)}}";
        start(pipeline);
        advanceAllPartitions(30, "o");
        send("o", 9, 1);
        advanceAllPartitions(200, "o");
        upgrade(pipeline.replace("lateness: 20s", "lateness: 1s"));
        assertResults("m 0=null, m 30=null, m 200=null, last total=5");
        assertThat(harness.output.deadLetters).isEmpty();
    }

    /** Without the stored layout, the remaining metric would read the first stored field as its own. */
    @Test
    void storedRowsKeepTheirLayoutWhenMetricIsRemoved() {
        String remaining = JOIN.replace("count(pay.id)", "sum(v)");
        start(remaining.replace("metrics:", "metrics:\n  ids: {from: s, window: 10s, values: {n: sum(id)}}"));
        send("o", 5, 1);
        upgrade(remaining);
        assertResults("m 0=5");
    }

    @Test
    void changedMetricReportsOnlyRowsThatHaveNoDeadLetter() {
        String pipeline = SEQUENCE.replace("max(index)", "sum(a + index)");
        start(pipeline);
        harness.sendEvent("o", 0, "{\"t\":1,\"a\":\"N/A\",\"b\":1}");
        harness.sendEvent("o", 0, "{\"t\":2,\"a\":1,\"b\":\"N/A\"}");
        harness.drainOutput();
        upgrade(pipeline.replace("a + index", "a + b + index"));
        harness.drainOutput();
        assertThat(harness.output.deadLetters).map(DeadLetter::offset).containsExactly(0L, 1L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void checkpointsCompleteWhileDeadLettersAreScanned(boolean restarts) {
        String pipeline = SEQUENCE.replace("max(index)", "sum(a + index)");
        start(pipeline);
        harness.sendEvent("o", 0, "{\"t\":1,\"a\":\"N/A\",\"b\":1}");
        harness.sendEvent("o", 0, "{\"t\":2,\"a\":1,\"b\":\"N/A\"}");
        harness.drainOutput();
        harness.deadLetterScanGate = new CompletableFuture<>();
        upgrade(pipeline.replace("a + index", "a + b + index"));
        harness.readBackfills(Integer.MAX_VALUE);
        assertBackfillStaysPending();

        if (restarts) {
            harness.restartFromLastSnapshot(3);
            assertBackfillStaysPending();
        }
        harness.deadLetterScanGate.complete(null);
        harness.drainOutput();
        harness.restartFromLastSnapshot(1);
        harness.drainOutput();
        assertThat(harness.output.deadLetters).map(DeadLetter::offset).containsExactly(0L, 1L);
        assertThat(harness.output.findLastProgress().backfills()).isEmpty();
    }

    private void assertBackfillStaysPending() {
        for (int count = 0; count < 10; count++) {
            harness.completeCheckpoint(true, subtask -> true);
        }
        assertThat(harness.output.deadLetters).hasSize(1);
        assertThat(harness.output.findLastProgress().backfills()).hasSize(1);
    }

    @Test
    void backfillReportsRowThatTheReplacedOperatorNeverEmitted() {
        start(SEQUENCE.replace("max(index)", "sum(a + index)"));
        harness.sendEvent("o", 0, "{\"t\":1,\"a\":\"N/A\"}");
        harness.completeCheckpoint();
        harness.startBackfill(1);
        harness.drainOutput();
        assertThat(harness.output.deadLetters).hasSize(1);
    }

    @Test
    void sequenceThatIsRemovedAndAddedAgainRecoversItsHistory() {
        start(SEQUENCE);
        send("o", 1, 1);
        assertResults("m 0=1");
        upgrade(SEQUENCE.substring(0, SEQUENCE.indexOf("streams:"))
                + "metrics: {c: {window: 10s, values: {n: count(*)}}}");
        upgrade(SEQUENCE);
        send("o", 11, 1);

        assertResults("m 0=1, m 10=2");
    }

    @Test
    void totalOverTableAndStreamRetractsRowsOfItsBackfill() {
        start(LOOKUP);
        sendProduct(1, 1, 5);
        send("o", 12, 1);
        upgrade(LOOKUP + "  both: {from: [orders, products], values: {n: sum(v)}}");
        sendProduct(20, 1, 5);
        harness.completeCheckpoint();
        sendProduct(21, 1, 7);

        assertResults("stock total=7, m 10=5, both total=19");
    }

    @Test
    void topicAddedToTableRequiresReprocessing() {
        start(LOOKUP);

        assertThatThrownBy(() -> upgrade(LOOKUP.replace("topics: t,", "topics: [t, u],")))
                .hasMessageContainingAll("topic u was added to the table sources.products", "--reprocess");
    }

    private void start(String yaml) {
        harness = new StageTestHarness(parse(yaml), 2);
    }

    private void upgrade(String yaml) {
        harness.completeCheckpoint();
        harness.upgrade(parse(yaml), 3);
    }

    /** The event's value {@code v} is its time. */
    private void send(String topic, int second, int id) {
        harness.sendEvent(topic, 0, "{\"t\":%1$d,\"v\":%1$d,\"id\":%2$d}".formatted(second, id));
    }

    private void sendProduct(int second, int id, int value) {
        harness.sendRecord("t", 0, null, "{\"id\":%d,\"v\":%d}".formatted(id, value), second * 1000L);
    }

    private void advanceAllPartitions(int second, String... topics) {
        for (String topic : topics) {
            for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
                harness.sendEvent(topic, partition, "{\"t\":" + second + "}");
            }
        }
    }

    /** Closes all windows, and compares the single value of each result. */
    private void assertResults(String expected) {
        harness.drainOutput();
        Map<String, String> payloads = new TreeMap<>();
        for (String result : expected.split(", ", -1)) {
            String[] parts = result.split("=", -1);
            payloads.put(parts[0] + " global", "{\"n\":" + parts[1] + "}");
        }
        assertThat(harness.readLatestPayloads()).isEqualTo(payloads);
    }

    private static Pipeline parse(String yaml) {
        return PipelineFile.parse(yaml, "p.yaml", Map.of());
    }
}
