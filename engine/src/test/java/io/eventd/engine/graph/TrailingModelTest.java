package io.eventd.engine.graph;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.aggregate.AggregateFunctions;
import io.eventd.core.config.Pipeline;
import io.eventd.core.expression.Expression;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueText;
import io.eventd.engine.graph.StageTestHarness.Parallelism;
import io.eventd.engine.graph.TrailingRecount.Aggregate;
import io.eventd.engine.graph.TrailingRecount.Row;
import io.eventd.engine.stage.OutputLimits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compares each published version with a recount at its time, through restores and rescaling. */
class TrailingModelTest {
    private static final List<String> CALLS = List.of(
            "count(*)",
            "count(v)",
            "count(*) filter (where v > 5)",
            "count_if(v < 0)",
            "count(distinct v)",
            "approx_count_distinct(v)",
            "sum(v)",
            "sum(distinct v)",
            "avg(v)",
            "stddev(v)",
            "stddev_pop(v)",
            "variance(v)",
            "var_pop(v)",
            "min(v)",
            "max(v) filter (where v < 9)",
            "bool_and(v > -4)",
            "bool_or(v > 12)",
            "first(v)",
            "last(v)",
            "min_by(v, abs(v))",
            "max_by(v, v % 3)",
            "recent(v, 3)",
            "percentile(v, 0.9)",
            "median(v)");

    private static final long WINDOW_MILLIS = 200_000;

    /** With the default steps, the second of these often starts before the first. */
    private static final long[] HORIZONS_MILLIS = {WINDOW_MILLIS, 199_000, 70_000, 8_000};

    private static final int RANKING_SIZE = 2;
    private static final int ROUND_COUNT = 40;

    /** By id, which is unique for each event of a stream. */
    private final Map<Integer, Row> rows = new HashMap<>();

    private final long[] nextOffsets = new long[StageTestHarness.PARTITION_COUNT];
    private final Map<String, MetricRecord> latestRecords = new HashMap<>();
    private Random random;
    private boolean readsTable;
    private StageTestHarness harness;
    private TrailingRecount recount;
    private long wallClock = 1_000_000;
    private long sentCount;
    private long laggingCheckpointCount;

    @Test
    void coversEveryAggregate() {
        assertThat(CALLS.stream().map(TrailingModelTest::getFunctionName)).containsAll(AggregateFunctions.names());
    }

    @ParameterizedTest
    @CsvSource({
        "1, false, 0, 1000000",
        "2, false, 0, 3",
        "3, false, 7000, 1000000",
        "4, false, 1000, 5",
        "5, true, 0, 1000000",
        "6, true, 7000, 3"
    })
    void publishesEachChangeAsOfItsTime(long seed, boolean table, long stepMillis, long maxResults) {
        start(seed, table, stepMillis, maxResults);
        for (int round = 0; round < ROUND_COUNT; round++) {
            wallClock += switch (random.nextInt(12)) {
                case 0, 1, 2 -> 0;
                case 3 -> random.nextLong(WINDOW_MILLIS * 3 / 2);
                default -> random.nextLong(20_000);
            };
            for (int count = random.nextInt(4) * random.nextInt(25); count > 0; count--) {
                sendRandomRecord();
            }
            if (random.nextInt(5) == 0 && round > 0) {
                harness.restartFromLastSnapshot(createParallelism());
            }
            verifyCheckpoint();
        }
        wallClock += 2 * WINDOW_MILLIS;
        for (int count = 0; count < 100 && !verifyCheckpoint(); count++) {
            harness.restartFromLastSnapshot(createParallelism());
        }
        assertThat(harness.readLatestPayloads()).isEmpty();
        assertThat(harness.countTables()).isZero();
        assertThat(harness.output.deadLetters).isEmpty();
        assertThat(laggingCheckpointCount > 0).isEqualTo(maxResults < 10);
    }

    private void start(long seed, boolean table, long stepMillis, long maxResults) {
        random = new Random(seed);
        readsTable = table;
        List<Aggregate> aggregates = new ArrayList<>(List.of(new Aggregate("count(*)", 70_000)));
        for (String call : CALLS) {
            if (!table || AggregateFunctions.supportsRetraction(getFunctionName(call))) {
                aggregates.add(new Aggregate(call, HORIZONS_MILLIS[random.nextInt(HORIZONS_MILLIS.length)]));
            }
        }
        aggregates.add(new Aggregate("count(*)", 199_000));
        String values = IntStream.range(0, aggregates.size())
                .mapToObj(index -> "a%d: '%s over (last %dms)'"
                        .formatted(
                                index,
                                aggregates.get(index).call(),
                                aggregates.get(index).horizonMillis()))
                .collect(joining(", "));
        String yaml = """
                name: p
                source: {topics: [in], time: {field: t, unit: ms}KEY}
                metrics:
                  all: {by: [g, h], window: WINDOW, values: {VALUES}}
                  having: {by: [g, h], window: WINDOW, values: {VALUES}, having: a0 > 1}
                  top:
                    by: [g, h]
                    window: WINDOW
                    values: {a0: count(*) over (last 70s)}
                    having: count(*) over (last 199s) >= 0
                    top: {n: 2, by: a0, per: [g]}
                """.replace("KEY", table ? ", key: [id]" : "")
                .replace("WINDOW", "{last: 200s" + (stepMillis > 0 ? ", step: " + stepMillis + "ms}" : "}"))
                .replace("VALUES", values);
        Pipeline pipeline = PipelineFile.parse(yaml, "test.yaml", Map.of());
        recount = new TrailingRecount(
                aggregates,
                WINDOW_MILLIS,
                stepMillis,
                pipeline.sources().getFirst().time());
        harness =
                new StageTestHarness(pipeline, createParallelism(), new OutputLimits(maxResults, Long.MAX_VALUE / 128));
    }

