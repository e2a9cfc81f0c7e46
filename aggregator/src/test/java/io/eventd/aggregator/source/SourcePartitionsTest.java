package io.eventd.aggregator.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.upgrade.CommittedDefinitions;
import io.eventd.core.upgrade.RetainedInput;
import io.eventd.core.upgrade.UpgradePlanner;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.junit.jupiter.api.Test;

class SourcePartitionsTest {
    private static final Pipeline PIPELINE = PipelineFile.parse(
            "{name: p, source: {topics: [in]}, metrics: {m: {values: {n: count(*)}}}}", "p.yaml", Map.of());
    private static final SourceNode SOURCE = new SourceNode(PIPELINE.sources().getFirst());

    @Test
    void reportsLagOnlyIfLastCheckFoundLagOnEveryPartition() {
        SourcePartitions partitions = createTwoPartitions(InputMode.STREAM);
        assertThat(partitions.allHaveLag()).as("before the first check").isFalse();
        applyEndOffsetCheck(partitions, false);
        assertThat(partitions.allHaveLag()).isTrue();
        applyEndOffsetCheck(partitions, true);
        assertThat(partitions.allHaveLag()).as("with one partition caught up").isFalse();
        applyEndOffsetCheck(partitions, false);
        partitions.getPartition("in-0").markUnreachable();
        assertThat(partitions.allHaveLag()).as("after a failed check").isFalse();
    }

    @Test
    void boundedInputNeverReportsLag() {
        SourcePartitions partitions = createTwoPartitions(InputMode.FILES);
        applyEndOffsetCheck(partitions, false);
        assertThat(partitions.allHaveLag()).isFalse();
    }

    @Test
    void emptyPartitionFollowsOthersBeforeIdleTimeoutIfBackfillAwaitsStreamTime() {
        List<OffsetRange> ranges = List.of(new OffsetRange("in", 0, 0, 5), new OffsetRange("in", 1, 0, 0));
        DefinitionHistory history = UpgradePlanner.planReprocessWithoutState(
                        PIPELINE,
                        new CommittedDefinitions(DefinitionHistory.createInitial(PIPELINE), 1, null),
                        RetainedInput.ofCompleteLogs(ranges),
                        Instant.EPOCH)
                .definitions();
        JobSpec job = new JobSpec(PIPELINE, history, InputMode.STREAM);
        AssignedPartitions assigned =
                new AssignedPartitions(job.plan(), BackfillPlan.listAll(job), InputMode.STREAM, () -> 0);
        List<EndOffsetCheck.PartitionStatus> statuses = new ArrayList<>();
        for (OffsetRange range : ranges) {
            PartitionSplit split = new PartitionSplit(
                    "in",
                    range.partition(),
                    "id",
                    0,
                    range.endOffset(),
                    false,
                    PartitionStreamTime.State.INITIAL,
                    0,
                    null,
                    0,
                    List.of());
            assigned.addSplit(split);
            statuses.add(new EndOffsetCheck.PartitionStatus(
                    split.splitId(), range.endOffset(), new OffsetAndMetadata(range.endOffset())));
        }

        SourcePartitions partitions = assigned.listSources().getFirst();
        partitions.applyEndOffsetCheck(statuses, 0, 7000);
        partitions.applyEndOffsetCheck(statuses, 1000, 7000);

        assertThat(partitions.listPositions())
                .map(CheckpointProgress.PartitionPosition::streamTime)
                .containsExactly(CheckpointProgress.MIN_TIME, 7000L);
    }

    private static SourcePartitions createTwoPartitions(InputMode mode) {
        SourcePartitions partitions = new SourcePartitions(0, SOURCE, mode, () -> 0);
        for (int index = 0; index < 2; index++) {
            partitions.addSplit(new PartitionSplit(
                    "in", index, "id", 0, 0, false, PartitionStreamTime.State.INITIAL, 0, null, 0, List.of()));
        }
        return partitions;
    }

    private static void applyEndOffsetCheck(SourcePartitions partitions, boolean secondIsCaughtUp) {
        partitions.applyEndOffsetCheck(
                List.of(
                        new EndOffsetCheck.PartitionStatus("in-0", 0, new OffsetAndMetadata(1)),
                        new EndOffsetCheck.PartitionStatus("in-1", 0, new OffsetAndMetadata(secondIsCaughtUp ? 0 : 1))),
                0,
                CheckpointProgress.MIN_TIME);
    }
}
