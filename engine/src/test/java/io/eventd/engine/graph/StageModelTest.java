package io.eventd.engine.graph;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.Limits;
import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.outbox.InMemoryCommittedOutput;
import io.eventd.engine.stage.OutputLimits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The stages must emit the results of a reference model under random barriers, restarts, lost transactions and
 * rescaling, with a different parallelism for each stage.
 */
class StageModelTest {
    private static final String VALUES = "values: {s: sum(v), d: count(distinct u)}";
    private static final int LATE_AFTER_SECONDS = 25;

    private record Event(int partition, long offset, long t, int k, int u, int v, long streamTime) {}

    private record MetricSpec(int size, int slide, boolean having, boolean top, boolean ascending, boolean live) {
        static final int TOTAL = 0;
        static final int SESSION = -1;
        static final int GAP = 7;

        String toYaml(String name) {
            String window = size == SESSION ? "gap: " + GAP + "s" : "size: " + size + "s, slide: " + slide + "s";
            return name + ": {by: [k], " + VALUES + (size == TOTAL ? "" : ", window: {" + window + "}")
                    + (having ? ", having: s > 0" : "")
                    + (top ? ", top: {n: 2, by: s" + (ascending ? ", order: ascending}" : "}") : "")
                    + (live && size != TOTAL ? ", emit: live" : "") + "}";
        }
    }

    @Property(tries = 10, seed = "1", shrinking = ShrinkingMode.OFF)
    void resultsEqualReferenceModel(@ForAll long seed) {
        assertResultsEqualReferenceModel(new Random(seed), StageTestHarness.DEFAULT_LIMITS, false);
    }

    /** Each key group closes one window at a barrier, and a stalled partition makes many windows close at once. */
    @Property(tries = 10, seed = "2", shrinking = ShrinkingMode.OFF)
    void resultsEqualReferenceModelWhenOutputLags(@ForAll long seed) {
        Random random = new Random(seed);
        assertResultsEqualReferenceModel(random, new OutputLimits(1, random.nextBoolean() ? 3000 : 1 << 20), true);
    }

    @Property(tries = 25, seed = "1", shrinking = ShrinkingMode.OFF)
    @Tag("slow")
    void resultsEqualReferenceModelWithMoreSeeds(@ForAll long seed) {
        resultsEqualReferenceModel(seed);
    }

    @Property(tries = 25, seed = "2", shrinking = ShrinkingMode.OFF)
    @Tag("slow")
    void resultsEqualReferenceModelWhenOutputLagsWithMoreSeeds(@ForAll long seed) {
        resultsEqualReferenceModelWhenOutputLags(seed);
    }

    private static void assertResultsEqualReferenceModel(Random random, OutputLimits limits, boolean lagging) {
        List<MetricSpec> specs = new ArrayList<>();
        for (int size : new int[] {MetricSpec.TOTAL, MetricSpec.SESSION, 10, 30}) {
            int slide = size == 30 ? 4 + random.nextInt(35) : size;
            boolean top = size != MetricSpec.SESSION && random.nextBoolean();
            specs.add(
                    new MetricSpec(size, slide, random.nextBoolean(), top, random.nextBoolean(), random.nextBoolean()));
        }
        String[] metrics = specs.stream()
                .map(spec -> spec.toYaml("m" + specs.indexOf(spec)))
                .toArray(String[]::new);
        // Each event has its own id, so the dedupe stage drops none.
        String sourceSettings = random.nextBoolean() ? ", dedupe: {fields: [id], within: 1h}" : "";
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline(sourceSettings, metrics), chooseParallelism(random), limits);

        List<Event> events = runRandomWorkload(harness, random, lagging);
        harness.drainOutput();
        assertWindowsCloseOnceAndBeforeWatermark(harness.output);

