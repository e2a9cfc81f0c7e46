package io.eventd.aggregator.source;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.kafka.TruncationDetector;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The checkpointed state of one input partition.
 *
 * @param topicId Kafka's topic id, which detects a topic that was deleted and recreated
 * @param awaitingInitialStreamTime true if the partition was added to a source that was being read, and has no stream time yet
 * @param currentRulesOffset the records before this offset were read by eventd 0.1
 * @param leaderEpoch the leader epoch at {@code nextOffset}, which detects log truncation; null until the broker is asked
 * @param snapshotEndOffset see {@link CheckpointProgress.PartitionPosition}
 * @param backfills the position of each backfill that has a range in this partition
 */
public record PartitionSplit(
        String topic,
        int partition,
        String topicId,
        long startOffset,
        long nextOffset,
        boolean awaitingInitialStreamTime,
        PartitionStreamTime.State streamTimeState,
        long currentRulesOffset,
        @Nullable Integer leaderEpoch,
        long snapshotEndOffset,
        List<BackfillPosition> backfills)
        implements SourceSplit {

    /** Returns the topic in a {@link #splitId}. */
    static String parseTopic(String splitId) {
        return splitId.substring(0, splitId.lastIndexOf('-'));
    }

    TopicPartition topicPartition() {
        return new TopicPartition(topic, partition);
    }

    OffsetAndMetadata toFetchPosition() {
        return TruncationDetector.createPosition(nextOffset, leaderEpoch);
    }

    CheckpointProgress.PartitionPosition toPosition(boolean idle, @Nullable String waitReason) {
        return new CheckpointProgress.PartitionPosition(
                topic,
                partition,
                startOffset,
                nextOffset,
                streamTimeState.getConfirmedStreamTime(),
                idle,
                currentRulesOffset,
                waitReason,
                snapshotEndOffset);
    }

    @Override
    public String splitId() {
        return topicPartition().toString();
    }
}
