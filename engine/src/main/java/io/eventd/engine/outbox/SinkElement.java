package io.eventd.engine.outbox;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.CommitMarker;
import io.eventd.engine.output.OutputRecord;
import java.util.List;

/** What the outbox stage emits to its chained sink. */
public sealed interface SinkElement {
    /** Serialized {@link OutputRecord}s, and the checkpoint that produced them. */
    record RecordBatch(ByteReader records, long checkpointId) implements SinkElement {
        public List<OutputRecord> decodeRecords() {
            return OutputRecord.decodeAll(records);
        }
    }

    /**
     * The last element of a transaction.
     *
     * @param onCommitted called on the task thread after the broker has committed the transaction
     */
    record TransactionEnd(CommitMarker marker, Runnable onCommitted) implements SinkElement {}
}
