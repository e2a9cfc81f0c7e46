package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.stage.OutputLimits;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Metrics over a changing table must end with the results of the same metrics over an append-only copy of its rows. */
class RetractionModelTest {
    private static final String ADDITIVE_VALUES = """
            n: count(*), c: count(v), s: sum(v), a: avg(v), sd: stddev(v), any: bool_or(v > 900), all: bool_and(v > 9)""";

    private static final String COUNTED_VALUES = """
            n: count(*), u: count(distinct u), sv: sum(distinct v), lo: min(v), hi: max(u), f: first(u), l: last(v), \
            lb: "min_by(u, v)", hb: "max_by(v, u)", p: median(v), rare: "max(v) filter (where v < 50)\"""";

    private static final int ROUND_COUNT = 14;
    private static final int KEY_COUNT = 300;

    static List<String> listWindowSettings() {
        return List.of(
                "",
                "window: 20s,",
                "window: 20s, emit: live,",
                "window: {size: 30s, slide: 10s},",
                "window: {size: 30s, slide: 10s}, emit: live,",
                "window: {size: 2d, slide: 1d}, emit: live,");
    }

    @ParameterizedTest
    @MethodSource("listWindowSettings")
    @Tag("slow")
    void matchesAppendOnlyMetricsOfRemainingRows(String windowSettings) {
        assertMatchesAppendOnlyMetrics(formatMetrics(windowSettings), new Random(windowSettings.hashCode()), false);
    }

    @ParameterizedTest
    @MethodSource("listWindowSettings")
    void matchesAppendOnlyMetricsOfRemainingRowsWhenOutputLags(String windowSettings) {
        assertMatchesAppendOnlyMetrics(formatMetrics(windowSettings), new Random(windowSettings.hashCode() + 1), true);
    }

    private static List<String> formatMetrics(String windowSettings) {
        List<String> metrics = new ArrayList<>();
        for (String values : List.of(ADDITIVE_VALUES, COUNTED_VALUES)) {
            for (String grouping : List.of(
                    "by: []",
                    "by: [g]",
                    "by: [g], having: n > 1",
                    "by: [g], top: {n: 2, by: n}",
                    "by: [g, h], having: n > 1, top: {n: 2, by: n, per: [g]}")) {
                metrics.add("m%d: {%s where: live, %s, values: {%s}}"
                        .formatted(metrics.size(), windowSettings, grouping, values));
            }
        }
        return metrics;
    }

    private static void assertMatchesAppendOnlyMetrics(List<String> metrics, Random random, boolean outputLags) {
        StageTestHarness harness = new StageTestHarness(
                parsePipeline(true, metrics),
                StageTestHarness.Parallelism.of(1 + random.nextInt(3)),
                outputLags ? new OutputLimits(3, Long.MAX_VALUE) : StageTestHarness.DEFAULT_LIMITS);
        Map<Integer, String> rowsInLogOrder = new LinkedHashMap<>();
        for (int round = 0; round < ROUND_COUNT; round++) {
            boolean deletesAll = round == ROUND_COUNT / 2;
            int changeCount = deletesAll ? KEY_COUNT : random.nextInt(KEY_COUNT);
            for (int index = 0; index < changeCount; index++) {
                int id = deletesAll ? index : random.nextInt(KEY_COUNT);
                // Most rows are recent, and the others correct closed windows.
                int time = random.nextInt(4) > 0 ? round * 6 + random.nextInt(4) : random.nextInt(round * 6 + 1);
                String row = generateRow(id, time, !deletesAll && random.nextInt(5) > 0, random);
                rowsInLogOrder.remove(id);
                rowsInLogOrder.put(id, row);
                harness.sendEvent(id % 2, row);
            }
            if (round > 0 && random.nextInt(4) == 0) {
                harness.chooseHeapSize(random);
                harness.restartFromLastSnapshot(1 + random.nextInt(3));
            }
            harness.completeCheckpoint();
        }
        harness.drainOutput();

        StageTestHarness appendOnly = new StageTestHarness(parsePipeline(false, metrics), 1);
        rowsInLogOrder.forEach((id, row) -> appendOnly.sendEvent(id % 2, row));
        appendOnly.drainOutput();
        assertThat(harness.readLatestPayloads()).isNotEmpty().containsExactlyEntriesOf(appendOnly.readLatestPayloads());
        assertThat(harness.output.deadLetters).isEmpty();
    }