        Map<String, String> expected = new TreeMap<>();
        Set<String> lateEvents = new HashSet<>();
        specs.forEach(spec -> computeExpectedResults("m" + specs.indexOf(spec), spec, events, expected, lateEvents));
        assertThat(harness.readLatestPayloads()).isEqualTo(expected);
        assertThat(harness.output.deadLetters.stream()
                        .flatMap(deadLetter -> deadLetter.metrics().stream()
                                .map(metric -> metric + " " + deadLetter.partition() + " " + deadLetter.offset())))
                .containsExactlyInAnyOrderElementsOf(lateEvents);
    }

    /** Once a journal entry's watermark covers a window, only corrections may follow. */
    private static void assertWindowsCloseOnceAndBeforeWatermark(InMemoryCommittedOutput output) {
        Set<List<Object>> closedResults = new HashSet<>();
        for (int index = 0; index < output.results.size(); index++) {
            MetricRecord result = output.results.get(index);
            Map<String, String> headers = output.resultHeaders.get(index);
            if (!result.closed() || result.payload() == null || headers.containsKey("correction")) {
                continue;
            }
            assertThat(closedResults.add(List.of(
                            result.metric(), result.windowStart(), result.windowEnd(), result.dimensionValue())))
                    .as("%s closes once", result)
                    .isTrue();
            var previous = output.progressByCheckpoint.lowerEntry(Long.parseLong(headers.get("checkpoint")));
            if (previous != null) {
                assertThat(result.windowEnd()).isGreaterThan(previous.getValue().watermark());
            }
        }
    }

    private static StageTestHarness.Parallelism chooseParallelism(Random random) {
        return new StageTestHarness.Parallelism(
                1 + random.nextInt(3), 1 + random.nextInt(3), 1 + random.nextInt(3), 1 + random.nextInt(3));
    }

    private static List<Event> runRandomWorkload(StageTestHarness harness, Random random, boolean lagging) {
        List<Event> events = new ArrayList<>();
        long[] streamTimes = {-1000, -1000};
        long[] offsets = {0, 0};
        // With many groups, a key group exceeds the capacity of the top-N buffer and needs several pages.
        boolean manyGroups = !lagging && random.nextInt(6) == 0;
        int eventCount = manyGroups ? 12_000 : 300;
        for (int index = 0; index < eventCount; index++) {
            int partition = lagging && index % 150 < 100 ? 0 : random.nextInt(StageTestHarness.PARTITION_COUNT);
            long t = 100 + index * 150L / eventCount - (random.nextInt(4) == 0 ? random.nextInt(70) : 0);
            int k = random.nextInt(manyGroups ? 2000 : 8);
            Event event = new Event(
                    partition,
                    offsets[partition]++,
                    t,
                    k,
                    random.nextInt(6),
                    random.nextInt(19) - 9,
                    streamTimes[partition]);
            events.add(event);
            streamTimes[partition] = Math.max(streamTimes[partition], t);
            harness.sendEvent(
                    partition,
                    "{\"t\":%d,\"k\":%d,\"u\":%d,\"v\":%d,\"id\":%d}".formatted(t, k, event.u(), event.v(), index));
            if (random.nextInt(eventCount / 20) == 0) {
                boolean crash = random.nextInt(3) == 0;
                harness.completeCheckpoint(random.nextInt(6) == 0, subtask -> !crash || random.nextBoolean());
                if (crash) {
                    harness.chooseHeapSize(random);
                    harness.restartFromLastSnapshot(chooseParallelism(random));
                }
            }
        }
        return events;
    }

    private static void computeExpectedResults(
            String name, MetricSpec spec, List<Event> events, Map<String, String> expected, Set<String> lateEvents) {
        Map<String, List<Event>> windows = new TreeMap<>();
        BiConsumer<Object, Event> addToWindow =
                (start, event) -> windows.computeIfAbsent(name + " " + start, newWindow -> new ArrayList<>())
                        .add(event);
        Event previous = null;
        long sessionStart = 0;
        for (Event event : events.stream()
                .sorted(Comparator.comparingInt(Event::k).thenComparingLong(Event::t))
                .toList()) {
            String lateEventId = name + " " + event.partition() + " " + event.offset();
            if (spec.size() == MetricSpec.TOTAL) {
                addToWindow.accept("total", event);
            } else if (spec.size() != MetricSpec.SESSION) {
                for (long start = event.t() - event.t() % spec.slide();
                        start + spec.size() > event.t();
                        start -= spec.slide()) {
                    if (start + spec.size() + LATE_AFTER_SECONDS <= event.streamTime()) {
                        lateEvents.add(lateEventId);
                    } else {
                        addToWindow.accept(start, event);
                    }
                }
            } else if (event.t() + MetricSpec.GAP + LATE_AFTER_SECONDS <= event.streamTime()) {
                lateEvents.add(lateEventId);
            } else {
                boolean continuesSession =
                        previous != null && previous.k() == event.k() && event.t() - previous.t() < MetricSpec.GAP;
                sessionStart = continuesSession ? sessionStart : event.t();
                previous = event;
                addToWindow.accept(sessionStart, event);
            }
        }
        windows.forEach((window, windowEvents) -> addExpectedWindow(window, spec, windowEvents, expected));
    }

    private static void addExpectedWindow(
            String window, MetricSpec spec, List<Event> events, Map<String, String> expected) {
        record Row(String group, int sum, long distinct) {
            String formatValues() {
                return "\"s\":" + sum + ",\"d\":" + distinct + "}";
            }
        }
        List<Row> rows = events.stream().collect(groupingBy(Event::k)).entrySet().stream()
                .map(group -> new Row(
                        group.getKey().toString(),
                        group.getValue().stream().mapToInt(Event::v).sum(),
                        group.getValue().stream().map(Event::u).distinct().count()))
                .filter(row -> !spec.having() || row.sum() > 0)
                .sorted(Comparator.<Row>comparingInt(row -> spec.ascending() ? row.sum() : -row.sum())
                        .thenComparing(Row::group))
                .toList();
        if (spec.top()) {
            expected.put(
                    window + " global",
                    rows.stream()
                            .limit(2)
                            .map(row -> "{\"dimensionValue\":\"" + row.group() + "\"," + row.formatValues())
                            .collect(joining(",", "{\"top\":[", "]}")));
        } else {
            rows.forEach(row -> expected.put(window + " " + row.group(), "{" + row.formatValues()));
        }
    }

    @ParameterizedTest
    @CsvSource({"2,1,1,1", "1,2,3,1", "3,1,2,7", "2,120,1,120"})
    void closesWindowOnlyAfterSlowestPartitionAndFreesItsState(int source, int dedupe, int windows, int outbox) {
        Pipeline pipeline = StageTestHarness.parsePipeline(
                ", dedupe: {fields: [id], within: 10s}",
                "m: {window: {size: 1m}, values: {n: count(*)}}",
                "r: {by: [id], window: {size: 1m}, emit: live, top: {n: 1, by: n}, values: {n: count(*)}}");
        StageTestHarness unequal =
                new StageTestHarness(pipeline, new StageTestHarness.Parallelism(source, dedupe, windows, outbox));
        StageTestHarness serial = new StageTestHarness(pipeline, 1);
        for (StageTestHarness harness : List.of(unequal, serial)) {
            harness.sendEvent(0, "{\"t\":1,\"id\":1}");
            harness.sendEvent(0, "{\"t\":500,\"id\":2}");
            harness.sendEvent(1, "{\"t\":2,\"id\":3}");
            harness.completeCheckpoint();
            assertThat(harness.readLatestPayloads()).doesNotContainKey("m 0 global");

            harness.sendEvent(1, "{\"t\":3,\"id\":4}");
            harness.sendEvent(1, "{\"t\":500,\"id\":5}");
            harness.completeCheckpoint();
            assertThat(harness.readLatestPayloads()).containsEntry("m 0 global", "{\"n\":3}");
        }
        assertThat(unequal.readLatestPayloads()).isEqualTo(serial.readLatestPayloads());
        assertThat(unequal.countTables()).isEqualTo(serial.countTables());
    }

    @Test
    void dropsDuplicatesAcrossPartitionsAndRestartsAndFreesAllState() {
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline(
                        ", dedupe: {fields: [id], within: 10s}",
                        "m: {window: {size: 1m}, values: {n: count(*), d: count(distinct id)}}",
                        "s: {window: {gap: 1m}, values: {n: count(*)}}",
                        "r: {by: [id], window: {size: 1m}, emit: live, top: {n: 1, by: n}, values: {n: count(*)}}"),
                2);
        harness.sendEvent(0, "{\"t\":1,\"id\":7}");
        harness.completeCheckpoint();
        harness.restartFromLastSnapshot(3);
        for (String event : List.of("11,\"id\":\"7\"", "12,\"id\":7", "12", "12", "50,\"id\":8", "15,\"id\":9")) {
            harness.sendEvent(1, "{\"t\":" + event + "}");
        }
        harness.completeCheckpoint(true, subtask -> true);
        assertThat(harness.readLatestPayloads()).containsEntry("m 0 global", "{\"n\":5,\"d\":2}");
        assertThat(harness.output.deadLetters).extracting(DeadLetter::offset).containsExactly(5L);

        for (int index = 0; index <= Limits.MAX_OUTLIER_RUN_LENGTH; index++) {
            harness.sendEvent(0, "{\"t\":9000}");
            harness.sendEvent(1, "{\"t\":9000}");
        }
        harness.completeCheckpoint();
        long tableCount = harness.countTables();
        StageTestHarness fresh = new StageTestHarness(harness.job().pipeline(), 1);
        fresh.sendEvent(0, "{\"t\":9000}");
        fresh.completeCheckpoint();
        assertThat(tableCount).isEqualTo(fresh.countTables());
    }

    @Test
    void updateOfLargeDistinctSetOrTopNTransfersLittleState() {
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline(
                        "",
                        "d: {window: {size: 1h}, emit: live, values: {n: count(distinct u)}}",
                        "s: {window: {size: 1h}, emit: live, values: {n: 'sum(distinct substring(u, 5))'}, where: u <> 'new'}",
                        "r: {by: [u], window: {size: 1h}, emit: live, top: {n: 1, by: n}, values: {n: count(*)}}"),
                1);
        for (int user = 0; user < 200_000; user++) {
            harness.sendEvent(0, "{\"t\":1,\"u\":\"user" + user + "\"}");
        }
        harness.completeCheckpoint();
        long initialBytes = harness.getWindowStateTransferredBytes();
        harness.sendEvent(0, "{\"t\":1,\"u\":\"user77\"}");
        harness.sendEvent(0, "{\"t\":1,\"u\":\"new\"}");
        harness.completeCheckpoint();

        assertThat(harness.readLatestPayloads())
                .containsEntry("d 0 global", "{\"n\":200001}")
                .containsEntry("s 0 global", "{\"n\":19999900000}")
                .containsEntry("r 0 global", "{\"top\":[{\"dimensionValue\":\"user77\",\"n\":2}]}");
        assertThat(harness.getWindowStateTransferredBytes() - initialBytes).isLessThan(initialBytes / 200);
    }
}
