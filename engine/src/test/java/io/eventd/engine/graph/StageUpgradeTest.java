package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.SemanticFingerprint;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.formats.InputFormats;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The effect of each kind of pipeline change on the results. */
class StageUpgradeTest {
    private static final Instant NOW = Instant.EPOCH;
    private static final String COUNT = "m: {window: {size: 10s}, values: {n: count(*)}}";
    private static final String SUM = "m: {window: {size: 10s}, values: {n: sum(v)}}";
    private static final String TOTAL = "t: {by: [k], values: {n: count(*)}}";

    private StageTestHarness harness;

    @Test
    void addedMetricsCoverTheEarlierEvents() {
        startPipeline(COUNT);
        sendEvents(1, 12);
        checkpointAndUpgrade(
                false, COUNT, SUM.replace("m:", "a:"), TOTAL, "s: {window: {gap: 5s}, values: {n: count(*)}}");
        sendEvents(11, 15, 21);
        assertCounts("m 0=1, m 10=3, m 20=1, a 0=2, a 10=6, a 20=2, t total=5, s 1=1, s 11=3, s 21=1");
    }

    @Test
    void changedMetricRecomputesItsOpenWindows() {
        startPipeline(COUNT);
        sendEvents(1, 12);
        checkpointAndUpgrade(false, SUM);
        sendEvents(2, 15, 21, 22);
        assertCounts("m 0=4, m 10=4, m 20=4");
        assertThat(harness.output.results).allMatch(result -> result.generation() == 2);
    }

    @Test
    void upgradeBeforeFirstEventKeepsCutoverTimeOfFirstStart() {
        startPipeline(COUNT);
        Pipeline pipeline = StageTestHarness.parsePipeline("", COUNT);
        Map<String, Long> cutoverTimes = Map.of("in", 14_000L);
        harness.start(pipeline, UpgradePlanner.planFirstStart(pipeline, List.of(), cutoverTimes), null, 2);
        checkpointAndUpgrade(false, SUM, COUNT.replace("m:", "a:"), TOTAL);
        sendEvents(13, 15, 21);
        assertCounts("m 20=2, a 20=1, t total=3");
    }

    @Test
    void windowAddedToRunningTotalsKeepsCutoverTimeOfFirstStart() {
        startPipeline(TOTAL);
        Pipeline pipeline = StageTestHarness.parsePipeline("", TOTAL);
        Map<String, Long> cutoverTimes = Map.of("in", 14_000L);
        harness.start(pipeline, UpgradePlanner.planFirstStart(pipeline, List.of(), cutoverTimes), null, 2);
        checkpointAndUpgrade(false, COUNT, TOTAL);
        sendEvents(13, 15, 21);
        assertCounts("m 20=1, t total=3");
    }

    @Test
    void addedMetricsCoverAnOutlierThatHasBeenRead() {
        startPipeline(TOTAL);
        sendEvents(1, 5000, 12);
        checkpointAndUpgrade(false, COUNT, TOTAL);
        sendEvents(21, 4999, 5001);

        assertCounts("m 0=1, m 10=1, m 20=1, m 4990=1, m 5000=2, t total=6");
    }

    @Test
    void retractsRemovedMetricIncludingUncommittedResults() {
        startPipeline(COUNT, TOTAL);
        sendEvents(1);
        harness.completeCheckpoint(false, subtask -> false);
        assertThatThrownBy(() -> resumeFromLastSnapshot(false, COUNT)).hasMessageContainingAll("t: removed", "--reset");
        resumeFromLastSnapshot(true, COUNT);
        assertCounts("m 0=1");
        assertThat(harness.countTables()).isEqualTo(1);
    }

    @Test
    void decimalSeparatorChangesSourceFingerprint() {
        String csv = ", format: csv, columns: [t, v]";
        assertThat(computeSourceFingerprint(csv + ", decimal: comma")).isNotEqualTo(computeSourceFingerprint(csv));
    }

    @Test
    void changedRunningTotalCoversAllInput() {
        startPipeline(TOTAL);
        sendEvents(1, 2);
        checkpointAndUpgrade(false, TOTAL.replace("count(*)", "sum(v)"));
        sendEvents(3, 4, 5);

        assertCounts("t total=10");
    }

