package io.eventd.projector;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The highest offset up to which each partition has ever been delivered to the target. Records below it are replays.
 * It is stored as the consumer group's committed offset, so that it survives data loss in the target.
 */
final class DeliveredOffsets {
    private static final long COMMIT_INTERVAL_NANOS = Duration.ofMillis(100).toNanos();

    private final Consumer<byte[], byte[]> consumer;
    private final ProjectionTarget target;
    private final Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    private Map<TopicPartition, OffsetAndMetadata> lastCommitted = Map.of();
    private long lastCommitNanos = System.nanoTime();

    DeliveredOffsets(Consumer<byte[], byte[]> consumer, ProjectionTarget target) {
        this.target = target;
        this.consumer = consumer;
    }

    /** Merges in the group's committed offsets, and returns the result for every one of {@code partitions}. */
    Map<TopicPartition, Long> loadOffsets(Set<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> committedOffsets = consumer.committed(partitions);
        Map<TopicPartition, Long> loaded = new HashMap<>();
        for (TopicPartition partition : partitions) {
            OffsetAndMetadata committed = committedOffsets.get(partition);
            if (committed != null) {
                advancePosition(partition, committed);
            }
            loaded.put(partition, getOffset(partition));
        }
        return loaded;
    }

    private long getOffset(TopicPartition partition) {
        OffsetAndMetadata position = positions.get(partition);
        return position == null ? 0 : position.offset();
    }

    /**
     * Returns the offset below which {@code records} are replays. Leader epochs never decrease within a log, so a record
     * below the delivered offset with a later epoch reuses an offset of a truncated log. The offset then goes back to it.
     */
    long findReplayEndOffset(TopicPartition partition, List<? extends ConsumerRecord<?, ?>> records) {
        OffsetAndMetadata delivered = positions.get(partition);
        if (delivered != null && delivered.leaderEpoch().isPresent()) {
            for (ConsumerRecord<?, ?> record : records) {
                if (record.offset() >= delivered.offset()) {
                    break;
                }
                if (record.leaderEpoch().orElse(-1) > delivered.leaderEpoch().get()) {
                    positions.put(partition, new OffsetAndMetadata(record.offset(), record.leaderEpoch(), ""));
                    break;
                }
            }
        }
        return getOffset(partition);
    }

    void advancePosition(TopicPartition partition, OffsetAndMetadata position) {
        if (position.offset() > getOffset(partition)) {
            positions.put(partition, position);
        }
    }

    void commitAsyncIfDue() {
        if (System.nanoTime() - lastCommitNanos <= COMMIT_INTERVAL_NANOS) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> offsets = collectAssignedOffsets();
        if (!offsets.equals(lastCommitted)) {
            lastCommitted = offsets;
            lastCommitNanos = System.nanoTime();
            consumer.commitAsync(offsets, (_, failure) -> {
                if (failure != null) {
                    lastCommitted = Map.of();
                }
            });
        }
    }

    void commitSync(Duration timeout) {
        consumer.commitSync(collectAssignedOffsets(), timeout);
    }

    private Map<TopicPartition, OffsetAndMetadata> collectAssignedOffsets() {
        Map<TopicPartition, OffsetAndMetadata> assigned = new HashMap<>(target.selectOffsetsToCommit(positions));
        assigned.keySet().retainAll(consumer.assignment());
        return assigned;
    }
}
