package io.eventd.engine.graph;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Distinct counts and sums over large, overlapping sets must equal a reference model under random barriers, restarts, rescaling,
 * spilling and lateness, and their state must expire.
 */
class DistinctModelTest {
    private static final int SEED_COUNT = 3;
    private static final int GROUP_COUNT = 3;

    /** Makes values long, so that a few hundred of them spill. */
    private static final long VALUE_BASE = 100_000_000_000_000_000L;

    private static final long DAY_SECONDS = 86_400;
    private static final int GAP_SECONDS = 7;
    private static final int OUT_OF_ORDER_SECONDS = 5;

    private record Event(long time, int group, int value, long streamTime) {}

    private record Row(
            int group,
            long all,
            long even,
            long filteredByTime,
            long pairs,
            @Nullable BigDecimal sum,
            @Nullable BigDecimal sumFilteredByTime) {
        String formatValues() {
            return "\"d\":%d,\"e\":%d,\"f\":%d,\"p\":%d,\"s\":%s,\"z\":%s}"
                    .formatted(all, even, filteredByTime, pairs, formatSum(sum), formatSum(sumFilteredByTime));
        }

        private static @Nullable String formatSum(@Nullable BigDecimal sum) {
            return sum == null ? null : sum.stripTrailingZeros().toPlainString();
        }
    }

    /** A {@code size} of 0 means sessions. Sizes and event times are multiples of {@code unitSeconds}. */
    private record Spec(int size, int slide, long unitSeconds, boolean live, boolean having, boolean top) {
        /** Events that are days apart are outliers for the stream time, so none may be late. */
        long getLatenessSeconds() {
            return unitSeconds == 1 ? 20 : 200 * DAY_SECONDS;
        }

        boolean isLate(Event event, long windowEnd) {
            return windowEnd + getLatenessSeconds() + OUT_OF_ORDER_SECONDS <= event.streamTime();
        }

        String toYaml() {
            String unit = unitSeconds == 1 ? "s" : "d";
            String window =
                    size == 0 ? "gap: " + GAP_SECONDS + "s" : "size: " + size + unit + ", slide: " + slide + unit;
            String sum = "sum(distinct (u - " + (VALUE_BASE + 400) + ") * 0.0125)";
            return "m: {by: [k], window: {" + window + "}, lateness: " + getLatenessSeconds() + "s, ttl: never,"
                    + " values: {d: count(distinct u), e: count(distinct u) filter (where u % 2 = 0),"
                    + " f: count(distinct u) filter (where t % 7 < 3), p: 'count(distinct u % 400, t % 2)',"
                    + " s: " + sum + " filter (where u % 8 = 0), z: " + sum + " filter (where t % 7 < 3)}"
                    + (live ? ", emit: live" : "") + (having ? ", having: d % 3 <> 0" : "")
                    + (top ? ", top: {n: 2, by: d}" : "") + "}";
        }
    }

    @ParameterizedTest
    @CsvSource({
        "30, 1, 1, false, true, false",
        "30, 7, 1, true, true, false",
        "16, 2, 1, true, false, true",
        "9, 8, 1, false, true, true",
        "28, 3, 86400, true, true, false",
        "10, 1, 86400, false, false, true",
        "40, 40, 1, true, true, false",
        "25, 25, 1, false, true, false",
        "60, 60, 1, true, false, true",
        "0, 0, 1, true, true, false",
        "0, 0, 1, false, false, false"
    })
    void countsEqualReferenceModelAndStateExpires(
            int size, int slide, long unitSeconds, boolean live, boolean having, boolean top) {
        Spec spec = new Spec(size, slide, unitSeconds, live, having, top);
        for (int seed = 0; seed < SEED_COUNT; seed++) {
            Random random = new Random(31L * spec.toYaml().hashCode() + seed);
            StageTestHarness harness =
                    new StageTestHarness(StageTestHarness.parsePipeline("", spec.toYaml()), 1 + random.nextInt(3));
            List<Event> events = sendRandomBursts(harness, spec, random);
            harness.completeCheckpoint(true, subtask -> true);
            assertThat(harness.readLatestPayloads())
                    .as("seed %d", seed)
                    .isEqualTo(computeExpectedResults(spec, events));

            StageTestHarness fresh = new StageTestHarness(harness.job().pipeline(), 1);
            assertThat(countTablesAfterExpiry(harness)).as("seed %d", seed).isEqualTo(countTablesAfterExpiry(fresh));
        }
    }

