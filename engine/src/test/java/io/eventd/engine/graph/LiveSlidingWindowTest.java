package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Of the open windows of a live sliding metric, only the oldest is published. */
class LiveSlidingWindowTest {
    private static final String COUNT = "m: {window: {size: 30s, slide: 10s}, emit: live, values: {n: count(*)}}";

    private StageTestHarness harness;

    @Test
    void publishesWindowWhenItBecomesOldestAndThenItsChanges() {
        startPipeline(COUNT);
        sendEventsAndCheckpoint(105, 115, 126);
        assertThat(readOpenResults()).isEqualTo(Map.of("m 100 global", "{\"n\":6}"));

        sendEventsAndCheckpoint(127);
        assertThat(readOpenResults()).isEqualTo(Map.of("m 100 global", "{\"n\":8}"));

        harness.restartFromLastSnapshot(3);
        sendEventsAndCheckpoint(136);
        assertThat(readOpenResults()).isEqualTo(Map.of("m 110 global", "{\"n\":8}"));
    }

    @Test
    void publishesLiveWindowWhileEmptyPartitionHoldsBackWatermark() {
        startPipeline(COUNT);
        for (int second : new int[] {106, 107, 116, 126}) {
            harness.sendEvent(0, "{\"t\":" + second + "}");
            harness.completeCheckpoint();
        }

        assertThat(readOpenResults())
                .isEqualTo(Map.of("m 80 global", "{\"n\":2}", "m 90 global", "{\"n\":3}", "m 100 global", "{\"n\":4}"));
    }

    @Test
    void publishesFewLiveWindowsOfBacklogBesideEmptyPartition() {
        startPipeline(COUNT);
        for (int second = 106; second < 5000; second += 10) {
            harness.sendEvent(0, "{\"t\":" + second + "}");
        }
        harness.completeCheckpoint();

        assertThat(readOpenResults()).hasSizeBetween(1, 8);
    }

    @Test
    void retractsNothingThatWasNotPublished() {
        startPipeline(COUNT.replace("emit", "having: n = 2, emit"));
        sendEventsAndCheckpoint(105, 126);
        sendEventsAndCheckpoint(136);

        assertThat(harness.output.results).extracting(MetricRecord::payload).doesNotContainNull();
        assertThat(readOpenResults()).isEmpty();
    }

    @Test
    void publishesRankingOfOldestOpenWindow() {
        startPipeline(COUNT.replace("emit", "by: [t], top: {n: 1, by: n}, emit"));
        sendEventsAndCheckpoint(105, 126);
        sendEventsAndCheckpoint(136, 136);

        assertThat(readOpenResults())
                .isEqualTo(Map.of("m 110 global", "{\"top\":[{\"dimensionValue\":\"136\",\"n\":4}]}"));
    }

    @Test
    void backfilledMetricsPublishTheirOldestOpenWindow() {
        startPipeline(COUNT);
        sendEventsAndCheckpoint(105);
        var pipeline =
                StageTestHarness.parsePipeline("", COUNT.replace("count(*)", "max(t)"), COUNT.replace("m:", "a:"));
        harness.upgrade(pipeline, 2);
        harness.readBackfills(1);
        sendEventsAndCheckpoint(116);

        assertThat(readOpenResults()).isEqualTo(Map.of("m 90 global", "{\"n\":116}", "a 90 global", "{\"n\":4}"));
    }

    private void startPipeline(String metric) {
        harness = new StageTestHarness(StageTestHarness.parsePipeline("", metric), 2);
    }

    /** Sends each event to both partitions. */
    private void sendEventsAndCheckpoint(int... seconds) {
        for (int second : seconds) {
            harness.sendEvent(0, "{\"t\":" + second + "}");
            harness.sendEvent(1, "{\"t\":" + second + "}");
        }
        harness.completeCheckpoint();
    }

    private Map<String, String> readOpenResults() {
        Map<String, String> payloads = harness.readLatestPayloads();
        harness.output.results.stream()
                .filter(MetricRecord::closed)
                .forEach(result -> payloads.remove(
                        result.metric() + " " + result.windowStart() / 1000 + " " + result.dimensionValue()));
        return payloads;
    }
}
