package io.eventd.aggregator.source;

import io.eventd.core.event.SchemaPendingException;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What the source reader emits to its chained operator: its {@link AssignedPartitions} once, then record batches. Both
 * run on the task thread, so the operator sees exactly the offsets and stream times that a checkpoint stores.
 */
public sealed interface SourceElement permits AssignedPartitions, SourceElement.RecordBatch, SourceElement.BackfillEnd {
    /** Consecutive records of one partition, and the partition's stream time, which the receiver advances. */
    record RecordBatch(
            RecordRoute route,
            int sourceIndex,
            List<ConsumerRecord<byte[], ByteBuffer>> records,
            PartitionStreamTime streamTime,
            long snapshotEndOffset,
            SuspensionHandler suspensionHandler)
            implements SourceElement {}

    /** Says which part of the plan receives a batch. */
    sealed interface RecordRoute {
        /** Live input, with the backfills that are still reading its partition. */
        record Live(Set<Long> unreadBackfillIds) implements RecordRoute {}

        record ToBackfill(long backfillId) implements RecordRoute {}
    }

    /** Follows the last batch of a backfill in one partition. */
    record BackfillEnd() implements SourceElement {}

    /** Takes back the records of a batch from the first one whose schema is pending, to emit them again later. */
    interface SuspensionHandler {
        void suspend(List<ConsumerRecord<byte[], ByteBuffer>> remainingRecords, SchemaPendingException cause);
    }
}