    @Test
    void longerLatenessDoesNotReopenExpiredWindows() {
        startPipeline(COUNT);
        sendEvents(1, 2, 40);
        harness.sendEvent(1, "{\"t\":40}");
        checkpointAndUpgrade(false, COUNT.replace("values", "lateness: 1h, values"));
        sendEvents(3, 11, 100, 12);
        assertCounts("m 0=2, m 10=2, m 40=2, m 100=1");
        assertThat(harness.output.deadLetters).extracting(DeadLetter::offset).containsExactly(3L);
    }

    @Test
    void reprocessingAppliesCorrectedFilter() {
        startPipeline(COUNT, TOTAL);
        sendEvents(1, 12, 13);
        assertCounts("m 0=1, m 10=2, t total=3");
        Pipeline repaired = StageTestHarness.parsePipeline("", COUNT.replace("values", "where: t > 12, values"), TOTAL);
        harness.reprocessWithoutState(repaired, 3);
        assertCounts("m 10=1, t total=3");
    }

    @Test
    void rollbackRestoresResultsUnderHigherGeneration() {
        String[] originalMetrics = {
            COUNT,
            TOTAL,
            "s: {window: {gap: 5s}, emit: live, values: {n: count(*)}}",
            "r: {by: [k], top: {n: 1, by: n}, values: {n: count(*)}}"
        };
        startPipeline(originalMetrics);
        sendEvents(1, 12);
        StageTestHarness.Snapshot savepoint = harness.completeCheckpoint();
        resumeFromLastSnapshot(true, SUM, "x: {values: {n: count(*)}}");
        harness.sendEvent(0, "{\"t\":21,\"v\":5,\"k\":\"other\"}");
        StageTestHarness.Snapshot abandoned = harness.completeCheckpoint(true, subtask -> true);

        Pipeline pipeline = StageTestHarness.parsePipeline("", originalMetrics);
        harness.start(
                pipeline,
                UpgradePlanner.planRollback(
                                pipeline,
                                savepoint.state(),
                                harness.getCommittedDefinitions(),
                                PlanningContext.of(NOW, InputFormats::getFingerprint))
                        .approve(false),
                savepoint,
                1);
        harness.drainOutput();

        StageTestHarness reference = new StageTestHarness(pipeline, 1);
        for (String event : new String[] {createEvent(1), createEvent(12), "{\"t\":21,\"v\":5,\"k\":\"other\"}"}) {
            reference.sendEvent(0, event);
        }
        reference.completeCheckpoint(true, subtask -> true);
        assertThat(harness.readLatestPayloads())
                .isEqualTo(reference.readLatestPayloads())
                .hasSize(9);
        assertThatThrownBy(() -> UpgradePlanner.planRollback(
                        pipeline,
                        abandoned.state(),
                        harness.getCommittedDefinitions(),
                        PlanningContext.of(NOW, InputFormats::getFingerprint)))
                .hasMessageContaining("is not in this pipeline's history");
    }

    private static String computeSourceFingerprint(String sourceSettings) {
        PipelinePlan plan = PipelinePlan.of(StageTestHarness.parsePipeline(sourceSettings, SUM));
        return SemanticFingerprint.of(plan.sources().getFirst().config(), InputFormats::getFingerprint);
    }

    private void startPipeline(String... metrics) {
        harness = new StageTestHarness(StageTestHarness.parsePipeline("", metrics), 2);
    }

    private void checkpointAndUpgrade(boolean reset, String... metrics) {
        harness.completeCheckpoint();
        resumeFromLastSnapshot(reset, metrics);
    }

    private void resumeFromLastSnapshot(boolean reset, String... metrics) {
        Pipeline pipeline = StageTestHarness.parsePipeline("", metrics);
        harness.start(
                pipeline,
                UpgradePlanner.planResume(
                                pipeline,
                                harness.lastSnapshot.state(),
                                PlanningContext.of(NOW, InputFormats::getFingerprint))
                        .approve(reset),
                harness.lastSnapshot,
                3);
    }

    private void sendEvents(int... seconds) {
        for (int second : seconds) {
            harness.sendEvent(0, createEvent(second));
        }
    }

    private static String createEvent(int second) {
        return "{\"t\":" + second + ",\"v\":2,\"k\":\"global\"}";
    }

    /** Closes all windows, and compares the single value of each result. */
    private void assertCounts(String expected) {
        harness.drainOutput();
        Map<String, String> payloads = new TreeMap<>();
        for (String result : expected.split(", ", -1)) {
            String[] parts = result.split("=", -1);
            payloads.put(parts[0] + " global", "{\"n\":" + parts[1] + "}");
        }
        assertThat(harness.readLatestPayloads()).isEqualTo(payloads);
    }
}
