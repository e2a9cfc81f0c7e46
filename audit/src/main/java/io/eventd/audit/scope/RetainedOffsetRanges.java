package io.eventd.audit.scope;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The offset ranges that Kafka retains of an output topic.
 *
 * @param retentionBound an upper bound on the times (or checkpoint ids) of the deleted records, or {@link
 *     #NONE_DELETED}
 */
public record RetainedOffsetRanges(
        Map<TopicPartition, Long> startOffsets, Map<TopicPartition, Long> endOffsets, long retentionBound) {
    public static final long NONE_DELETED = Long.MIN_VALUE / 2;

    /**
     * Returns the committed records of an output topic.
     *
     * @param measure yields the retention bound; must not decrease within a partition
     */
    public static RetainedOffsetRanges ofOutput(
            TopicReader reader, String topic, ToLongFunction<ConsumerRecord<byte[], byte[]>> measure) {
        List<TopicPartition> partitions = reader.listPartitions(topic);
        Map<TopicPartition, Long> endOffsets = reader.fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET);
        Map<TopicPartition, Long> startOffsets = reader.fetchStartOffsets(partitions);
        long retentionBound = NONE_DELETED;
        for (TopicPartition partition : partitions) {
            long start = startOffsets.getOrDefault(partition, 0L);
            if (start > 0) {
                retentionBound = Math.max(
                        retentionBound,
                        sampleMaximum(reader, partition, start, endOffsets.getOrDefault(partition, 0L), 1, measure));
            }
        }
        return new RetainedOffsetRanges(startOffsets, endOffsets, retentionBound);
    }

    public boolean isComplete() {
        return retentionBound == NONE_DELETED;
    }

    static long sampleMaximum(
            TopicReader reader,
            TopicPartition partition,
            long start,
            long end,
            long sampleSize,
            ToLongFunction<ConsumerRecord<byte[], byte[]>> measure) {
        LongSummaryStatistics sample = new LongSummaryStatistics();
        reader.readWhile(Map.of(partition, start), Map.of(partition, end), record -> {
            sample.accept(measure.applyAsLong(record));
            return sample.getCount() < sampleSize;
        });
        return sample.getCount() == 0 ? CheckpointProgress.MAX_TIME : sample.getMax();
    }
}
