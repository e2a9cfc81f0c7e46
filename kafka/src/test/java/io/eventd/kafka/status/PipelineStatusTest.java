package io.eventd.kafka.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import io.eventd.core.journal.EventCounters;
import io.eventd.kafka.status.PipelineStatus.PartitionStatus;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.json.JsonMapper;

class PipelineStatusTest {
    private static final TopicPartition FIRST = new TopicPartition("events", 0);
    private static final TopicPartition SECOND = new TopicPartition("events", 1);

    @Test
    void countsInputLagFromCommittedOffsetOrStartOffset() {
        CheckpointProgress progress = new CheckpointProgress(
                1,
                0,
                List.of(),
                0,
                Map.of(),
                List.of(new PartitionPosition("events", 0, 0, 40, 500, true)),
                EventCounters.ZERO,
                Map.of(),
                List.of());

        assertThat(PartitionStatus.of(FIRST, progress, 10, 100))
                .isEqualTo(new PartitionStatus("events", 0, 60, 500L, true));
        assertThat(PartitionStatus.of(FIRST, progress, 70, 100).lag()).isEqualTo(30);
        assertThat(PartitionStatus.of(SECOND, progress, 10, 100))
                .isEqualTo(new PartitionStatus("events", 1, 90, null, false));
    }

    @Test
    void countsProjectorLagFromStartOffsetForUnstartedPartition() {
        ResultTopicOffsets offsets =
                new ResultTopicOffsets(Map.of(FIRST, 0L, SECOND, 10L), Map.of(FIRST, 100L, SECOND, 15L));

        assertThat(offsets.computeLag(Map.of(FIRST, 98L))).isEqualTo(7);
        assertThat(offsets.computeLag(Map.of(FIRST, 120L, SECOND, 15L))).isZero();
    }

    @ParameterizedTest
    @CsvSource({"null,14000,true", "null,16000,false", "1000,16000,false", "60000,170000,true", "60000,190000,false"})
    void followsCheckpointIntervalInStalenessLimit(String intervalMillis, long ageMillis, boolean expectedRecent) {
        String json = "{\"at\":%d,\"committedAt\":0,\"checkpointInterval\":%s}".formatted(ageMillis, intervalMillis);
        assertThat(JsonMapper.shared().readValue(json, PipelineStatus.class).hasRecentCheckpoint())
                .isEqualTo(expectedRecent);
    }

    @Test
    void roundTripsDocumentedJsonFields() {
        String json = """
                {"pipeline":"p","at":9,"committedAt":8,"checkpointInterval":1000,"clock":7,\
                "counts":{"counted":1,"filtered":2,"duplicates":3,"deadLetters":4,"skipped":5,"partlyCounted":0,"lateInStream":0},\
                "sources":[{"name":"s","topics":["events"],"unread":6,"clock":7,"outOfOrder":2,"idleTimeout":3}],\
                "partitions":[{"topic":"events","partition":0,"unread":6,"clock":7,"idle":false}],\
                "metrics":[{"name":"m","sources":["s"],"closedThrough":5,"holdUp":{"cause":"WALL_CLOCK","source":null,"partition":null}}],\
                "backfills":[{"metrics":["m"],"phase":"reading","read":3,"total":4}],\
                "firstWindows":{"m":60000},\
                "laggingMetrics":{"m":5},\
                "redis":{"lag":1,"closedThrough":2,"fault":"evicted"},"warnings":["w"]}""";

        PipelineStatus status = JsonMapper.shared().readValue(json, PipelineStatus.class);
        assertThat(JsonMapper.shared().writeValueAsString(status)).isEqualTo(json);
    }

    @Test
    void readsReleasedReportWithoutSourcesAndMetrics() {
        PipelineStatus status = JsonMapper.shared().readValue("{\"at\":0}", PipelineStatus.class);

        assertThat(status.sources()).isEmpty();
        assertThat(status.metrics()).isEmpty();
    }
}
