package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three sources whose times drift apart. After every checkpoint, each metric must have published exactly the windows
 * that its own sources have closed. Times are in seconds.
 */
class SeveralSourcesModelTest {
    private static final int WINDOW = 10;
    private static final int LATENESS = 20;
    private static final long NO_TIME = -1_000_000;
    private static final List<String> TOPICS = List.of("a", "b", "c");
    private static final Map<String, Integer> OUT_OF_ORDER = Map.of("a", 2, "b", 25, "c", 7);
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: p
            sources:
              a: {topics: [a], time: {field: t, unit: s, out-of-order: 2s, lateness: 20s}}
              b: {topics: [b], time: {field: t, unit: s, out-of-order: 25s, lateness: 20s}, dedupe: {fields: [id], within: 30s}}
              c: {topics: [c], time: {field: t, unit: s, out-of-order: 7s, lateness: 20s}, dedupe: {fields: [id], within: 30s}}
            metrics:
              onlyA: {from: a, window: 10s, values: {n: count(*)}}
              onlyC: {from: c, window: 10s, values: {n: count(*)}}
              unionAb: {from: [a, b], window: 10s, values: {n: count(*)}}
              rankingBc: {from: [c, b], by: [k], window: 10s, values: {n: count(*)}, top: {n: 1, by: n}}
            """, "test.yaml", Map.of());

    private final List<ExpectedMetric> metrics = List.of(
            new ExpectedMetric("onlyA", "a"),
            new ExpectedMetric("onlyC", "c"),
            new ExpectedMetric("unionAb", "a", "b"),
            new ExpectedMetric("rankingBc", "b", "c"));
    private final Map<String, long[]> partitionTimes = new HashMap<>();
    private final Map<String, Integer> eventCounts = new HashMap<>();

    /** For each set of topics, the end of the last window that had events when all of them were idle. */
    private final Map<List<String>, Long> idleWindowEnds = new HashMap<>();

    private final class ExpectedMetric {
        final String name;
        final List<String> topics;
        final NavigableMap<Long, Long> countByWindowEnd = new TreeMap<>();

        ExpectedMetric(String name, String... topics) {
            this.name = name;
            this.topics = List.of(topics);
        }

        long computeWatermark() {
            long minWatermark = topics.stream()
                    .mapToLong(topic -> Math.max(
                            Arrays.stream(partitionTimes.get(topic)).min().orElseThrow() - OUT_OF_ORDER.get(topic),
                            idleWindowEnds.getOrDefault(List.of(topic), NO_TIME)))
                    .min()
                    .orElseThrow();
            return Math.max(minWatermark, idleWindowEnds.getOrDefault(topics, NO_TIME));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void eachMetricWaitsOnlyForItsSources(long seed) {
        Random random = new Random(seed);
        StageTestHarness harness = new StageTestHarness(PIPELINE, 1 + random.nextInt(3));
        Map<String, Integer> clocks = new HashMap<>();
        for (String topic : TOPICS) {
            partitionTimes.put(topic, new long[] {NO_TIME, NO_TIME});
            clocks.put(topic, 100);
        }
        for (int round = 0; round < 30; round++) {
            String activeTopic = TOPICS.get(random.nextInt(TOPICS.size()));
            for (int count = random.nextInt(20); count > 0; count--) {
                int clock = clocks.merge(activeTopic, random.nextInt(4), Integer::sum);
                sendEvent(
                        harness,
                        activeTopic,
                        random.nextInt(2),
                        clock - random.nextInt(random.nextInt(4) == 0 ? 80 : 5));
            }
            if (round > 0 && random.nextInt(4) == 0) {
                harness.restartFromLastSnapshot(new StageTestHarness.Parallelism(
                        1 + random.nextInt(3), 1 + random.nextInt(3), 1 + random.nextInt(3), 1 + random.nextInt(3)));
            }
            checkpointAndVerify(
                    harness,
                    TOPICS.stream().filter(topic -> random.nextInt(5) == 0).toList());
        }
        checkpointAndVerify(harness, TOPICS);
        assertThat(metrics)
                .allSatisfy(metric -> assertThat(metric.countByWindowEnd).hasSizeGreaterThan(3));
    }

    /** Each source numbers its ids from 1, and those with {@code dedupe} receive every event twice. */
    private void sendEvent(StageTestHarness harness, String topic, int partition, long time) {
        String event =
                "{\"t\":%d,\"k\":%d,\"id\":%d}".formatted(time, time % 3, eventCounts.merge(topic, 1, Integer::sum));
        harness.sendEvent(topic, partition, event);
        if (!topic.equals("a")) {
            harness.sendEvent(topic, partition, event);
        }
        long[] times = partitionTimes.get(topic);
        if (getWindowEnd(time) > times[partition] - OUT_OF_ORDER.get(topic) - LATENESS) {
            metrics.stream()
                    .filter(metric -> metric.topics.contains(topic))
                    .forEach(metric -> metric.countByWindowEnd.merge(getWindowEnd(time), 1L, Long::sum));
        }
        times[partition] = Math.max(times[partition], time);
    }

    private void checkpointAndVerify(StageTestHarness harness, List<String> idleTopics) {
        harness.completeCheckpoint(idleTopics::contains, subtask -> true);
        Stream.concat(TOPICS.stream().map(List::of), metrics.stream().map(metric -> metric.topics))
                .filter(idleTopics::containsAll)
                .forEach(topics -> idleWindowEnds.put(
                        topics,
                        getWindowEnd(topics.stream()
                                .flatMapToLong(topic -> Arrays.stream(partitionTimes.get(topic)))
                                .max()
                                .orElseThrow())));
        CheckpointProgress progress =
                harness.output.progressByCheckpoint.lastEntry().getValue();
        for (ExpectedMetric metric : metrics) {
            long watermark = metric.computeWatermark();
            Map<Long, Long> published = new TreeMap<>();
            harness.output.results.stream()
                    .filter(result -> result.metric().equals(metric.name))
                    .forEach(result -> published.put(result.windowEnd() / 1000, result.events()));
            assertThat(published).as(metric.name).isEqualTo(metric.countByWindowEnd.headMap(watermark, true));
            assertThat(progress.metricWatermarks().get(metric.name))
                    .as(metric.name)
                    .isEqualTo(watermark < NO_TIME / 2 ? null : watermark * 1000);
        }
    }

    private static long getWindowEnd(long time) {
        return (Math.floorDiv(time, WINDOW) + 1) * WINDOW;
    }
}
