package io.eventd.audit.model;

import io.eventd.audit.scope.AuditCheckpoint;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Records the outcome of each event of one source in one {@link ReadScope}. */
sealed interface RecordClassifier permits EventClassifier, TableRecordClassifier {
    /**
     * Accepts the records of each partition in offset order.
     *
     * @param schemaWasUnknown whether the aggregator rejected the record for its schema id
     */
    void accept(
            AuditCheckpoint.AuditedPartition audited, ConsumerRecord<byte[], byte[]> record, boolean schemaWasUnknown);
}
