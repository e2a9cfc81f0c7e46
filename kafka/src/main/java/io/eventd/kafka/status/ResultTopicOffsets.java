package io.eventd.kafka.status;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** The offsets of the metrics and totals topics at one point in time. */
public record ResultTopicOffsets(Map<TopicPartition, Long> startOffsets, Map<TopicPartition, Long> endOffsets) {
    public static ResultTopicOffsets fetch(Pipeline pipeline, TopicReader reader, EndOffsetMode endOffsetMode) {
        List<TopicPartition> partitions = new ArrayList<>(reader.listPartitions(pipeline.metricsTopic()));
        partitions.addAll(reader.listPartitions(pipeline.totalsTopic()));
        return new ResultTopicOffsets(
                reader.fetchStartOffsets(partitions), reader.fetchEndOffsets(partitions, endOffsetMode));
    }

    /**
     * Returns the number of offsets, including transaction markers, that a target has yet to apply. A partition that is
     * absent from {@code appliedOffsets} counts from its start offset.
     */
    public long computeLag(Map<TopicPartition, Long> appliedOffsets) {
        long lag = 0;
        for (Map.Entry<TopicPartition, Long> end : endOffsets.entrySet()) {
            long applied = appliedOffsets.getOrDefault(end.getKey(), startOffsets.getOrDefault(end.getKey(), 0L));
            lag += Math.max(0, end.getValue() - applied);
        }
        return lag;
    }
}
