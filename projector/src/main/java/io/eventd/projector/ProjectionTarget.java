package io.eventd.projector;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * An external system that a {@link Projector} writes results to.
 *
 * <p>Delivery is at least once, and in order within a partition. After a rebalance, a retriable failure or a rejected
 * batch, the consumer abandons the batches in flight and restarts from {@link #resolveStartOffsets}. A target achieves
 * exactly-once results by making its writes idempotent, or by storing the offsets atomically with them.
 *
 * <p>A target, its batches and its workers throw {@link TargetUnavailableException} for a failure that a retry may fix,
 * and {@link io.eventd.core.FatalException} to stop the projector. Start offsets and batches are requested by one
 * thread.
 */
public interface ProjectionTarget extends AutoCloseable {
    /** The target's type and address for log messages, without credentials. */
    String description();

    /** Each target has its own group, so that a slow target delays no other. */
    String consumerGroupId();

    /** The most records that one poll returns, and so the most that one batch has. */
    default int maxBatchRecords() {
        return 1000;
    }

    /** Called at startup until it succeeds, possibly before Kafka is reachable. */
    void checkConnection();

    /**
     * Returns the offset to consume next in each assigned partition, or empty to be called again after one poll.
     * Log truncation before an offset is detected only if it has its leader epoch.
     *
     * @param deliveredOffsets for each assigned partition, the highest offset that the consumer group is known to have
     *     delivered up to, or 0
     * @param consumer for offset lookups only
     */
    Optional<Map<TopicPartition, OffsetAndMetadata>> resolveStartOffsets(
            Map<TopicPartition, Long> deliveredOffsets, Consumer<?, ?> consumer);

    /**
     * Returns what to commit to the consumer group, for a target that tracks its own positions there.
     *
     * @param deliveredPositions the highest positions that have been delivered
     */
    default Map<TopicPartition, OffsetAndMetadata> selectOffsetsToCommit(
            Map<TopicPartition, OffsetAndMetadata> deliveredPositions) {
        return deliveredPositions;
    }

    /** {@code replay} is true if the batch's records were delivered before, so notifications must not be repeated. */
    ProjectionBatch createBatch(boolean replay);

    /** Returns instructions for the operator that make the projector resume {@code partition} at {@code offset}. */
    String describeSeekRemedy(TopicPartition partition, long offset);

    /** Returns instructions for the operator that make the projector rebuild this target from Kafka. */
    String describeRebuildRemedy();

    /**
     * Returns the target's background tasks by thread name. Each is created and run on its own thread.
     *
     * @param assignedPartitions a live, thread-safe view of this instance's partitions
     */
    default Map<String, Supplier<Worker>> createWorkers(Set<TopicPartition> assignedPartitions) {
        return Map.of();
    }

    /** Called after all threads have ended. */
    @Override
    void close();
}