    private static String getFunctionName(String call) {
        return ((Expression.Call) Expression.parse(call)).name();
    }

    private Parallelism createParallelism() {
        return new Parallelism(1 + random.nextInt(2), 1, 1 + random.nextInt(3), 1 + random.nextInt(3));
    }

    private void sendRandomRecord() {
        int id = readsTable ? random.nextInt(80) : (int) sentCount;
        int partition = id % StageTestHarness.PARTITION_COUNT;
        long offset = nextOffsets[partition]++;
        sentCount++;
        if (readsTable && random.nextInt(4) == 0) {
            rows.remove(id);
            harness.sendRecord("in", partition, "" + id, null, sentCount);
            return;
        }
        long age = random.nextInt(4) == 0 ? random.nextLong(WINDOW_MILLIS * 5 / 4) : random.nextLong(-3000, 9000);
        Value value = random.nextInt(8) == 0 ? new Value() : new Value().setCompact(random.nextInt(-20, 60) * 25L, 2);
        int prefix = random.nextInt(3);
        int suffix = random.nextInt(1 + random.nextInt(9));
        rows.put(id, new Row(prefix + ":" + suffix, wallClock - age, value, partition, offset));
        String json = "{\"id\":%d,\"t\":%d,\"g\":%d,\"h\":%d,\"v\":%s}"
                .formatted(id, wallClock - age, prefix, suffix, ValueText.of(value));
        harness.sendRecord(
                "in", partition, "" + id, json, readsTable ? sentCount : Math.min(wallClock, wallClock - age));
    }

    /** Returns true if no metric lags. */
    private boolean verifyCheckpoint() {
        int oldRecordCount = harness.output.results.size();
        harness.setWallClockTime(wallClock);
        harness.completeCheckpoint();
        List<Row> liveRows = recount.selectLiveRows(rows.values(), wallClock);
        Map<String, String> expected = computeExpectedPayloads(liveRows);
        Set<String> writtenNames = new HashSet<>();
        for (MetricRecord record : harness.output.results.subList(oldRecordCount, harness.output.results.size())) {
            String name = record.metric() + " current " + record.dimensionValue();
            assertThat(writtenNames.add(name)).as("only version of " + name).isTrue();
            assertThat(record.windowEnd()).isEqualTo(wallClock);
            assertThat(record.payload()).as(name).isEqualTo(expected.get(name));
            MetricRecord previous = latestRecords.put(name, record);
            assertThat(record.payload()).isNotEqualTo(previous == null ? null : previous.payload());
            if (!readsTable) {
                assertThat(record.events())
                        .isEqualTo(liveRows.stream()
                                .filter(row -> (row.group() + ":").startsWith(record.dimensionValue() + ":"))
                                .count());
            }
        }
        CheckpointProgress progress =
                harness.output.progressByCheckpoint.lastEntry().getValue();
        Map<String, String> published = harness.readLatestPayloads();
        for (String metric : progress.laggingMetrics().keySet()) {
            expected.keySet().removeIf(name -> name.startsWith(metric));
            published.keySet().removeIf(name -> name.startsWith(metric));
        }
        assertThat(published).isEqualTo(expected);
        assertThat(progress.metricWatermarks()).containsEntry("top", wallClock);
        laggingCheckpointCount += progress.laggingMetrics().size();
        return progress.laggingMetrics().isEmpty();
    }

    private Map<String, String> computeExpectedPayloads(List<Row> liveRows) {
        Map<String, String> payloads = new TreeMap<>();
        Map<String, Long> countByGroup = new TreeMap<>();
        liveRows.stream().collect(groupingBy(Row::group)).forEach((group, groupRows) -> {
            String payload = recount.computePayload(groupRows, wallClock);
            long count = recount.computeValue(0, groupRows, wallClock).unscaled();
            countByGroup.put(group, count);
            payloads.put("all current " + group, payload);
            if (count > 1) {
                payloads.put("having current " + group, payload);
            }
        });
        countByGroup.entrySet().stream()
                .collect(groupingBy(entry -> entry.getKey().substring(0, 1)))
                .forEach((prefix, entries) -> payloads.put(
                        "top current " + prefix,
                        entries.stream()
                                .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
                                .limit(RANKING_SIZE)
                                .map(entry -> "{\"dimensionValue\":\"%s\",\"a0\":%d}"
                                        .formatted(entry.getKey(), entry.getValue()))
                                .collect(joining(",", "{\"top\":[", "]}"))));
        return payloads;
    }
}
