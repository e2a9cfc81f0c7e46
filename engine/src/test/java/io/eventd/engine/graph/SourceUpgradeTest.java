package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The effect on state and results of renaming, adding and removing sources. Times are in seconds. */
class SourceUpgradeTest {
    private static final String DEDUPE = ", dedupe: {fields: [id], within: 1m}";

    private StageTestHarness harness;

    @Test
    void renamedSourceKeepsItsStateBesideAnAddedOne() {
        harness = new StageTestHarness(
                StageTestHarness.parsePipeline(DEDUPE, "m: {window: 10s, values: {n: count(*)}}"), 2);
        sendEvents("in", 101, 112);
        sendEvents("new", 1, 101);

        upgrade(
                List.of(formatSource("added", "new", DEDUPE), formatSource("renamed", "in", DEDUPE)),
                formatMetric("m", "renamed"),
                formatMetric("n", "added"),
                formatMetric("u", "[added, renamed]"));
        sendEvents("in", 112, 113, 121);

        assertCounts("m 100=2, m 110=4, m 120=2, n 0=2, n 100=2, u 0=2, u 100=4, u 110=4, u 120=2");
        assertThat(harness.output.deadLetters).isEmpty();
    }

    @Test
    void changedInputAppliesToEarlierWindows() {
        List<String> sources = List.of(formatSource("a", "a", ""), formatSource("b", "b", ""));
        harness = new StageTestHarness(parsePipeline(sources, formatMetric("m", "a"), formatMetric("n", "b")), 2);
        sendEvents("a", 31);
        sendEvents("b", 1);

        upgrade(sources, formatMetric("m", "b"), formatMetric("n", "b"), formatMetric("o", "a"));
        sendEvents("a", 32, 41);
        sendEvents("b", 33, 42, 43);

        assertCounts("m 0=2, m 30=2, m 40=4, n 0=2, n 30=2, n 40=4, o 30=4, o 40=2");
    }

    @Test
    void removedSourceLeavesNoDedupeIds() {
        String kept = formatSource("a", "a", "");
        List<String> sources = List.of(kept, formatSource("b", "b", DEDUPE));
        harness = new StageTestHarness(parsePipeline(sources, formatMetric("m", "a"), formatMetric("n", "b")), 2);
        sendEvents("b", 1, 2);

        upgrade(List.of(kept), formatMetric("m", "a"));
        harness.completeCheckpoint();
        assertThat(harness.countTables()).isZero();

        upgrade(sources, formatMetric("m", "a"), formatMetric("n", "b"));
        assertCounts("n 0=4");
    }

    @Test
    void unionKeepsWindowStateUntilSlowestSourceHasPassedIt() {
        List<String> sources = List.of(formatSource("a", "a", ""), formatSource("b", "b", ""));
        harness = new StageTestHarness(parsePipeline(sources, formatMetric("u", "[a, b]")), 2);
        sendEvents("a", 1, 300);
        sendEvents("b", 16);
        harness.completeCheckpoint();

        upgrade(sources, formatMetric("u", "[a, b]"), formatMetric("n", "b"));
        harness.completeCheckpoint();
        sendEvents("b", 2, 21);

        assertCounts("u 0=4, u 10=2, u 20=2, u 300=2, n 0=2, n 10=2, n 20=2");
    }

    private static String formatSource(String name, String topic, String settings) {
        return "%s: {topics: [%s], time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}%s}"
                .formatted(name, topic, settings);
    }

    private static String formatMetric(String name, String from) {
        return "%s: {from: %s, window: 10s, values: {n: count(*)}}".formatted(name, from);
    }

    private static Pipeline parsePipeline(List<String> sources, String... metrics) {
        String yaml = "{name: p, sources: {%s}, metrics: {%s}}"
                .formatted(String.join(", ", sources), String.join(", ", metrics));
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }

    private void upgrade(List<String> sources, String... metrics) {
        harness.completeCheckpoint();
        harness.upgrade(parsePipeline(sources, metrics), 3);
    }

    /** Sends each event to both partitions. Its id depends on its time and partition, and not on the topic. */
    private void sendEvents(String topic, int... seconds) {
        for (int second : seconds) {
            for (int partition = 0; partition < StageTestHarness.PARTITION_COUNT; partition++) {
                harness.sendEvent(topic, partition, "{\"t\":%d,\"id\":\"%d/%d\"}".formatted(second, second, partition));
            }
        }
    }

    /** Closes all windows, and compares the count of each result. */
    private void assertCounts(String expected) {
        harness.drainOutput();
        assertThat(harness.readLatestPayloads().entrySet())
                .map(result -> result.getKey().replace(" global", "=")
                        + result.getValue().replaceAll("\\D", ""))
                .containsExactlyInAnyOrder(expected.split(", ", -1));
    }
}
