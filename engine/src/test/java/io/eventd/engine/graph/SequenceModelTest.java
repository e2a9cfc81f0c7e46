package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sequence functions give every row the values that sorting all events would. */
class SequenceModelTest {
    private static final int EXPIRE_SECONDS = 12;

    /** With {@code v = 0} the event has no value. Its id is also its offset. */
    private record Input(int id, int time, int key, int v) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void correctsRowsThatArriveOutOfOrder(long seed) {
        // The counters make a correction reach all later rows, so without them it can stop early.
        boolean hasCounters = seed % 2 == 0;
        boolean expires = seed <= 4;
        // The greater count spans two blocks of MovingAggregate.
        int movingRowCount = seed % 3 == 0 ? 70 : 3;
        StageTestHarness harness = createHarness(
                expires ? ", expire: " + EXPIRE_SECONDS + "s" : "",
                "before: \"lag(v, 2)\", moving: sum(v) over (rows " + movingRowCount + "), "
                        + (hasCounters ? "number: row_number(), rises: streak(v > before)" : "number: 0, rises: 0"),
                "by: [id], values: {n: count(*), r: \"max(concat(before, '/', moving, '/', number, '/', rises))\"}");
        Random random = new Random(seed);
        List<Input> inputs = new ArrayList<>();
        for (int id = 0; id < 600; id++) {
            // The delay is below out-of-order plus lateness, which is 25 s.
            Input input = new Input(
                    id, 100 + id / 2 - random.nextInt(24), random.nextInt(1 + random.nextInt(8)), random.nextInt(9));
            inputs.add(input);
            send(harness, 0, input);
            if (random.nextInt(10) == 0) {
                // Advances the other partition, with a key of its own.
                harness.sendEvent(1, "{\"t\":" + (100 + id / 2) + ",\"k\":-1,\"id\":-1}");
                harness.completeCheckpoint(random.nextInt(5) == 0, subtask -> true);
                harness.restartFromLastSnapshot(1 + random.nextInt(3));
            }
        }
        harness.drainOutput();

        Map<String, String> payloads = harness.readLatestPayloads();
        payloads.remove("m total -1");
        assertThat(payloads).isEqualTo(computeExpected(inputs, hasCounters, expires, movingRowCount));
        assertThat(harness.output.results).anyMatch(result -> result.events() > 2);
    }

