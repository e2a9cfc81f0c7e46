package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.engine.InputMode;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

/** The time that a partition reports for trailing windows, on a fake clock. */
class CurrentTimeTest {
    private static final PipelinePlan PLAN = PipelinePlan.of(PipelineFile.parse(
            "{name: p, source: {topics: [in]}, metrics: {m: {window: {last: 1m}, values: {n: count(*)}}}}",
            "p.yaml",
            Map.of()));

    private long nowMillis = 1_000_000;
    private final SourcePartitions partitions =
            new SourcePartitions(0, PLAN.sources().getFirst(), InputMode.STREAM, () -> nowMillis);
    private final PartitionSplitState partition = partitions.addSplit(
            new PartitionSplit("in", 0, "id", 0, 0, false, PartitionStreamTime.State.INITIAL, 0, null, 0, List.of()));

    @Test
    void followsWallClockInEmptyPartition() {
        assertThat(getCurrentTime()).isEqualTo(MIN_TIME);
        checkEndOffset(0, 0);
        checkEndOffset(0, 0);
        assertThat(getCurrentTime()).isEqualTo(nowMillis);
    }

    @Test
    void followsWallClockInLiveStreamThatAlwaysHasLag() {
        for (int offset = 0; offset < 5; offset++) {
            checkEndOffset(offset, offset + 1);
        }
        assertThat(getCurrentTime()).isEqualTo(nowMillis - 1000);
    }

    @Test
    void followsStreamTimeDuringBacklog() {
        partition.streamTime().advanceTo(777);
        for (int offset = 0; offset <= 10; offset++) {
            checkEndOffset(offset, 10 + offset);
            assertThat(getCurrentTime()).isEqualTo(777);
        }
        checkEndOffset(20, 20);
        assertThat(getCurrentTime()).isEqualTo(nowMillis);
    }

    /** Advances the clock by a second. */
    private void checkEndOffset(long nextOffset, long endOffset) {
        nowMillis += 1000;
        partition.skipTo(new OffsetAndMetadata(nextOffset));
        partitions.applyEndOffsetCheck(
                List.of(new EndOffsetCheck.PartitionStatus("in-0", nextOffset, new OffsetAndMetadata(endOffset))),
                nowMillis,
                MIN_TIME);
    }

    private long getCurrentTime() {
        return partitions.createProgress().currentTime();
    }
}
