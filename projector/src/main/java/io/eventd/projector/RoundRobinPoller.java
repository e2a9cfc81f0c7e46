package io.eventd.projector;

import io.eventd.kafka.ConsumerRecordAdapter;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/**
 * Polls the assigned partitions round-robin. A Kafka consumer returns all fetched records of one partition before it
 * starts the next, so the first results of a transaction would otherwise wait for most of a large window.
 */
final class RoundRobinPoller {
    private final Consumer<byte[], byte[]> consumer;
    private final int maxPollRecords;

    /** The partitions of the last poll if it returned the maximum number of records; otherwise empty. */
    private Set<TopicPartition> lastServedPartitions = Set.of();

    /** True if the other partitions had no records when {@link #lastServedPartitions} were last paused. */
    private boolean othersWereEmpty;

    RoundRobinPoller(Consumer<byte[], byte[]> consumer, int maxPollRecords) {
        this.maxPollRecords = maxPollRecords;
        this.consumer = consumer;
    }

    ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        boolean pollsOthersFirst = !lastServedPartitions.isEmpty() && !othersWereEmpty;
        ConsumerRecords<byte[], byte[]> records = pollsOthersFirst ? pollOtherPartitions() : ConsumerRecords.empty();
        if (ConsumerRecordAdapter.isEmptyPoll(records)) {
            othersWereEmpty |= pollsOthersFirst;
            records = consumer.poll(timeout);
        }
        Set<TopicPartition> servedPartitions = records.count() < maxPollRecords ? Set.of() : records.partitions();
        othersWereEmpty &= servedPartitions.equals(lastServedPartitions);
        lastServedPartitions = servedPartitions;
        return records;
    }

    private ConsumerRecords<byte[], byte[]> pollOtherPartitions() {
        Set<TopicPartition> pausedPartitions = new HashSet<>(lastServedPartitions);
        pausedPartitions.retainAll(consumer.assignment());
        pausedPartitions.removeAll(consumer.paused());
        consumer.pause(pausedPartitions);
        try {
            return consumer.poll(Duration.ZERO);
        } finally {
            // A rebalance during the poll may have revoked some of them.
            pausedPartitions.retainAll(consumer.assignment());
            consumer.resume(pausedPartitions);
        }
    }
}
