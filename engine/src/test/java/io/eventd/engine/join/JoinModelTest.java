package io.eventd.engine.join;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.engine.join.JoinTestDriver.BAD_VALUE;
import static io.eventd.engine.operator.KeyedOperator.MAIN_INPUT;
import static io.eventd.engine.operator.KeyedOperator.MATCH_INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.RejectionReason;
import io.eventd.engine.join.JoinTestDriver.OutputRow;
import io.eventd.engine.join.JoinTestDriver.TestRow;
import io.eventd.engine.watermark.NodeProgress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** After each barrier, the net output of a random join equals that of a nested loop over the rows sent so far. */
class JoinModelTest {
    private static final int QUICK_SEED_COUNT = 50;
    private static final int BARRIER_COUNT = 25;
    private static final long SECOND = 1_000;
    private static final long LATENESS_MILLIS = 30 * SECOND;
    private static final Comparator<TestRow> POSITION_ORDER =
            Comparator.comparingLong(TestRow::time).thenComparingLong(TestRow::offset);

    private final List<List<KeyedRow>> inputRows = List.of(new ArrayList<>(), new ArrayList<>());
    private final NodeProgress[] progress = {
        new NodeProgress(0, -LATENESS_MILLIS), new NodeProgress(0, -LATENESS_MILLIS)
    };
    private SplittableRandom random;
    private JoinTestDriver driver;
    private long withinMillis;
    private long beforeMillis;
    private boolean all;
    private boolean hasResidual;
    private int keyCount;
    private int latePercent;
    private long nextOffset;

    private record KeyedRow(String key, TestRow row) {}

    static IntStream listSeeds() {
        return IntStream.range(0, QUICK_SEED_COUNT);
    }

    static IntStream listMoreSeeds() {
        return IntStream.range(QUICK_SEED_COUNT, 150);
    }

    @ParameterizedTest
    @MethodSource("listMoreSeeds")
    @Tag("slow")
    void outputEqualsNestedLoopWithMoreSeeds(int seed) {
        outputEqualsNestedLoop(seed);
    }

    @ParameterizedTest
    @MethodSource("listSeeds")
    void outputEqualsNestedLoop(int seed) {
        random = new SplittableRandom(seed);
        withinMillis = random.nextLong(1, 20) * SECOND;
        beforeMillis = random.nextBoolean() ? 0 : random.nextLong(1, 10) * SECOND;
        all = random.nextBoolean();
        hasResidual = random.nextBoolean();
        keyCount = random.nextBoolean() ? 1 : random.nextInt(2, 30);
        latePercent = List.of(0, 1, 30).get(random.nextInt(3));
        boolean inputsRetract = random.nextBoolean();
        boolean splitsBatches = random.nextBoolean();
        driver = new JoinTestDriver(formatSettings(), inputsRetract, splitsBatches ? 600 : 1 << 20);
        long emptyEntryCount = driver.content.countEntries();

        for (int barrier = 0; barrier < BARRIER_COUNT; barrier++) {
            for (int count = random.nextInt(4) == 0 ? 0 : random.nextInt(25); count > 0; count--) {
                int inputIndex = random.nextInt(2);
                if (inputsRetract && random.nextInt(100) < Math.max(1, latePercent)) {
                    changeRandomRow(inputIndex);
                } else {
                    sendRow(
                            inputIndex,
                            generateRow(generateTime(inputIndex), random.nextInt(1000) * 1000L + nextOffset++));
                }
            }
            advanceInput(MAIN_INPUT);
            advanceInput(MATCH_INPUT);
            List<OutputRow> output = advanceAndVerify();
            if (!inputsRetract && !splitsBatches) {
                assertThat(output.stream().filter(row -> row.rejection() == null))
                        .as("rows that one barrier both emitted and retracted")
                        .doesNotHaveDuplicates();
            }
            if (random.nextInt(6) == 0) {
                driver.restore(random.nextInt(1, 4));
            }
        }
        progress[MAIN_INPUT] = progress[MATCH_INPUT] = new NodeProgress(MAX_TIME, MAX_TIME);
        advanceAndVerify();

        assertThat(driver.content.countEntries()).isEqualTo(emptyEntryCount);
    }

    private String formatSettings() {
        return "match: k = r.k%s, within: %dms, all: %b%s"
                .formatted(
                        hasResidual ? " and v + 2 <= r.v + 1" : "",
                        withinMillis,
                        all,
                        beforeMillis == 0 ? "" : ", before: " + beforeMillis + "ms");
    }

