package io.eventd.projector;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The records of one write to a {@link ProjectionTarget}. */
public interface ProjectionBatch {
    /**
     * Adds a record, or ignores one that the target does not need. Returns false if it is unparsable, which is fatal.
     */
    boolean add(ConsumerRecord<byte[], byte[]> record);

    boolean isFull();

    /**
     * Starts the write. The consumer sends further batches before it awaits this one, so a target that returns early
     * must apply batches in order, and none after one that failed. An empty batch is sent every second on idle topics,
     * so that the target can detect data loss.
     *
     * @param fromOffsets the next offset and leader epoch of every assigned partition before this batch
     * @param toOffsets the same after this batch
     */
    PendingWrite send(
            Map<TopicPartition, OffsetAndMetadata> fromOffsets, Map<TopicPartition, OffsetAndMetadata> toOffsets);

    /** A batch in flight. */
    @FunctionalInterface
    interface PendingWrite {
        /** Blocks until the write completes. Returns false if the target rejected the batch and applied none of it. */
        boolean awaitApplied();
    }
}
