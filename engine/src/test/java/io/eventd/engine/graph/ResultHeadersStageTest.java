package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.upgrade.PlanningContext;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.formats.InputFormats;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The {@code ttl}, {@code keep} and {@code correction} headers of the results that the stages emit. */
class ResultHeadersStageTest {
    private static final String WINDOWED = "m: {by: [k], window: 10s, ttl: 1h, values: {s: sum(v)}}";

    private StageTestHarness harness;
    private int listedResultCount;

    @Test
    void eachResultHasThePolicyOfItsMetric() {
        startPipeline(
                WINDOWED,
                "mm: {window: {gap: 1s}, ttl: 2h, keep: [latest], values: {n: count(*)}}",
                "t: {values: {n: count(*)}}");
        sendEvent(1, "a", 1);
        advanceStreamTimeTo(15);

        assertThat(getHeadersOf("m")).containsExactly(Map.of("checkpoint", "1", "ttl", "3600000", "keep", "windows"));
        assertThat(getHeadersOf("mm"))
                .containsExactly(Map.of("checkpoint", "1", "ttl", "7200000", "keep", "latest", "session", "true"));
        assertThat(getHeadersOf("t"))
                .singleElement()
                .satisfies(headers -> assertThat(headers).containsEntry("ttl", "never"));
    }

    @Test
    void lateUpdateNewGroupAndRetractionAreCorrections() {
        startPipeline("m: {by: [k], window: 10s, emit: live, having: s > 0, values: {s: sum(v)}}");
        sendEvent(1, "a", 1);
        assertThat(checkpointAndListNewResults()).containsExactly("0 a open");
        advanceStreamTimeTo(15);
        assertThat(checkpointAndListNewResults()).containsExactly("0 a closed");

        sendEvent(2, "a", 1);
        sendEvent(2, "b", 1);
        assertThat(checkpointAndListNewResults())
                .containsExactlyInAnyOrder("0 a closed correction", "0 b closed correction");
        sendEvent(3, "a", -5);
        assertThat(checkpointAndListNewResults()).containsExactly("0 a closed retraction correction");
    }

    @Test
    void lateChangeOfTopNIsCorrection() {
        startPipeline("m: {by: [k], window: 5s, where: v > 0, top: {n: 1, by: s}, values: {s: sum(v)}}");
        sendEvent(1, "a", 1);
        advanceStreamTimeTo(15);
        assertThat(checkpointAndListNewResults()).containsExactly("0 global closed");

        sendEvent(2, "b", 2);
        sendEvent(6, "b", 2);
        sendEvent(12, "b", 2);
        advanceStreamTimeTo(20);
        assertThat(checkpointAndListNewResults())
                .containsExactlyInAnyOrder(
                        "0 global closed correction", "5 global closed correction", "10 global closed");
    }

    @Test
    void lateChangeOfSessionIsCorrection() {
        startPipeline("m: {by: [k], window: {gap: 3s}, where: v > 0, emit: live, values: {s: sum(v)}}");
        sendEvent(2, "merged", 1);
        sendEvent(6, "reopened", 1);
        sendEvent(9, "timely", 1);
        advanceStreamTimeTo(15);
        assertThat(checkpointAndListNewResults())
                .containsExactlyInAnyOrder("2 merged closed", "6 reopened closed", "9 timely open");

        sendEvent(1, "merged", 1);
        sendEvent(1, "new", 1);
        sendEvent(8, "reopened", 1);
        assertThat(checkpointAndListNewResults())
                .containsExactlyInAnyOrder(
                        "2 merged closed retraction correction",
                        "1 merged closed correction",
                        "1 new closed correction",
                        "6 reopened open correction");
        advanceStreamTimeTo(20);
        assertThat(checkpointAndListNewResults()).containsExactlyInAnyOrder("6 reopened closed", "9 timely closed");
    }

    @Test
    void correctionSurvivesOutboxReplayAfterUpgrade() {
        startPipeline(WINDOWED);
        advanceStreamTimeTo(15);
        sendEvent(1, "a", 1);
        StageTestHarness.Snapshot snapshot = harness.completeCheckpoint(false, subtask -> false);
        assertThat(harness.output.results).isEmpty();

        Pipeline upgraded = StageTestHarness.parsePipeline("", WINDOWED.replace("1h", "2h"));
        harness.start(
                upgraded,
                UpgradePlanner.planResume(
                                upgraded,
                                snapshot.state(),
                                PlanningContext.of(Instant.EPOCH, InputFormats::getFingerprint))
                        .approve(false),
                snapshot,
                3);
        harness.completeCheckpoint();

        assertThat(getHeadersOf("m"))
                .containsExactly(Map.of("checkpoint", "2", "ttl", "7200000", "keep", "windows", "correction", "true"));
    }

