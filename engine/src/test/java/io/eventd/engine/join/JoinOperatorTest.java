package io.eventd.engine.join;

import static io.eventd.core.Limits.MAX_JOIN_MATCHES;
import static io.eventd.engine.operator.KeyedOperator.MAIN_INPUT;
import static io.eventd.engine.operator.KeyedOperator.MATCH_INPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.eventd.core.result.RejectionReason;
import io.eventd.engine.join.JoinTestDriver.OutputRow;
import io.eventd.engine.join.JoinTestDriver.TestRow;
import io.eventd.engine.watermark.NodeProgress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinOperatorTest {
    private static final long BUFFER_BYTES = 32 << 20;
    private static final String EARLIEST = "match: k = r.k, within: 1h";
    private static final String ALL = EARLIEST + ", all: true";
    private static final long HOUR_MILLIS = 3_600_000;
    private static final int HOT_ROW_COUNT = 20_000;

    /** A few nodes of each list. The hot key's rows take more than 1 MiB. */
    private static final long MAX_TRANSFERRED_BYTES = 64 << 10;

    private JoinTestDriver driver;
    private long nextOffset;

    @Test
    void correctionOfHotKeyCostsWhatChanged() {
        driver = new JoinTestDriver(EARLIEST, false, BUFFER_BYTES);
        for (int index = 0; index < HOT_ROW_COUNT; index++) {
            sendRow(MAIN_INPUT, index * 10L, 0);
            sendRow(MATCH_INPUT, index * 10L + 5, 0);
        }
        driver.advance(HOT_ROW_COUNT * 10L);
        // The first correction indexes the archive.
        sendRow(MATCH_INPUT, 1, 0);
        driver.advance(HOT_ROW_COUNT * 10L);

        TestRow earlierMatch = sendRow(MATCH_INPUT, 150_002, 0);
        sendRow(MATCH_INPUT, 150_007, 0);

        assertThat(advanceWithBoundedTraffic(HOT_ROW_COUNT * 10L))
                .extracting(row -> row.right().time())
                .containsExactly(150_005L, earlierMatch.time());
    }

    @Test
    void firstCorrectionReadsOnlyArchivedRowsInItsRange() {
        driver = new JoinTestDriver("match: k = r.k, within: 1m", false, BUFFER_BYTES);
        TestRow oldLeft = sendRow(MAIN_INPUT, 0, 0);
        for (int index = 0; index < HOT_ROW_COUNT; index++) {
            sendRow(MATCH_INPUT, index + 1, 0);
        }
        driver.advance(HOT_ROW_COUNT);
        TestRow recentLeft = sendRow(MAIN_INPUT, HOUR_MILLIS, 0);
        driver.advance(2 * HOUR_MILLIS);

        TestRow recentMatch = sendRow(MATCH_INPUT, HOUR_MILLIS + 60_000, 0);
        assertThat(advanceWithBoundedTraffic(2 * HOUR_MILLIS))
                .containsExactly(new OutputRow(recentLeft, null, null), new OutputRow(recentLeft, recentMatch, null));

        TestRow oldMatch = sendRow(MATCH_INPUT, 0, 0);
        assertThat(driver.advance(2 * HOUR_MILLIS)).hasSize(2).endsWith(new OutputRow(oldLeft, oldMatch, null));
    }

    @Test
    void leftRowThatWaitedForRightWatermarkDoesNotReadArchive() {
        driver = new JoinTestDriver(EARLIEST, false, BUFFER_BYTES);
        for (int index = 0; index < HOT_ROW_COUNT; index++) {
            sendRow(MATCH_INPUT, index, 0);
        }
        TestRow left = sendRow(MAIN_INPUT, HOT_ROW_COUNT + 1, 0);
        TestRow match = sendRow(MATCH_INPUT, HOT_ROW_COUNT + 2, 0);
        driver.advance(new NodeProgress(HOUR_MILLIS, -1), new NodeProgress(HOT_ROW_COUNT, -1));

        assertThat(advanceWithBoundedTraffic(HOUR_MILLIS)).containsExactly(new OutputRow(left, match, null));
    }

    @Test
    void rightRowSkipsMatchedRowsOfHotKeyDespiteResidual() {
        driver = new JoinTestDriver("match: k = r.k and v <= r.v, within: 1h", false, BUFFER_BYTES);
        for (int index = 0; index < HOT_ROW_COUNT; index++) {
            sendRow(MAIN_INPUT, index, 0);
        }
        sendRow(MATCH_INPUT, HOT_ROW_COUNT, 0);
        driver.advance(HOT_ROW_COUNT);
        TestRow unmatched = sendRow(MAIN_INPUT, 0, 1);
        driver.advance(HOT_ROW_COUNT);

        TestRow match = sendRow(MATCH_INPUT, HOT_ROW_COUNT + 1, 1);

        assertThat(advanceWithBoundedTraffic(HOT_ROW_COUNT + 1)).containsExactly(new OutputRow(unmatched, match, null));
    }

    @Test
    void leftRowReadsOnlyItsMatchesOfHotKey() {
        driver = new JoinTestDriver(ALL, false, BUFFER_BYTES);
        for (int index = 0; index < HOT_ROW_COUNT; index++) {
            sendRow(MATCH_INPUT, index, 0);
        }
        driver.advance(HOT_ROW_COUNT);

        sendRow(MAIN_INPUT, HOT_ROW_COUNT - 3, 0);

        assertThat(advanceWithBoundedTraffic(HOT_ROW_COUNT)).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"together", "left first", "left last", "last match late"})
    void rowAboveLimitGivesOnlyOneDeadLetter(String arrivalOrder) {
        driver = new JoinTestDriver(ALL, false, BUFFER_BYTES);
        TestRow atLimit = sendRow(MAIN_INPUT, 2, 0);
        TestRow aboveLimit = new TestRow(1, nextOffset++, 0);
        if (!arrivalOrder.equals("left last")) {
            driver.sendRow(MAIN_INPUT, "hot", 1, aboveLimit);
        }
        if (!arrivalOrder.equals("last match late")) {
            sendRow(MATCH_INPUT, 1, 0);
        }
        for (int time = 2; time < 2 + MAX_JOIN_MATCHES; time++) {
            sendRow(MATCH_INPUT, time, 0);
            if (time % 3_000 == 0 && !arrivalOrder.equals("together")) {
                driver.advance(time);
            }
        }
        driver.advance(2 * HOUR_MILLIS);
        if (arrivalOrder.equals("left last")) {
            driver.sendRow(MAIN_INPUT, "hot", 1, aboveLimit);
        } else if (arrivalOrder.equals("last match late")) {
            sendRow(MATCH_INPUT, 1, 0);
        }
        driver.advance(2 * HOUR_MILLIS);

        assertThat(driver.netOutput.remove(createLimitDeadLetter(aboveLimit))).isEqualTo(1);
        assertThat(driver.netOutput.keySet())
                .hasSize(MAX_JOIN_MATCHES)
                .allMatch(row -> row.left().equals(atLimit));
    }

    @Test
    void rowsAboveLimitEmitNothingAndCostNothingLater() {
        driver = new JoinTestDriver(ALL, false, BUFFER_BYTES);
        for (int count = 0; count < 100; count++) {
            sendRow(MAIN_INPUT, 0, 0);
        }
        for (int time = 1; time <= HOT_ROW_COUNT; time++) {
            sendRow(MATCH_INPUT, time, 0);
        }
        assertThat(driver.advance(HOT_ROW_COUNT)).hasSize(100).allMatch(row -> row.rejection() != null);

        sendRow(MATCH_INPUT, HOT_ROW_COUNT + 1, 0);

        assertThat(advanceWithBoundedTraffic(HOT_ROW_COUNT + 1)).isEmpty();
    }

    @Test
    void retractionBelowLimitRestoresMatches() {
        driver = new JoinTestDriver(ALL, true, BUFFER_BYTES);
        TestRow left = sendRow(MAIN_INPUT, 0, 0);
        TestRow firstMatch = sendRow(MATCH_INPUT, 0, 0);
        for (int time = 1; time <= MAX_JOIN_MATCHES; time++) {
            sendRow(MATCH_INPUT, time, 0);
        }
        driver.advance(MAX_JOIN_MATCHES);

        driver.sendRow(MATCH_INPUT, "hot", -1, firstMatch);
        assertThat(driver.advance(MAX_JOIN_MATCHES)).hasSize(MAX_JOIN_MATCHES);

        driver.sendRow(MATCH_INPUT, "hot", 1, firstMatch);
        driver.advance(MAX_JOIN_MATCHES);
        assertThat(driver.netOutput).containsExactly(entry(createLimitDeadLetter(left), 1));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 10})
    void retractionWithAppendedFieldRemovesItsRow(long watermarkAtUpgrade) {
        driver = new JoinTestDriver(EARLIEST, true, BUFFER_BYTES);
        TestRow keptLeft = sendRow(MAIN_INPUT, 1, 0);
        TestRow retractedLeft = sendRow(MAIN_INPUT, 2, 0);
        TestRow retractedRight = sendRow(MATCH_INPUT, 3, 0);
        TestRow keptRight = sendRow(MATCH_INPUT, 4, 0);
        driver.advance(watermarkAtUpgrade);

        driver.appendField();
        driver.sendRow(MAIN_INPUT, "hot", -1, retractedLeft);
        driver.sendRow(MATCH_INPUT, "hot", -1, retractedRight);
        driver.advance(10);

        assertThat(driver.netOutput).containsExactly(entry(new OutputRow(keptLeft, keptRight, null), 1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void stateIsDroppedAtFinalTime(boolean hasCorrection) {
        driver = new JoinTestDriver("match: k = r.k, within: 1m", false, BUFFER_BYTES);
        long emptyEntryCount = driver.content.countEntries();
        sendRow(MAIN_INPUT, 9_000, 0);
        sendRow(MATCH_INPUT, 9_999, 0);
        driver.advance(HOUR_MILLIS);
        if (hasCorrection) {
            sendRow(MATCH_INPUT, 9_500, 0);
        }

        driver.advance(new NodeProgress(HOUR_MILLIS, 9_999), new NodeProgress(HOUR_MILLIS, 69_998));
        assertThat(driver.content.countEntries()).isGreaterThan(emptyEntryCount);
        driver.advance(new NodeProgress(HOUR_MILLIS, 9_999), new NodeProgress(HOUR_MILLIS, 69_999));
        assertThat(driver.content.countEntries()).isEqualTo(emptyEntryCount);
    }

    private TestRow sendRow(int inputIndex, long time, long value) {
        TestRow row = new TestRow(time, nextOffset++, value);
        driver.sendRow(inputIndex, "hot", 1, row);
        return row;
    }

    private List<OutputRow> advanceWithBoundedTraffic(long watermark) {
        long previousBytes = driver.content.transferredBytes();
        List<OutputRow> output = driver.advance(watermark);
        assertThat(driver.content.transferredBytes() - previousBytes).isLessThan(MAX_TRANSFERRED_BYTES);
        return output;
    }

    private static OutputRow createLimitDeadLetter(TestRow left) {
        return new OutputRow(left, null, RejectionReason.TOO_LARGE);
    }
}
