package io.eventd.audit.scope;

import io.eventd.core.journal.Backfill;
import io.eventd.core.journal.OffsetRange;
import io.eventd.core.repair.RepairIndex;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The input up to the audited checkpoint, as far as it still exists. */
public interface AuditedInput {
    InputRetention getRetention();

    /** Passes the records of each partition in offset order. */
    void readRecords(Consumer<ConsumerRecord<byte[], byte[]>> consumer);

    /** Passes the retained records of {@code range} in offset order. */
    void readRange(OffsetRange range, Consumer<ConsumerRecord<byte[], byte[]>> consumer);

    /** Returns the corrections that {@code backfill} reads in place of their events. */
    RepairIndex readRepairs(Backfill backfill);

    /** Returns true if the aggregator has read {@code offset}, and its record may no longer exist. */
    boolean mayLackRecord(AuditCheckpoint.AuditedPartition audited, long offset);
}
