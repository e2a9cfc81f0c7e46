package io.eventd.aggregator.source;

import io.eventd.core.FatalException;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Queries the broker for the end offset and the topic id of each split. Its calls block. */
final class EndOffsetCheck implements AutoCloseable {
    static final int TIMEOUT_MILLIS = 5000;
    private final Admin admin;

    /**
     * @param nextOffset the split's offset before the check
     * @param logEnd the high watermark and the current leader epoch
     */
    record PartitionStatus(String splitId, long nextOffset, OffsetAndMetadata logEnd) {
        boolean caughtUp() {
            return nextOffset >= logEnd.offset();
        }
    }

    EndOffsetCheck(KafkaClientFactory clients) {

        admin = clients.createAdmin();
    }

    List<PartitionStatus> checkSplits(List<PartitionSplit> splits) {
        verifyTopicIds(splits);
        Map<TopicPartition, OffsetAndMetadata> logEnds = TopicAdmin.fetchLogEnds(
                admin,
                splits.stream().map(PartitionSplit::topicPartition).toList(),
                new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS));
        return splits.stream()
                .map(split -> new PartitionStatus(
                        split.splitId(),
                        split.nextOffset(),
                        Objects.requireNonNull(logEnds.get(split.topicPartition()))))
                .toList();
    }

    /**
     * A different topic id is fatal. A missing topic only fails this check, because a starting broker may not know it
     * yet.
     */
    private void verifyTopicIds(List<PartitionSplit> splits) {
        Map<String, TopicDescription> topics = KafkaFutures.await(admin.describeTopics(
                        splits.stream().map(PartitionSplit::topic).collect(Collectors.toSet()),
                        new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                .allTopicNames());
        for (PartitionSplit split : splits) {
            TopicDescription topic = topics.get(split.topic());
            if (topic != null && !topic.topicId().toString().equals(split.topicId())) {
                throw new FatalException("The input topic " + split.topic() + " was deleted and created again,"
                        + " so the saved offsets are not valid for it. " + FatalException.REPROCESS_HINT);
            }
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