    /** Times are whole seconds, give or take a millisecond, so that ties and the ends of ranges are frequent. */
    private long generateTime(int inputIndex) {
        NodeProgress input = progress[inputIndex];
        long minTime = 1 + (random.nextInt(100) < latePercent ? input.finalTime() : input.watermark());
        long time = random.nextLong(minTime, input.watermark() + 10 * SECOND) / SECOND * SECOND;
        return Math.max(minTime, time + (random.nextInt(4) == 0 ? random.nextInt(-1, 2) : 0));
    }

    private KeyedRow generateRow(long time, long offset) {
        String key = random.nextInt(30) == 0 ? null : "key-" + random.nextInt(keyCount);
        return new KeyedRow(key, new TestRow(time, offset, random.nextInt(40) == 0 ? BAD_VALUE : random.nextInt(5)));
    }

    /** Deletes or replaces a row that is not final. The replacement may precede the retraction. */
    private void changeRandomRow(int inputIndex) {
        List<KeyedRow> candidates = inputRows.get(inputIndex).stream()
                .filter(candidate -> candidate.row.time() > progress[inputIndex].finalTime())
                .toList();
        if (candidates.isEmpty()) {
            return;
        }
        KeyedRow oldRow = candidates.get(random.nextInt(candidates.size()));
        KeyedRow newRow = generateRow(oldRow.row.time(), oldRow.row.offset());
        int variant = random.nextInt(3);
        if (variant == 0) {
            sendRow(inputIndex, newRow);
        }
        inputRows.get(inputIndex).remove(oldRow);
        driver.sendRow(inputIndex, oldRow.key, -1, oldRow.row);
        if (variant == 1) {
            sendRow(inputIndex, newRow);
        }
    }

    /** The stage drops a right row that has a null key. */
    private void sendRow(int inputIndex, KeyedRow row) {
        if (inputIndex == MAIN_INPUT || row.key != null) {
            inputRows.get(inputIndex).add(row);
            driver.sendRow(inputIndex, row.key, 1, row.row);
        }
    }

    /** In a quiet period, the watermark jumps ahead and the final time stays. */
    private void advanceInput(int inputIndex) {
        NodeProgress input = progress[inputIndex];
        boolean isQuiet = random.nextInt(15) == 0;
        long watermark = input.watermark() + random.nextLong(isQuiet ? 30 : 6) * SECOND;
        progress[inputIndex] = new NodeProgress(watermark, isQuiet ? input.finalTime() : watermark - LATENESS_MILLIS);
    }

    private List<OutputRow> advanceAndVerify() {
        List<OutputRow> output = driver.advance(progress[MAIN_INPUT], progress[MATCH_INPUT]);
        assertThat(driver.netOutput).as(formatSettings()).isEqualTo(computeExpectedOutput());
        return output;
    }

    private Map<OutputRow, Integer> computeExpectedOutput() {
        long clock = Math.min(progress[MAIN_INPUT].watermark() + withinMillis, progress[MATCH_INPUT].watermark());
        Map<OutputRow, Integer> expected = new HashMap<>();
        for (KeyedRow keyedLeft : inputRows.get(MAIN_INPUT)) {
            TestRow left = keyedLeft.row;
            List<TestRow> matches = inputRows.get(MATCH_INPUT).stream()
                    .filter(right -> right.key.equals(keyedLeft.key))
                    .map(KeyedRow::row)
                    .filter(right -> right.time() >= left.time() - beforeMillis
                            && right.time() <= Math.min(clock, left.time() + withinMillis))
                    .filter(right -> !hasResidual || failsToEvaluate(left, right) || left.value() < right.value())
                    .sorted(POSITION_ORDER)
                    .limit(all ? Long.MAX_VALUE : 1)
                    .toList();
            for (TestRow right : matches) {
                OutputRow row = failsToEvaluate(left, right)
                        ? new OutputRow(left, null, RejectionReason.BAD_VALUE)
                        : new OutputRow(left, right, null);
                expected.merge(row, 1, Integer::sum);
            }
            if (matches.isEmpty() && left.time() + withinMillis <= clock) {
                expected.put(new OutputRow(left, null, null), 1);
            }
        }
        return expected;
    }

    private boolean failsToEvaluate(TestRow left, TestRow right) {
        return hasResidual && (left.value() == BAD_VALUE || right.value() == BAD_VALUE);
    }
}