    private static List<Event> sendRandomBursts(StageTestHarness harness, Spec spec, Random random) {
        List<Event> events = new ArrayList<>();
        long[] streamTimes = {0, 0};
        for (int burst = 0; burst < 60; burst++) {
            int partition = random.nextInt(StageTestHarness.PARTITION_COUNT);
            long time = (100 + burst * 2 - (random.nextBoolean() ? random.nextInt(45) : 0)) * spec.unitSeconds();
            int group = random.nextInt(GROUP_COUNT);
            // The sets start small, so that they spill when they already have state.
            for (int remaining = 1 + random.nextInt(random.nextBoolean() ? 5 : 1 + burst * 10);
                    remaining > 0;
                    remaining--) {
                Event event = new Event(time, group, random.nextInt(800), streamTimes[partition]);
                events.add(event);
                harness.sendEvent(
                        partition,
                        "{\"t\":" + time + ",\"k\":" + group + ",\"u\":" + (VALUE_BASE + event.value()) + "}");
                streamTimes[partition] = Math.max(streamTimes[partition], time);
            }
            if (random.nextInt(3) == 0) {
                boolean crash = random.nextInt(4) == 0;
                harness.completeCheckpoint(random.nextInt(8) == 0, subtask -> !crash || random.nextBoolean());
                if (crash) {
                    harness.chooseHeapSize(random);
                    harness.restartFromLastSnapshot(1 + random.nextInt(3));
                }
            }
        }
        return events;
    }

    /** Advances the stream time with events that have no distinct value. */
    private static long countTablesAfterExpiry(StageTestHarness harness) {
        for (int index = 0; index < 64; index++) {
            harness.sendEvent(index % 2, "{\"t\":" + 1000 * DAY_SECONDS + ",\"k\":" + index % GROUP_COUNT + "}");
        }
        harness.completeCheckpoint(true, subtask -> true);
        return harness.countTables();
    }

    private static Map<String, String> computeExpectedResults(Spec spec, List<Event> events) {
        Map<String, String> expected = new TreeMap<>();
        (spec.size() == 0 ? assignSessions(spec, events) : assignWindows(spec, events)).forEach((start, members) -> {
            List<Row> rows = members.stream().collect(groupingBy(Event::group)).entrySet().stream()
                    .map(entry -> createRow(entry.getKey(), entry.getValue()))
                    .filter(row -> !spec.having() || row.all() % 3 != 0)
                    .sorted(Comparator.comparingLong(Row::all).reversed().thenComparingInt(Row::group))
                    .toList();
            if (spec.top()) {
                expected.put(
                        "m " + start + " global",
                        rows.stream()
                                .limit(2)
                                .map(row -> "{\"dimensionValue\":\"" + row.group() + "\"," + row.formatValues())
                                .collect(joining(",", "{\"top\":[", "]}")));
            } else {
                rows.forEach(row -> expected.put("m " + start + " " + row.group(), "{" + row.formatValues()));
            }
        });
        return expected;
    }

    private static Row createRow(int group, List<Event> events) {
        List<Integer> values = events.stream().map(Event::value).distinct().toList();
        List<Integer> valuesFilteredByTime = events.stream()
                .filter(event -> event.time() % 7 < 3)
                .map(Event::value)
                .distinct()
                .toList();
        return new Row(
                group,
                values.size(),
                values.stream().filter(value -> value % 2 == 0).count(),
                valuesFilteredByTime.size(),
                events.stream()
                        .map(event -> List.of(event.value() % 400L, event.time() % 2))
                        .distinct()
                        .count(),
                computeSum(values.stream().filter(value -> value % 8 == 0)),
                computeSum(valuesFilteredByTime.stream()));
    }

    private static @Nullable BigDecimal computeSum(Stream<Integer> values) {
        return values.map(value -> BigDecimal.valueOf((value - 400) * 125L, 4))
                .reduce(BigDecimal::add)
                .orElse(null);
    }

    private static Map<Long, List<Event>> assignWindows(Spec spec, List<Event> events) {
        long size = spec.size() * spec.unitSeconds();
        long slide = spec.slide() * spec.unitSeconds();
        Map<Long, List<Event>> eventsByStart = new HashMap<>();
        for (Event event : events) {
            for (long start = event.time() - event.time() % slide; start + size > event.time(); start -= slide) {
                if (!spec.isLate(event, start + size)) {
                    eventsByStart
                            .computeIfAbsent(start, key -> new ArrayList<>())
                            .add(event);
                }
            }
        }
        return eventsByStart;
    }

    private static Map<Long, List<Event>> assignSessions(Spec spec, List<Event> events) {
        Map<Long, List<Event>> eventsByStart = new HashMap<>();
        Event previous = null;
        long start = 0;
        for (Event event : events.stream()
                .filter(candidate -> !spec.isLate(candidate, candidate.time() + GAP_SECONDS))
                .sorted(Comparator.comparingInt(Event::group).thenComparingLong(Event::time))
                .toList()) {
            if (previous == null
                    || previous.group() != event.group()
                    || event.time() - previous.time() >= GAP_SECONDS) {
                start = event.time();
            }
            eventsByStart.computeIfAbsent(start, key -> new ArrayList<>()).add(event);
            previous = event;
        }
        return eventsByStart;
    }
}
