package io.eventd.aggregator.source;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/** The next offset of one partition for one consumer, which a {@link BatchEmitter} advances. */
interface ReadPosition {
    /** Advances the offset past {@code records}. The returned batch must be processed before the next checkpoint. */
    SourceElement.RecordBatch consumeRecords(
            List<ConsumerRecord<byte[], ByteBuffer>> records, SourceElement.SuspensionHandler suspensionHandler);

    /**
     * Moves the position back to a record that could not be processed yet.
     *
     * @param reason what it waits for, or null if that is not worth reporting yet
     */
    void rewindTo(ConsumerRecord<?, ?> record, @Nullable String reason);

    /** Advances past transaction markers and aborted records, which have offsets but are never delivered. */
    void skipTo(OffsetAndMetadata position);
}
