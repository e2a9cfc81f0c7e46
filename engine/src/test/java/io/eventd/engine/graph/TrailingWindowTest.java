package io.eventd.engine.graph;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.graph.StageTestHarness.Parallelism;
import io.eventd.engine.stage.OutputLimits;
import io.eventd.formats.InputFormats;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TrailingWindowTest {
    private static final String COUNT = "m: {by: [k], window: {last: 1m}, values: {n: count(*)}}";
    private static final String RANKING = "r: {by: [k], window: {last: 1m}, top: {n: 1, by: n}, values: {n: count(*)}}";
    private static final long DAY_SECONDS = 86_400;

    private StageTestHarness harness;

    @Test
    void followsLeastStreamTimeUntilInputIsRead() {
        start(COUNT, "w: {window: 10s, values: {n: count(*)}}");
        sendEvent(0, 100, "a");
        sendEvent(0, 200, "a");
        harness.completeCheckpoint();
        assertThat(getProgress().metricWatermarks()).isEmpty();
        assertThat(harness.output.results).isEmpty();

        sendEvent(1, 150, "b");
        harness.completeCheckpoint();
        assertThat(harness.readLatestPayloads()).containsEntry("m current a", "{\"n\":2}");
        assertThat(getProgress().metricWatermarks()).containsEntry("m", 150_000L);

        checkpointAt(211);
        assertThat(harness.readLatestPayloads())
                .containsEntry("m current a", "{\"n\":1}")
                .doesNotContainKey("m current b");

        harness.restartFromLastSnapshot(3);
        checkpointAt(0);
        assertThat(getProgress().metricWatermarks()).containsEntry("m", 211_000L);
    }

    @Test
    void doesNotHoldBackWatermarkOfOtherMetrics() {
        Pipeline pipeline = parseSources("""
                  m: {from: b, window: {last: 1m}, values: {n: count(*)}}
                  w: {from: a, window: 10s, values: {n: count(*)}}
                """);
        harness = new StageTestHarness(pipeline, 1);
        for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
            harness.sendEvent("a", partition, "{\"t\":500}");
            harness.sendEvent("b", partition, "{\"t\":100}");
        }
        harness.completeCheckpoint();
        assertThat(getProgress().watermark()).isEqualTo(490_000);
    }

    @Test
    void usesGreatestEventTimeOfUnionAtEndOfBoundedInput() {
        harness =
                new StageTestHarness(parseSources("  m: {from: [a, b], window: {last: 1m}, values: {n: count(*)}}"), 2);
        harness.sendEvent("a", 0, "{\"t\":39}");
        harness.sendEvent("a", 1, "{\"t\":40}");
        harness.sendEvent("b", 0, "{\"t\":100}");
        harness.setWallClockTime(MAX_TIME);
        harness.completeCheckpoint();
        assertThat(harness.readLatestPayloads()).containsExactly(entry("m current global", "{\"n\":2}"));
        assertThat(harness.output.results.getFirst().windowEnd()).isEqualTo(100_000);
    }

    @Test
    void publishesNothingUntilHorizonStartsAfterCutoverTime() {
        Pipeline pipeline = StageTestHarness.parsePipeline("", COUNT);
        harness = new StageTestHarness(pipeline, 1);
        Metric metric = pipeline.metrics().getFirst();
        MetricVersion version = MetricVersion.startingAfter(100_000, metric, pipeline.getInput(metric), 1);
        DefinitionEpoch epoch = DefinitionEpoch.createWithoutState(1, List.of(), pipeline, List.of(version), List.of());
        harness.start(pipeline, new DefinitionHistory(0, Map.of("m", 1), List.of(epoch), Map.of(), false), null, 2);
        sendEvent(0, 150, "a");
        checkpointAt(160);
        assertThat(harness.output.results).isEmpty();
        assertThat(getProgress().metricWatermarks()).isEmpty();

        harness.restartFromLastSnapshot(1);
        checkpointAt(161);
        assertThat(harness.readLatestPayloads()).containsExactly(entry("m current a", "{\"n\":1}"));
    }

    @Test
    void rollbackPublishesEveryGroupAgain() {
        start(COUNT, RANKING);
        sendEvent(0, 100, "a");
        StageTestHarness.Snapshot savepoint = checkpointAt(100);
        sendEvent(0, 101, "b");
        checkpointAt(110);
        Map<String, String> expected = harness.readLatestPayloads();

        rollBackTo(savepoint);
        int oldRecordCount = harness.output.results.size();
        checkpointAt(105);
        assertThat(harness.readLatestPayloads()).isEqualTo(expected).hasSize(3);
        assertThat(harness.output.results.stream().skip(oldRecordCount).filter(record -> record.payload() != null))
                .hasSize(3);
    }

    @Test
    void rollbackWithdrawsResultsThatHaveExpiredSinceSavepoint() {
        start(COUNT, RANKING);
        sendEvent(0, 100, "a");
        rollBackTo(checkpointAt(100));

        checkpointAt(500);

        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(harness.countTables()).isZero();
    }

    @Test
    void publishesChangeAfterUpgradeThatReordersValues() {
        start("m: {window: {last: 1m}, values: {max: max(t), last: last(k)}}");
        harness.sendEvent(0, "{\"t\":100,\"k\":101}");
        checkpointAt(100);
        upgrade("m: {window: {last: 1m}, values: {last: last(k), max: max(t)}}");

        harness.sendEvent(0, "{\"t\":101,\"k\":100}");
        checkpointAt(101);

        assertThat(harness.readLatestPayloads())
                .containsExactly(entry("m current global", "{\"last\":100,\"max\":101}"));
        assertThat(harness.output.results.getLast().generation()).isEqualTo(1);
    }

    @Test
    void removedMetricLeavesNoResultsAndNoState() {
        start(COUNT, RANKING);
        sendEvent(0, 100, "a");
        checkpointAt(100);

        upgrade("other: {where: k = 'b', values: {n: count(*)}}");
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(harness.countTables()).isZero();
    }

    @Test
    void backfillRecoversFromClockThatWasSetForward() {
        start(COUNT);
        sendEvent(0, 100, "a");
        checkpointAt(DAY_SECONDS);
        assertThat(harness.readLatestPayloads()).isEmpty();

        harness.startBackfill(2);
        checkpointAt(110);
        assertThat(getProgress().metricWatermarks()).containsEntry("m", DAY_SECONDS * 1000);
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).containsExactly(entry("m current a", "{\"n\":1}"));
        assertThat(getProgress().metricWatermarks()).containsEntry("m", 110_000L);
    }

    @Test
    void watermarkDoesNotCarryOverToOrFromTrailingWindow() {
        String tumbling = "m: {by: [k], window: 10s, values: {n: count(*)}}";
        start(tumbling);
        sendEvent(0, 100, "a");
        sendEvent(1, 100, "a");
        checkpointAt(100);

        for (String metric : List.of(COUNT, tumbling)) {
            assertThat(getProgress().metricWatermarks()).containsKey("m");
            upgrade(metric);
            checkpointAt(100);
            assertThat(getProgress().metricWatermarks()).isEmpty();
            harness.drainOutput();
        }
    }

    @Test
    void manyGroupsExpireWithinOutputBoundAndLeaveNoState() {
        int groupCount = 12_000;
        int maxResults = 2000;
        Pipeline pipeline = StageTestHarness.parsePipeline(
                "",
                "m: {by: [k], window: {last: 24h}, values: {a: count(*) over (last 10m),"
                        + " b: count(distinct t) over (last 1h), c: max(t)}}");
        harness = new StageTestHarness(pipeline, Parallelism.of(1), new OutputLimits(maxResults, 1L << 40));
        long emptyEntryCount = checkpointAt(1).stores().get("windows/contents").countEntries();
        for (int group = 0; group < groupCount; group++) {
            sendEvent(group % 2, 1, "g" + group);
        }
        int expectedRecordCount = 0;
        for (long second : new long[] {1, 700, 4000, DAY_SECONDS * 2}) {
            do {
                int oldRecordCount = harness.output.results.size();
                checkpointAt(second);
                assertThat(harness.output.results.size() - oldRecordCount).isLessThan(maxResults + groupCount / 60);
            } while (harness.output.hasPendingOutput());
            expectedRecordCount += groupCount;
            assertThat(harness.output.results).hasSize(expectedRecordCount);
            assertThat(getProgress().metricWatermarks()).containsEntry("m", second * 1000);
        }
        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(harness.countTables()).isZero();
        assertThat(harness.lastSnapshot.stores().get("windows/contents").countEntries())
                .isEqualTo(emptyEntryCount);
    }

    @Test
    void laggingMetricReportsTimeBeforeDeferredExpiry() {
        Pipeline pipeline = StageTestHarness.parsePipeline("", COUNT);
        harness = new StageTestHarness(pipeline, Parallelism.of(1), new OutputLimits(1, 1L << 40));
        sendEvent(0, 100, "a");
        checkpointAt(100);
        sendEvent(0, 100, "b");
        checkpointAt(100);
        checkpointAt(500);
        assertThat(harness.readLatestPayloads()).hasSize(1);
        assertThat(getProgress().metricWatermarks()).containsEntry("m", 160_999L);
    }

    @Test
    void updateOfLargeGroupTransfersLittleState() {
        start("m: {window: {last: 24h, step: 1s}, values: {n: count(distinct k), s: sum(t), l: last(k)}}");
        for (int index = 0; index < 30_000; index++) {
            sendEvent(0, index / 10, "value" + index);
        }
        long stateBytes =
                checkpointAt(DAY_SECONDS).stores().get("windows/contents").countValueBytes();
        long oldBytes = harness.getWindowStateTransferredBytes();
        sendEvent(0, DAY_SECONDS, "new");
        checkpointAt(DAY_SECONDS + 1);
        assertThat(harness.readLatestPayloads().get("m current global")).contains("\"n\":29991,", "\"l\":\"new\"");
        assertThat(harness.getWindowStateTransferredBytes() - oldBytes).isLessThan(stateBytes / 10);
    }

    @Test
    void stateOfStepDoesNotGrowWithCheckpoints() {
        start("m: {by: [k], window: {last: 24h}, values: {n: count(*), max: max(t), k: count(distinct k)}}");
        long emptyEntryCount = checkpointAt(1).stores().get("windows/contents").countEntries();
        for (int second = 1; second <= 64; second++) {
            sendEvent(0, second, "a");
            checkpointAt(second);
        }
        // The totals are a log with an entry for each checkpoint, until that is compacted.
        assertThat(harness.lastSnapshot.stores().get("windows/contents").countEntries())
                .isLessThan(emptyEntryCount + 64 + 16);
        assertThat(harness.readLatestPayloads()).containsEntry("m current a", "{\"n\":64,\"max\":64,\"k\":1}");
        checkpointAt(DAY_SECONDS * 2);
        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(harness.countTables()).isZero();
    }

    private void start(String... metrics) {
        harness = new StageTestHarness(StageTestHarness.parsePipeline("", metrics), 2);
    }

    private void upgrade(String... metrics) {
        harness.upgrade(StageTestHarness.parsePipeline("", metrics), 2);
    }

    private void rollBackTo(StageTestHarness.Snapshot savepoint) {
        Pipeline pipeline = harness.job().pipeline();
        harness.start(
                pipeline,
                UpgradePlanner.planRollback(
                                pipeline,
                                savepoint.state(),
                                harness.getCommittedDefinitions(),
                                PlanningContext.of(Instant.EPOCH, InputFormats::getFingerprint))
                        .approve(false),
                savepoint,
                1);
    }

    private static Pipeline parseSources(String metrics) {
        return PipelineFile.parse("""
                name: p
                sources:
                  a: {topics: [a], time: {field: t, unit: s}}
                  b: {topics: [b], time: {field: t, unit: s}}
                metrics:
                """ + metrics, "test.yaml", Map.of());
    }

    private void sendEvent(int partition, long second, String key) {
        harness.sendEvent(partition, "{\"t\":" + second + ",\"k\":\"" + key + "\"}");
    }

    private StageTestHarness.Snapshot checkpointAt(long second) {
        harness.setWallClockTime(second * 1000);
        return harness.completeCheckpoint();
    }

    private CheckpointProgress getProgress() {
        return harness.output.progressByCheckpoint.lastEntry().getValue();
    }
}
