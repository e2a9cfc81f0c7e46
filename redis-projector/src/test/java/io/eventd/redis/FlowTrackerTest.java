package io.eventd.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.journal.InputProgress;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.status.KafkaStatus;
import io.eventd.kafka.status.PipelineStatus;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.redis.store.FlowReport;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class FlowTrackerTest {
    private static final TopicPartition EVENTS = new TopicPartition("events", 0);
    private static final TopicPartition RESULTS = new TopicPartition("p-metrics", 0);
    private static final Pipeline PIPELINE = PipelineFile.parse(
            "{name: p, source: {topics: [events]}, metrics: {all: {values: {n: count(*)}}}}", "p.yaml", Map.of());

    private final FlowTracker tracker = new FlowTracker();

    @Test
    void reportsFastStreamWithConstantLagAsCurrentOnceThatLagIsRead() {
        assertThat(addSample(1, 100_000, 150_000).inputBehind()).isTrue();
        assertThat(addSample(2, 200_000, 150_000).inputBehind()).isTrue();
        for (int second = 3; second < 20; second++) {
            FlowReport flow = addSample(second, second * 100_000L, 150_000);
            assertThat(flow.inputBehind()).isFalse();
            assertThat(flow.redisBehind()).isFalse();
            assertThat(flow.sourceRates()).containsEntry("source", 100_000.0);
        }
    }

    @Test
    void reportsSmallLagThatIsNotReadAsBehind() {
        addSample(1, 10, 0);
        assertThat(addSample(2, 10, 1).inputBehind()).isFalse();
        assertThat(addSample(6, 10, 1).inputBehind()).isTrue();
        assertThat(addSample(7, 11, 0).inputBehind()).isFalse();
    }

    @Test
    void reportsOpenTransactionAsBehindOnlyAfterItCommits() {
        assertThat(addSample(1, 10, 500, 10).inputBehind()).isFalse();
        assertThat(addSample(30, 10, 900, 10).inputBehind()).isFalse();
        assertThat(addSample(31, 10, 901, 911).inputBehind()).isFalse();
        assertThat(addSample(35, 10, 901, 911).inputBehind()).isTrue();
    }

    @Test
    void reportsRedisAsBehindAfterItsOffsetsGoBack() {
        addSample(1, 10, 0);
        assertThat(tracker.addSample(createStatus(2, 10, 0), Map.of(), Map.of(RESULTS, 3L))
                        .redisBehind())
                .isTrue();
    }

    private FlowReport addSample(int second, long nextOffset, long lag) {
        return addSample(second, nextOffset, lag, nextOffset + lag);
    }

    private FlowReport addSample(int second, long nextOffset, long lag, long stableEndOffset) {
        return tracker.addSample(
                createStatus(second, nextOffset, lag), Map.of(EVENTS, stableEndOffset), Map.of(RESULTS, nextOffset));
    }

    private static KafkaStatus createStatus(int second, long nextOffset, long lag) {
        var position = new CheckpointProgress.PartitionPosition("events", 0, 0, nextOffset, 0, false, 0, null, 0);
        return new KafkaStatus(
                second * 1000L,
                DefinitionHistory.createInitial(PIPELINE).currentEpoch(),
                new CheckpointProgress(
                        second,
                        second * 1000L,
                        List.of(new InputProgress(List.of("events"), 0, null, null)),
                        0,
                        Map.of(),
                        List.of(position),
                        EventCounters.ZERO,
                        Map.of(),
                        List.of()),
                CheckpointInterval.DEFAULT,
                0,
                List.of(new PipelineStatus.PartitionStatus("events", 0, lag, 0L, false)),
                List.of(),
                new ResultTopicOffsets(Map.of(RESULTS, 0L), Map.of(RESULTS, nextOffset)),
                List.of());
    }
}
