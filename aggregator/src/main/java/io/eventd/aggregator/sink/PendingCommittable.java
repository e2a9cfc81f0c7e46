package io.eventd.aggregator.sink;

import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * A transaction that awaits the completion of its checkpoint. Only the task attempt that wrote it may commit it; after
 * a restart it is aborted and the outbox replays its records. No commit can therefore overtake a lost one.
 *
 * @param kafkaCommittable null if this was restored from a checkpoint
 */
public record PendingCommittable(@Nullable KafkaCommittable kafkaCommittable, Runnable onCommitted) {
    static final class Serializer implements SimpleVersionedSerializer<PendingCommittable> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(PendingCommittable committable) {
            return new byte[0];
        }

        @Override
        public PendingCommittable deserialize(int version, byte[] serialized) {
            return new PendingCommittable(null, () -> {});
        }
    }
}