    @Test
    void rollbackEmitsNoCorrectionsAndItsRetractionsHaveThePolicy() {
        startPipeline(WINDOWED);
        sendEvent(1, "a", 1);
        advanceStreamTimeTo(15);
        StageTestHarness.Snapshot savepoint = harness.lastSnapshot;
        sendEvent(2, "b", 1);
        checkpointAndListNewResults();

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

        // The late event is read again after the savepoint, so it is a correction again.
        assertThat(checkpointAndListNewResults())
                .containsExactlyInAnyOrder("0 b closed retraction", "0 a closed", "0 b closed correction");
        assertThat(getHeadersOf("m")).allSatisfy(headers -> assertThat(headers).containsEntry("ttl", "3600000"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            window: 1m, emit: live,    | 2 | -1
            window: {gap: 1s},         | 2 | -1
            where: k = 'a',            | 2 | 1
            where: k = 'a', window: 10s, |   |
            """)
    void changedWindowsOutrankEarlierResultsAndTheirWithdrawals(
            String settings, String resultHeader, String withdrawalHeader) {
        startPipeline("m: {by: [k], window: 10s, values: {n: count(*)}}");
        sendEvent(11, "a", 1);
        sendEvent(11, "b", 1);
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline("", "m: {by: [k], " + settings + " values: {n: count(*)}}"), 2);
        harness.drainOutput();
        harness.startBackfill(1);
        harness.drainOutput();

        assertThat(listWindowGenerations(result -> result.generation() > 1 && result.payload() != null))
                .containsOnly(resultHeader);
        assertThat(listWindowGenerations(result -> result.payload() == null)).containsOnly(withdrawalHeader);
    }

    /** The {@code latest} key of a running total has no expiry, so only its withdrawal can delete it. */
    @Test
    void withdrawalOfRunningTotalOutranksThatTotalButNoWindow() {
        startPipeline("m: {by: [k], keep: [latest], values: {n: count(*)}}");
        sendEvent(11, "a", 1);
        harness.drainOutput();
        harness.upgrade(
                StageTestHarness.parsePipeline(
                        "", "m: {by: [k], window: 1m, emit: live, keep: [latest], values: {n: count(*)}}"),
                2);
        harness.drainOutput();

        assertThat(listWindowGenerations(result -> result.windowStart() != null))
                .containsOnly("2");
        assertThat(listWindowGenerations(result -> result.payload() == null)).containsOnly("1");
    }

    @Test
    void retractionOfRemovedMetricKeepsItsWindowGenerationAcrossUpgrade() {
        String other = "other: {where: k = 'none', values: {n: count(*)}}";
        startPipeline(WINDOWED, other);
        sendEvent(1, "a", 1);
        harness.completeCheckpoint();
        harness.upgrade(StageTestHarness.parsePipeline("", "m: {keep: [latest], values: {n: count(*)}}", other), 2);
        harness.drainOutput();
        harness.upgrade(StageTestHarness.parsePipeline("", other), 2);
        harness.completeCheckpoint(false, subtask -> false);
        harness.upgrade(StageTestHarness.parsePipeline("", other.replace("none", "absent")), 2);
        harness.drainOutput();

        assertThat(listWindowGenerations(result -> result.payload() != null)).containsExactly("2");
        assertThat(listWindowGenerations(result -> result.payload() == null)).containsExactly("3");
    }

    private List<String> listWindowGenerations(Predicate<MetricRecord> filter) {
        return IntStream.range(0, harness.output.results.size())
                .filter(index -> filter.test(harness.output.results.get(index)))
                .mapToObj(index -> harness.output.resultHeaders.get(index).get("window-generation"))
                .toList();
    }

    private void startPipeline(String... metrics) {
        harness = new StageTestHarness(StageTestHarness.parsePipeline("", metrics), 2);
    }

    private void sendEvent(int second, String key, int value) {
        harness.sendEvent(0, "{\"t\":%d,\"k\":\"%s\",\"v\":%d}".formatted(second, key, value));
    }

    /** Sends an event without a value to each partition, and completes a checkpoint. The watermark is 5 s earlier. */
    private void advanceStreamTimeTo(int second) {
        for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
            harness.sendEvent(partition, "{\"t\":" + second + "}");
        }
        harness.completeCheckpoint();
    }

    /** Returns "startSecond group flags" for each result since the last call. */
    private List<String> checkpointAndListNewResults() {
        harness.completeCheckpoint();
        List<String> descriptions = new ArrayList<>();
        for (; listedResultCount < harness.output.results.size(); listedResultCount++) {
            MetricRecord result = harness.output.results.get(listedResultCount);
            descriptions.add(result.windowStart() / 1000 + " " + result.dimensionValue()
                    + (result.closed() ? " closed" : " open")
                    + (result.payload() == null ? " retraction" : "")
                    + (harness.output.resultHeaders.get(listedResultCount).containsKey("correction")
                            ? " correction"
                            : ""));
        }
        return descriptions;
    }

    private List<Map<String, String>> getHeadersOf(String metricName) {
        return IntStream.range(0, harness.output.results.size())
                .filter(index -> harness.output.results.get(index).metric().equals(metricName))
                .mapToObj(harness.output.resultHeaders::get)
                .toList();
    }
}
