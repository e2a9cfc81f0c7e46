package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.engine.InputMode;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which sources an idle partition follows. The sources a and b share a metric, as do b and c. */
class AssignedPartitionsTest {
    private static final PipelinePlan PLAN = PipelinePlan.of(PipelineFile.parse("""
            name: p
            sources: {a: {topics: [a]}, b: {topics: [b]}, c: {topics: [c]}, d: {topics: [d]}}
            metrics:
              ab: {from: [a, b], values: {n: count(*)}}
              bc: {from: [b, c], values: {n: count(*)}}
              d: {from: d, values: {n: count(*)}}
            """, "p.yaml", Map.of()));
    private static final StreamTimeSummary EMPTY_PARTITION = StreamTimeSummary.of(MIN_TIME, MIN_TIME, true, MAX_TIME);

    private final AssignedPartitions partitions = new AssignedPartitions(PLAN, List.of(), InputMode.STREAM, () -> 0);

    @Test
    void followsOnlySourcesThatShareMetric() {
        assertThat(findIdleTimes(createActive(900), EMPTY_PARTITION, EMPTY_PARTITION, EMPTY_PARTITION))
                .containsExactly(900L, 900L, MIN_TIME, MIN_TIME);
    }

    @Test
    void backlogInOneUnionDoesNotDelayAnother() {
        assertThat(findIdleTimes(createActive(900), EMPTY_PARTITION, createActive(100), createActive(5)))
                .containsExactly(900L, 900L, 100L, 5L);
    }

    @Test
    void doesNotPassOnTimeTakenFromAnotherSource() {
        StreamTimeSummary follower = StreamTimeSummary.of(900, 200, true, MAX_TIME);

        assertThat(findIdleTimes(createActive(900), follower, EMPTY_PARTITION, EMPTY_PARTITION)
                        .get(2))
                .isEqualTo(200);
    }

    @Test
    void followsBurstOfAnotherSourceOnlyToItsLimit() {
        StreamTimeSummary burst = StreamTimeSummary.of(900, 900, false, 300);

        assertThat(findIdleTimes(burst, EMPTY_PARTITION, EMPTY_PARTITION, EMPTY_PARTITION)
                        .get(1))
                .isEqualTo(300);
    }

    @Test
    void dropsSplitOfRemovedSource() {
        var split = new PartitionSplit(
                "removed", 0, "id", 0, 0, false, PartitionStreamTime.State.INITIAL, 0, null, 0, List.of());

        assertThat(partitions.addSplit(split)).isFalse();
        assertThat(partitions.createProgress(1).partitions()).isEmpty();
    }

    private static StreamTimeSummary createActive(long streamTime) {
        return StreamTimeSummary.of(streamTime, streamTime, false, MAX_TIME);
    }

    private List<Long> findIdleTimes(StreamTimeSummary... summaries) {
        List<Integer> sourceIndexes =
                IntStream.range(0, summaries.length).boxed().toList();
        StreamTimesBySource streamTimes = new StreamTimesBySource(
                sourceIndexes.stream().collect(Collectors.toMap(index -> index, index -> summaries[index])));
        return sourceIndexes.stream()
                .map(index -> partitions.findTimeForIdlePartitions(index, streamTimes))
                .toList();
    }
}
