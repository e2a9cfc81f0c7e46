package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.BackfillProgress;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.result.ResultHeaders;
import io.eventd.engine.stage.OutputLimits;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a backfill publishes, withdraws and reports. Times are in seconds. */
class BackfillTest {
    private static final String DEDUPE = ", dedupe: {fields: [k], within: 1m}";
    private static final String COUNT = "m: {by: [k], window: 10s, values: {n: count(*)}}";
    private static final String TOTAL = "t: {by: [k], values: {n: count(*)}}";

    private StageTestHarness harness;

    @Test
    void recoversLateEventWithoutCountingItAgain() {
        startPipeline("", COUNT, TOTAL);
        sendEvents("a", 1, 100, 2);
        harness.drainOutput();
        EventCounters counters = harness.output.findLastProgress().counters();

        harness.startBackfill(3, "m");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).containsEntry("m 0 a", "{\"n\":2}");
        assertThat(harness.output.findLastProgress().counters()).isEqualTo(counters);
        assertThat(harness.output.deadLetters).map(DeadLetter::reason).containsExactly(RejectionReason.LATE);
        assertThat(harness.output.results)
                .filteredOn(result -> result.metric().equals("t"))
                .hasSize(1);
    }

    @Test
    void withdrawsLeftoversAsCorrectionsOnlyAfterAllResultsAreCommitted() {
        startPipeline("", COUNT);
        sendEvents("a", 1);
        sendEvents("b", 1);
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline("", COUNT.replace("values", "where: k = 'a', values")), 2);
        assertThat(completeCheckpointAndGetBackfill().unreadRanges()).containsExactly(new OffsetRange("in", 0, 0, 2));

        harness.readBackfills(2);
        for (int count = 0; count < 3; count++) {
            harness.completeCheckpoint(true, subtask -> subtask == 0);
        }
        assertThat(harness.output.results).noneMatch(result -> result.payload() == null);
        harness.drainOutput();

        assertThat(harness.output.results.getLast())
                .isEqualTo(new MetricRecord("m", "k", "b", 0L, 10_000L, true, 2, 0, null));
        assertThat(harness.output.resultHeaders.getLast()).containsKey(ResultHeaders.CORRECTION);
        assertThat(harness.readLatestPayloads()).containsOnlyKeys("m 0 a");
    }

    @Test
    void keepsResultThatAppearsAfterTheScan() {
        startPipeline("", TOTAL);
        sendEvents("a", 1);
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline("", TOTAL.replace("values", "where: t > 1, values")), 2);
        harness.readBackfills(1);
        assertThat(completeCheckpointAndGetBackfill().phase()).isEqualTo(BackfillProgress.Phase.WITHDRAWING);

        sendEvents("a", 2, 3);
        harness.drainOutput();

        assertThat(harness.output.results).map(MetricRecord::payload).containsExactly("{\"n\":1}", "{\"n\":2}");
    }

    @Test
    void keepsWindowsBeforeTtlAndReportsTheirLateEvents() {
        startPipeline("", COUNT);
        sendEvents("a", 1);
        advanceStreamTimeTo(500, 1000);

        harness.upgrade(StageTestHarness.parsePipeline("", COUNT.replace("count(*)", "max(t)")), 2);
        sendEvents("a", 2);
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of("m 0 a", "{\"n\":1}", "m 500 z", "{\"n\":2}", "m 1000 z", "{\"n\":1000}"));
        assertThat(harness.output.deadLetters).map(DeadLetter::reason).containsExactly(RejectionReason.LATE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", DEDUPE})
    void writesDeadLetterOnlyForEventThatNoEarlierDefinitionRejected(String sourceSettings) {
        String sum = "s: {values: {n: sum(v)}}";
        startPipeline(sourceSettings, sum);
        harness.sendEvent(0, "{\"t\":1,\"k\":1,\"v\":\"text\",\"w\":\"text\"}");
        harness.sendEvent(0, "{\"t\":1,\"k\":2,\"v\":1,\"w\":\"text\"}");
        harness.sendEvent(0, "malformed");
        harness.drainOutput();

        harness.upgrade(StageTestHarness.parsePipeline(sourceSettings, sum, "w: {values: {n: sum(w)}}"), 2);
        harness.drainOutput();
        harness.startBackfill(2);
        harness.drainOutput();

        assertThat(harness.output.deadLetters).map(DeadLetter::offset).containsExactlyInAnyOrder(0L, 1L, 2L);
        assertThat(harness.output.deadLetters.getLast().metrics()).containsExactly("w");
        assertThat(harness.output.deadLetters.getLast().backfillId()).isNotNull();
        assertThat(harness.output.findLastProgress().counters().countDeadLetters())
                .isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", DEDUPE})
    void writesDeadLettersThatReplacedBackfillsHadNotReached(String sourceSettings) {
        startPipeline(sourceSettings, TOTAL);
        for (int key = 0; key < 3; key++) {
            harness.sendEvent(0, "{\"t\":1,\"k\":%d,\"w\":\"text\"}".formatted(key));
        }
        harness.drainOutput();
        for (int recordCount = 0; recordCount < 3; recordCount++) {
            String sum = "w: {values: {n%d: sum(w)}}".formatted(recordCount);
            harness.upgrade(StageTestHarness.parsePipeline(sourceSettings, TOTAL, sum), 2);
            harness.readBackfills(recordCount);
            harness.completeCheckpoint();
        }
        harness.drainOutput();
        assertThat(harness.output.deadLetters).map(DeadLetter::offset).containsExactlyInAnyOrder(0L, 1L, 2L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "window: {gap: 5s},", "window: 1m, emit: live,"})
    void spreadsItsFirstOutputOverCheckpointsAndRestarts(String window) {
        startPipeline("", "other: {values: {n: count(*)}}");
        for (int group = 0; group < 1000; group++) {
            sendEvents("g" + group, 1);
        }
        harness.drainOutput();
        harness.outputLimits = new OutputLimits(50, Long.MAX_VALUE);
        harness.upgrade(StageTestHarness.parsePipeline("", "m: {by: [k], " + window + " values: {n: count(*)}}"), 1);
        harness.readBackfills(999);
        harness.completeCheckpoint();
        harness.readBackfills(1);

        for (int count = 0; count < 3; count++) {
            int previousResultCount = harness.output.results.size();
            assertThat(completeCheckpointAndGetBackfill().phase()).isEqualTo(BackfillProgress.Phase.PUBLISHING);
            assertThat(harness.output.results.size() - previousResultCount).isBetween(1, 130);
            harness.restartFromLastSnapshot(1);
        }
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).hasSize(1000);
    }

    @Test
    void deduplicatesWithItsOwnIdsAndThenDeletesThem() {
        startPipeline(DEDUPE, "t: {values: {n: count(*)}}");
        sendEvents("a", 1, 2);
        advanceStreamTimeTo(500);
        sendEvents("a", 3);
        harness.drainOutput();
        long tableCount = countDedupeTables();

        harness.startBackfill(3);
        harness.drainOutput();

        assertThat(harness.output.results.getLast().generation()).isEqualTo(2);
        assertThat(harness.readLatestPayloads()).isEqualTo(Map.of("t total global", "{\"n\":2}"));
        assertThat(countDedupeTables()).as("while live input accepts copies").isGreaterThan(tableCount);
        advanceStreamTimeTo(1000);
        assertThat(countDedupeTables()).isEqualTo(tableCount);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void countsCopyOfEventThatLiveInputRejectedOnce(boolean copyArrivesWhileReading) {
        String other = "other: {values: {n: sum(v)}}";
        startPipeline(DEDUPE, other, "m: {values: {n: sum(v)}}");
        harness.sendEvent(0, "{\"t\":1,\"k\":\"a\",\"v\":\"text\"}");
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline(DEDUPE, other, "m: {values: {n: count(*)}}"), 2);
        if (!copyArrivesWhileReading) {
            harness.drainOutput();
            harness.restartFromLastSnapshot(3);
        }

        harness.sendEvent(0, "{\"t\":1,\"k\":\"a\",\"v\":7}");
        harness.completeCheckpoint();
        harness.restartFromLastSnapshot(1);
        harness.sendEvent(1, "{\"t\":1,\"k\":\"a\",\"v\":7}");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of("m total global", "{\"n\":1}", "other total global", "{\"n\":7}"));
    }

    @Test
    void countsEventWhoseLiveCopyItsMetricsReject() {
        startPipeline(DEDUPE, "m: {values: {n: sum(w)}}");
        harness.sendEvent(0, "{\"t\":1,\"k\":\"a\",\"v\":7,\"w\":\"text\"}");
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline(DEDUPE, TOTAL), 2);
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline(DEDUPE, TOTAL, "m: {values: {n: sum(v)}}"), 2);

        harness.sendEvent(0, "{\"t\":1,\"k\":\"a\",\"v\":\"text\"}");
        harness.completeCheckpoint();
        harness.drainOutput();

        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of("m total global", "{\"n\":7}", "t total a", "{\"n\":1}"));
    }

    @Test
    void deletesIdsOfReplacedBackfill() {
        startPipeline(DEDUPE, TOTAL);
        sendEvents("a", 1);
        sendEvents("b", 2);
        harness.drainOutput();
        advanceStreamTimeTo(500);
        long tableCount = countDedupeTables();
        harness.startBackfill(1);
        harness.readBackfills(1);
        harness.completeCheckpoint();
        harness.upgrade(StageTestHarness.parsePipeline(DEDUPE, TOTAL.replace("n:", "renamed:")), 3);
        harness.drainOutput();
        advanceStreamTimeTo(1000);
        assertThat(harness.readLatestPayloads())
                .isEqualTo(Map.of(
                        "t total a",
                        "{\"renamed\":1}",
                        "t total b",
                        "{\"renamed\":1}",
                        "t total z",
                        "{\"renamed\":2}"));
        assertThat(countDedupeTables()).isEqualTo(tableCount);
    }

    private long countDedupeTables() {
        return harness.lastSnapshot.stores().get("dedupe/catalog").countEntries();
    }

    private void startPipeline(String sourceSettings, String... metrics) {
        harness = new StageTestHarness(StageTestHarness.parsePipeline(sourceSettings, metrics), 2);
    }

    private void sendEvents(String key, int... seconds) {
        for (int second : seconds) {
            harness.sendEvent(0, "{\"t\":%d,\"k\":\"%s\"}".formatted(second, key));
        }
    }

    /** Sends the group z to both partitions, and completes a checkpoint. */
    private void advanceStreamTimeTo(int... seconds) {
        for (int second : seconds) {
            sendEvents("z", second);
            harness.sendEvent(1, "{\"t\":%d,\"k\":\"z\"}".formatted(second));
        }
        harness.drainOutput();
    }

    private BackfillProgress completeCheckpointAndGetBackfill() {
        harness.completeCheckpoint();
        return harness.output.findLastProgress().backfills().getFirst();
    }
}