    @Test
    void correctionOfLagCostsFewRowsOfALongHistory() {
        StageTestHarness harness = createHarness("", "before: lag(v)", "values: {n: sum(before)}");
        for (int id = 0; id < 20_000; id++) {
            send(harness, id % 2, new Input(id, 100 + id / 1000, 0, 1));
        }
        harness.drainOutput();
        long eventCount = harness.output.results.getLast().events();

        send(harness, 0, new Input(-1, 101, 0, 5));
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).containsEntry("m total global", "{\"n\":20004}");
        // The new row, and the retraction and the replacement of the row after it.
        assertThat(harness.output.results.getLast().events()).isEqualTo(eventCount + 3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void dropsStateOfExpiredKeys(boolean hasCorrections) {
        StageTestHarness harness = createHarness(", expire: 10s", "before: lag(v)", "values: {n: sum(before)}");
        for (int key = 1; key <= 2000; key++) {
            send(harness, key % 2, new Input(key, 100, key, 1));
        }
        long initialBytes = 0;
        for (int time = 100; time < 160; time++) {
            send(harness, 0, new Input(0, time, 0, 0));
            send(harness, 1, new Input(0, time, 0, 0));
            if (time == 110) {
                initialBytes = measureSequenceState(harness);
                for (int key = 1; hasCorrections && key <= 2000; key += 10) {
                    send(harness, 0, new Input(key, 99, key, 1));
                }
            } else if (time % 10 == 9) {
                harness.completeCheckpoint();
            }
        }

        assertThat(measureSequenceState(harness)).isLessThan(initialBytes / 4);
        assertThat(harness.readLatestPayloads())
                .containsEntry("m total global", hasCorrections ? "{\"n\":200}" : "{\"n\":null}");
    }

    @Test
    void dropsFinalRowsOfCorrectedKeyThatNeverExpires() {
        StageTestHarness harness = createHarness("", "before: lag(v)", "values: {n: sum(before)}");
        for (int id = 0; id < 5000; id++) {
            send(harness, id % 2, new Input(id, 100, 1, 1));
        }
        advanceStreamTime(harness, 110);
        send(harness, 0, new Input(-1, 99, 1, 1));
        long correctedBytes = measureSequenceState(harness);

        advanceStreamTime(harness, 160);
        assertThat(measureSequenceState(harness)).isLessThan(correctedBytes / 4);

        send(harness, 0, new Input(-2, 161, 1, 0));
        advanceStreamTime(harness, 170);
        harness.drainOutput();
        assertThat(harness.readLatestPayloads()).containsEntry("m total global", "{\"n\":5001}");
    }

    private static void advanceStreamTime(StageTestHarness harness, int time) {
        send(harness, 0, new Input(0, time, 0, 0));
        send(harness, 1, new Input(0, time, 0, 0));
        harness.completeCheckpoint();
    }

    private static long measureSequenceState(StageTestHarness harness) {
        return harness.completeCheckpoint().stores().get("streams-1/contents").countValueBytes();
    }

    @Test
    void invalidArgumentRejectsOnlyItsOwnRow() {
        StageTestHarness harness = createHarness("", "moving: sum(v) over (rows 3)", "values: {n: sum(moving)}");
        send(harness, 0, new Input(0, 1, 0, 1));
        harness.sendEvent(0, "{\"t\":2,\"k\":0,\"v\":\"n/a\"}");
        send(harness, 0, new Input(2, 3, 0, 10));
        harness.drainOutput();

        assertThat(harness.readLatestPayloads()).containsEntry("m total global", "{\"n\":12}");
        assertThat(harness.output.deadLetters).singleElement().returns(1L, deadLetter -> deadLetter.offset());
    }

    private static Map<String, String> computeExpected(
            List<Input> inputs, boolean hasCounters, boolean expires, int movingRowCount) {
        Map<String, String> expected = new TreeMap<>();
        Map<Integer, List<Input>> historyByKey = new HashMap<>();
        Map<Integer, Integer> risesByKey = new HashMap<>();
        for (Input input :
                inputs.stream().sorted(Comparator.comparingInt(Input::time)).toList()) {
            List<Input> history = historyByKey.computeIfAbsent(input.key(), key -> new ArrayList<>());
            if (expires
                    && !history.isEmpty()
                    && input.time() - history.getLast().time() > EXPIRE_SECONDS) {
                history.clear();
            }
            history.add(input);
            int before = history.size() > 2 ? history.get(history.size() - 3).v() : 0;
            int moving = history.reversed().stream()
                    .limit(movingRowCount)
                    .mapToInt(Input::v)
                    .sum();
            int rises =
                    risesByKey.compute(input.key(), (key, count) -> before > 0 && input.v() > before ? count + 1 : 0);
            expected.put(
                    "m total " + input.id(),
                    "{\"n\":1,\"r\":\"%s/%s/%s\"}"
                            .formatted(
                                    before == 0 ? "" : before,
                                    moving == 0 ? "" : moving,
                                    hasCounters ? history.size() + "/" + rises : "0/0"));
        }
        return expected;
    }

    private static void send(StageTestHarness harness, int partition, Input input) {
        harness.sendEvent(
                partition,
                "{\"id\":%d,\"t\":%d,\"k\":%d,\"v\":%s}"
                        .formatted(input.id(), input.time(), input.key(), input.v() == 0 ? null : input.v()));
    }

    private static StageTestHarness createHarness(String sequenceSettings, String fields, String metric) {
        String yaml = """
                name: p
                source: {topics: [in], time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}}
                streams: {s: {sequence: {by: [k]%s}, fields: {%s}}}
                metrics: {m: {from: s, %s}}
                """.formatted(sequenceSettings, fields, metric);
        return new StageTestHarness(PipelineFile.parse(yaml, "test.yaml", Map.of()), 2);
    }
}
