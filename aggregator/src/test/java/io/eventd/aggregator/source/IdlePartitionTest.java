package io.eventd.aggregator.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.engine.InputMode;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.engine.watermark.ProgressReport;
import io.eventd.engine.watermark.ReaderProgress;
import io.eventd.engine.watermark.StreamWatermark;
import io.eventd.engine.watermark.WatermarkCombiner;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How an empty partition follows an active one, on a fake clock. Times are in seconds. */
class IdlePartitionTest {
    private static final PipelinePlan PLAN = PipelinePlan.of(PipelineFile.parse(
            "{name: p, source: {topics: [in], time: {out-of-order: 2s, idle: 10s}}, metrics: {m: {values: {n: count(*)}}}}",
            "p.yaml",
            Map.of()));

    private final Event event =
            CompiledSource.of(PLAN, PLAN.sources().getFirst()).createEvent();
    private long nowSeconds = 1_000_000;
    private final SourcePartitions partitions =
            new SourcePartitions(0, PLAN.sources().getFirst(), InputMode.STREAM, () -> nowSeconds * 1000);

    @BeforeEach
    void assignPartitions() {
        event.topic = "in";
        for (int index = 0; index < 2; index++) {
            partitions.addSplit(new PartitionSplit(
                    "in", index, "id", 0, 0, false, PartitionStreamTime.State.INITIAL, 0, null, 0, List.of()));
        }
    }

    @Test
    void followsBurstOfOldEventsOnlyAfterIdleTimeout() {
        readEvents(1000);
        advanceClock(30);
        assertThat(getEmptyPartitionSeconds()).isEqualTo(1000);

        readEvents(1010, 1500, 2000, 2500);
        advanceClock(9);
        assertThat(getEmptyPartitionSeconds()).isBetween(1010L, 1010L + 9 + 2);
        advanceClock(2);
        assertThat(getEmptyPartitionSeconds()).isEqualTo(2500);
    }

    @Test
    void waitsForBurstThatFillsPauseUpToWallClock() {
        long pauseStart = nowSeconds;
        readEvents(pauseStart);
        advanceClock(1000);

        readEvents(pauseStart + 1, pauseStart + 500, nowSeconds);
        advanceClock(5);
        assertThat(getEmptyPartitionSeconds()).isLessThan(pauseStart + 10);
    }

    @Test
    void followsLiveStreamAtOnceAndAfterPause() {
        long delaySeconds = 7200;
        readEvents(nowSeconds - delaySeconds);
        advanceClock(11);
        for (int pauseSeconds : new int[] {0, 0, 3, 0, 300, 0}) {
            advanceClock(pauseSeconds);
            long eventSeconds = nowSeconds - delaySeconds;
            readEvents(eventSeconds);
            advanceClock(1);
            assertThat(getEmptyPartitionSeconds())
                    .as("after a pause of %d s", pauseSeconds)
                    .isEqualTo(eventSeconds);
        }
    }

    @Test
    void closesWindowsAtOnceWhenLiveStreamResumesAfterLongPause() {
        readEvents(nowSeconds);
        advanceClock(5000);
        for (int index = 0; index < 30; index++) {
            long eventSeconds = nowSeconds;
            readEvents(eventSeconds);
            advanceClock(1);
            assertThat(computeWatermarkSeconds()).as("after event %d", index).isEqualTo(eventSeconds - 2);
        }
    }

    @Test
    void closesWindowOfOutlierOnlyAfterIdleTimeout() {
        readEvents(1000, 500_000, 1001);
        advanceClock(5);
        assertThat(computeWatermarkSeconds()).isEqualTo(1002);
        advanceClock(10);
        assertThat(computeWatermarkSeconds()).isEqualTo(500_001);
    }

    @Test
    void reportsLiveTimeWithoutEmptyPartition() {
        readEvents(1000);
        advanceClock(2);
        assertThat(partitions.createProgress().streamTime()).isEqualTo(CheckpointProgress.MIN_TIME);
        assertThat(partitions.createProgress().liveTime()).isEqualTo(1_000_000);
    }

    @Test
    void reportsProvisionalStreamTimeOnlyOnceCaughtUp() {
        readEvents(1000);
        assertThat(partitions.listPositions().toList().getFirst().streamTime()).isEqualTo(CheckpointProgress.MIN_TIME);
        advanceClock(2);
        assertThat(partitions.listPositions().toList().getFirst().streamTime()).isEqualTo(1_000_000);
    }

    private void readEvents(long... eventSeconds) {
        for (long second : eventSeconds) {
            event.eventTime = second * 1000;
            partitions.getPartition("in-0").streamTime().advanceForEvent(event, nowSeconds * 1000, 0);
        }
        // A check that finds lag ends the partition's caught-up period.
        partitions.applyEndOffsetCheck(
                List.of(new EndOffsetCheck.PartitionStatus("in-0", 0, new OffsetAndMetadata(1))),
                nowSeconds * 1000,
                CheckpointProgress.MIN_TIME);
    }

    /** Runs one sync and one end offset check for each second. */
    private void advanceClock(int seconds) {
        for (int second = 0; second < seconds; second++) {
            partitions.applyEndOffsetCheck(
                    List.of(
                            new EndOffsetCheck.PartitionStatus("in-0", 0, new OffsetAndMetadata(0)),
                            new EndOffsetCheck.PartitionStatus("in-1", 0, new OffsetAndMetadata(0))),
                    nowSeconds * 1000,
                    partitions.summarizeStreamTimes().getTimeForIdlePartition());
            nowSeconds++;
        }
    }

    /** Returns the watermark of windows of one second. */
    private long computeWatermarkSeconds() {
        WatermarkCombiner combiner = new WatermarkCombiner(PLAN, 0, List.of(), Set.of());
        combiner.addReport(
                0,
                () -> new ProgressReport(
                        1, new ReaderProgress(1, List.of(), List.of(partitions.createProgress()), List.of())));
        return new StreamWatermark(PLAN, PLAN.sources().getFirst())
                        .computeWatermark(combiner.getInputs(), time -> time + 1000)
                / 1000;
    }

    private long getEmptyPartitionSeconds() {
        return partitions.getPartition("in-1").streamTime().get() / 1000;
    }
}
