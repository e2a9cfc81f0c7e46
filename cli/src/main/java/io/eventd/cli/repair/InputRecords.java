package io.eventd.cli.repair;

import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The pipeline's retained input. */
@FunctionalInterface
public interface InputRecords {
    /** Returns empty if Kafka has deleted the record. */
    Optional<ConsumerRecord<byte[], byte[]>> findRecord(EventPosition position);
}
