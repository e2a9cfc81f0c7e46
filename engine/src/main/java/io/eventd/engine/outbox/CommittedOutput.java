package io.eventd.engine.outbox;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The output that earlier runs of the job committed to Kafka, after all their transactions have committed or aborted.
 */
public interface CommittedOutput {
    interface ResultVisitor {
        void visit(MetricRecord record, long checkpointId, long timestamp);
    }

    interface RecordVisitor {
        /** Receives one record, whose {@code value} is null if it is a tombstone. */
        void visit(byte[] key, byte @Nullable [] value, long timestamp);
    }

    @Nullable
    CommitMarker findLastMarker(int keyGroup);

    @Nullable
    CheckpointProgress findLastProgress();

    /**
     * Visits all running totals, and the windowed results whose Kafka timestamp is at least {@code minTimestamp}. The
     * versions of one result are visited in order.
     */
    void forEachResult(long minTimestamp, ResultVisitor visitor);

    /** Returns a future that completes once the last marker of every key group, also of this run, satisfies {@code condition}. */
    CompletableFuture<Void> awaitMarkers(Predicate<CommitMarker> condition);

    /**
     * Visits the records of {@link #forEachResult}, including those of this run, on another thread. After an outage it
     * starts again from the first one.
     */
    CompletableFuture<Void> scanResults(long minTimestamp, RecordVisitor visitor);
}
