package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.formats.InputFormats;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Output beyond the {@link OutputLimits} follows at later checkpoints, and none is lost or repeated. */
class OutputLagTest {
    private static final String HEAVY = "heavy: {by: [k], window: {size: 1m, slide: 1s}, values: {n: count(*)}}";
    private static final String LIGHT = "light: {window: {size: 10s}, values: {n: count(*)}}";
    private static final String RANKING =
            "top: {by: [k], window: {size: 1m, slide: 1s}, top: {n: 3, by: n}, values: {n: count(*)}}";
    private static final Pipeline PIPELINE = StageTestHarness.parsePipeline("", HEAVY, LIGHT, RANKING);
    private static final OutputLimits FEW_RESULTS = new OutputLimits(100, Long.MAX_VALUE);
    private static final int GROUP_COUNT = 50;

    @Test
    void heavyMetricLagsAndHoldsBackWatermarkWhileLightMetricIsPublished() {
        StageTestHarness harness = sendBacklog(FEW_RESULTS);
        harness.completeCheckpoint();

        CheckpointProgress progress =
                harness.output.progressByCheckpoint.lastEntry().getValue();
        assertThat(progress.laggingMetrics()).containsOnlyKeys("heavy", "top");
        assertThat(progress.watermark()).isBetween(100_000L, 110_000L);
        assertThat(harness.readLatestPayloads()).containsEntry("light 100 global", "{\"n\":50}");
        assertThat(harness.output.results).hasSizeLessThan(300);

        harness.drainOutput();
        assertThat(harness.readLatestPayloads()).isEqualTo(computeUnboundedPayloads());
    }

    @Test
    void correctionsLagAloneAndSurviveRestoreAndRollback() {
        Pipeline pipeline = StageTestHarness.parsePipeline(
                "", HEAVY.replace("values: {", "lateness: 1h, having: n < 2 or m < 25, values: {m: max(k), "), LIGHT);
        StageTestHarness reference = sendLateEvents(pipeline, StageTestHarness.DEFAULT_LIMITS);
        StageTestHarness harness = sendLateEvents(pipeline, FEW_RESULTS);

        assertThat(harness.output.progressByCheckpoint.lastEntry().getValue().laggingMetrics())
                .containsOnlyKeys("heavy");
        assertThat(harness.output.results.size()).isLessThan(reference.output.results.size() - 2500);
        assertThat(harness.readLatestPayloads()).containsEntry("light 300 global", "{\"n\":2}");

        harness.restartFromLastSnapshot(3);
        StageTestHarness.Snapshot savepoint = harness.completeCheckpoint();
        var plan = UpgradePlanner.planRollback(
                pipeline,
                savepoint.state(),
                harness.getCommittedDefinitions(),
                PlanningContext.of(Instant.EPOCH, InputFormats::getFingerprint));
        harness.start(pipeline, plan.approve(false), savepoint, 1);
        harness.drainOutput();
        reference.drainOutput();
        assertThat(harness.readLatestPayloads()).isEqualTo(reference.readLatestPayloads());
    }

    @Test
    void changedMetricPublishesWindowsThatLagged() {
        StageTestHarness harness = sendBacklog(FEW_RESULTS);
        harness.completeCheckpoint();
        Pipeline changed = StageTestHarness.parsePipeline("", HEAVY.replace("count(*)", "max(t)"), LIGHT, RANKING);
        harness.upgrade(changed, 2);
        harness.drainOutput();

        StageTestHarness reference = new StageTestHarness(changed, 1);
        sendEventsThenAdvanceTo(reference, 300);
        reference.drainOutput();
        assertThat(harness.readLatestPayloads()).isEqualTo(reference.readLatestPayloads());
    }

    @Test
    void replaysOutboxInBoundedTransactionsAcrossRestarts() {
        StageTestHarness harness = sendBacklog(StageTestHarness.DEFAULT_LIMITS);
        harness.completeCheckpoint(false, subtask -> false);

        harness.outputLimits = new OutputLimits(Long.MAX_VALUE, 20_000);
        for (int parallelism : new int[] {1, 3, 2}) {
            harness.restartFromLastSnapshot(parallelism);
            harness.completeCheckpoint();
            harness.completeCheckpoint(false, subtask -> subtask == 0);
            assertThat(harness.output.hasBacklog()).isTrue();
        }
        harness.restartFromLastSnapshot(1);
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).isEqualTo(computeUnboundedPayloads());
        // The batch that reaches the bound may exceed it.
        assertThat(harness.output.maxTransactionBytes).isLessThan(20_000 + (33 << 10));
    }

    @Test
    void rollsBackToSavepointAtWhichOutputLagged() {
        StageTestHarness harness = sendBacklog(new OutputLimits(100, 10_000));
        harness.completeCheckpoint();
        StageTestHarness.Snapshot savepoint = harness.completeCheckpoint();
        harness.completeCheckpoint();

        var plan = UpgradePlanner.planRollback(
                PIPELINE,
                savepoint.state(),
                harness.getCommittedDefinitions(),
                PlanningContext.of(Instant.EPOCH, InputFormats::getFingerprint));
        harness.start(PIPELINE, plan.approve(false), savepoint, 3);
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).isEqualTo(computeUnboundedPayloads());
    }

    /** The last events close all windows of the earlier ones, and take them past their lateness. */
    private static StageTestHarness sendBacklog(OutputLimits limits) {
        StageTestHarness harness = new StageTestHarness(PIPELINE, StageTestHarness.Parallelism.of(2), limits);
        sendEventsThenAdvanceTo(harness, 300);
        return harness;
    }

    /** Publishes a backlog, and then completes one checkpoint whose events correct all its sliding windows. */
    private static StageTestHarness sendLateEvents(Pipeline pipeline, OutputLimits limits) {
        StageTestHarness harness = new StageTestHarness(pipeline, 2);
        sendEventsThenAdvanceTo(harness, 300);
        harness.completeCheckpoint();
        harness.outputLimits = limits;
        harness.restartFromLastSnapshot(2);
        sendEventsThenAdvanceTo(harness, 315);
        harness.completeCheckpoint();
        return harness;
    }

    private static void sendEventsThenAdvanceTo(StageTestHarness harness, int second) {
        for (int key = 0; key < GROUP_COUNT; key++) {
            harness.sendEvent(key % 2, "{\"t\":" + (100 + key % 5) + ",\"k\":" + key + "}");
        }
        harness.sendEvent(0, "{\"t\":" + second + ",\"k\":0}");
        harness.sendEvent(1, "{\"t\":" + second + ",\"k\":0}");
    }

    private static Map<String, String> computeUnboundedPayloads() {
        StageTestHarness harness = sendBacklog(StageTestHarness.DEFAULT_LIMITS);
        harness.completeCheckpoint(true, subtask -> true);
        return harness.readLatestPayloads();
    }
}