    private static String generateRow(int id, int time, boolean live, Random random) {
        String value = random.nextInt(8) == 0 ? "null" : random.nextInt(1000) + (random.nextBoolean() ? "" : ".25");
        return """
                {"id":%d,"t":%d,"live":%s,"g":%d,"h":%d,"v":%s,"u":"user-%040d"}""".formatted(
                id, time, live, random.nextInt(1 + random.nextInt(20)), random.nextInt(3), value, random.nextInt(200));
    }

    @Test
    void withdrawsEmptyGroupsAndRankingsOnlyIfPublished() {
        StageTestHarness harness = new StageTestHarness(
                parsePipeline(
                        true,
                        List.of(
                                "groups: {where: live, by: [g], values: {hi: max(v)}}",
                                "ranking: {where: live, by: [g], values: {s: sum(v)}, top: {n: 1, by: s}}")),
                2);
        for (List<String> changes : List.of(
                List.of("true,\"g\":\"unpublished\"", "false"),
                List.of("true,\"g\":\"a\""),
                List.of("false"),
                List.of("true,\"g\":\"a\""))) {
            changes.forEach(change -> harness.sendEvent(0, "{\"id\":1,\"t\":1,\"v\":7,\"live\":" + change + "}"));
            harness.completeCheckpoint();
        }

        assertThat(listVersions(harness, "groups")).containsExactly("a 1 {\"hi\":7}", "a 2 null", "a 3 {\"hi\":7}");
        assertThat(harness.output.results)
                .filteredOn(result -> result.metric().equals("ranking"))
                .extracting(result -> result.payload() != null)
                .containsExactly(true, false, true);
    }

    @Test
    void deletingTheMaximumTransfersFewPages() {
        int rowCount = 30_000;
        StageTestHarness harness = new StageTestHarness(
                parsePipeline(true, List.of("m: {where: live, values: {hi: max(id), n: count(distinct id)}}")), 1);
        IntStream.range(0, rowCount).forEach(id -> sendRow(harness, id, true));
        harness.completeCheckpoint();
        long tableCount = harness.countTables();

        for (int id = rowCount - 1; id >= rowCount - 10; id--) {
            long bytesBefore = harness.getWindowStateTransferredBytes();
            sendRow(harness, id, false);
            harness.completeCheckpoint();
            // A path of each tree, and the progress that each key group stores. The values take 400 KB.
            assertThat(harness.getWindowStateTransferredBytes() - bytesBefore).isLessThan(48 << 10);
            assertThat(harness.readLatestPayloads())
                    .containsEntry("m total global", "{\"hi\":%d,\"n\":%d}".formatted(id - 1, id));
        }

        IntStream.range(0, rowCount).forEach(id -> sendRow(harness, id, false));
        harness.completeCheckpoint();
        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(harness.countTables()).isLessThan(tableCount);
    }

    private static void sendRow(StageTestHarness harness, int id, boolean live) {
        harness.sendEvent(0, "{\"id\":%d,\"t\":1,\"live\":%s}".formatted(id, live));
    }

    private static List<String> listVersions(StageTestHarness harness, String metric) {
        return harness.output.results.stream()
                .filter(result -> result.metric().equals(metric))
                .map(result -> result.dimensionValue() + " " + result.events() + " " + result.payload())
                .toList();
    }

    /** A metric's {@code where} deletes the rows that are not live. No append-only event is late. */
    private static Pipeline parsePipeline(boolean isTable, List<String> metrics) {
        String yaml = "name: p\nsource: {topics: [in], %s time: {field: t, unit: s, out-of-order: %s}}\nmetrics:\n  %s"
                .formatted(isTable ? "key: [id]," : "", isTable ? "2s" : "5m", String.join("\n  ", metrics));
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }
}
