package io.eventd.engine.graph;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Uses enough groups that hash table updates are batched for prefetching and the outbox compresses its batches. */
class ManyGroupsTest {
    private record Row(int eventCount, int positiveCount, BigDecimal sum) {
        Row plus(Row other) {
            return new Row(eventCount + other.eventCount, positiveCount + other.positiveCount, sum.add(other.sum));
        }

        String toPayload() {
            return "{\"n\":%d,\"p\":%d,\"s\":%s}"
                    .formatted(
                            eventCount, positiveCount, sum.stripTrailingZeros().toPlainString());
        }
    }

    @Test
    void replaysLargeAndSmallWindowsAfterLostTransaction() {
        String values = "values: {n: count(*), p: count(*) filter (where v > 0), s: sum(v)}";
        StageTestHarness harness = new StageTestHarness(
                StageTestHarness.parsePipeline(
                        "", "m: {by: [k], window: 10s, " + values + "}", "all: {window: 10s, " + values + "}"),
                1);
        Map<String, Row> expected = new HashMap<>();
        Random random = new Random(1);
        for (int index = 0; index < 30_000; index++) {
            int start = random.nextInt(20) == 0 ? 0 : 10;
            int group = random.nextInt(start == 0 ? 50 : 6000);
            // Some sums overflow a long, and some change their scale.
            BigDecimal value = BigDecimal.valueOf(random.nextLong() / 10, random.nextInt(10) == 0 ? 1 : 0)
                    .abs()
                    .multiply(BigDecimal.valueOf(random.nextInt(8) == 0 ? -1 : 1));
            harness.sendEvent(0, "{\"t\":%d,\"k\":%d,\"v\":%s}".formatted(start, group, value));
            Row row = new Row(1, Math.max(0, value.signum()), value);
            expected.merge("m " + start + " " + group, row, Row::plus);
            expected.merge("all " + start + " global", row, Row::plus);
        }
        harness.completeCheckpoint(true, subtask -> false);
        assertThat(harness.readLatestPayloads()).isEmpty();
        harness.restartFromLastSnapshot(2);
        harness.completeCheckpoint();

        assertThat(harness.readLatestPayloads())
                .isEqualTo(expected.entrySet().stream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey, row -> row.getValue().toPayload())));
    }
}
