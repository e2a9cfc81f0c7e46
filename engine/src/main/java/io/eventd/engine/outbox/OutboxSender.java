package io.eventd.engine.outbox;

import io.eventd.core.journal.CommitMarker;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Sends the outbox's batches to the sink, oldest checkpoint first, in transactions of bounded size. */
final class OutboxSender {
    /**
     * A replay may follow a transaction that timed out. Its transactions start this many times smaller than the bound
     * and then double, so that each attempt commits some output even if the broker is slow.
     */
    private static final int REPLAY_DIVISOR = 64;

    private final OutboxQueue[] queues;
    private final Consumer<SinkElement> sink;
    private final long maxTransactionBytes;

    /** For each queue, the position of the first batch that has not been sent. */
    private final long[] positions;

    private long limitBytes;
    private long sentBytes;

    /**
     * True while batches wait for a barrier. That includes the time until the first barrier: other subtasks may be
     * reading the journal to its high watermark, and an open transaction would block them forever.
     */
    private boolean deferring = true;

    private record QueueHead(int queueIndex, SinkElement.RecordBatch batch) {}

    OutboxSender(OutboxQueue[] queues, long maxTransactionBytes, boolean replaying, Consumer<SinkElement> sink) {
        this.queues = queues;
        this.sink = sink;
        this.maxTransactionBytes = maxTransactionBytes;
        positions = Arrays.stream(queues).mapToLong(OutboxQueue::head).toArray();
        limitBytes = replaying ? Math.ceilDiv(maxTransactionBytes, REPLAY_DIVISOR) : maxTransactionBytes;
    }

    /** Sends a batch that was just added to its queue, unless it must wait for a later transaction. */
    void offerBatch(int queueIndex, SinkElement.RecordBatch batch) {
        deferring |= sentBytes >= limitBytes;
        if (!deferring) {
            sendBatch(queueIndex, batch);
        }
    }

    /** Fills the transaction with waiting batches. Returns what remains unsent, or null if nothing does. */
    CommitMarker.@Nullable Backlog finishTransaction() {
        CommitMarker.Backlog backlog = deferring ? sendWaitingBatches() : null;
        deferring = backlog != null;
        sentBytes = 0;
        limitBytes = deferring ? Math.min(2 * limitBytes, maxTransactionBytes) : maxTransactionBytes;
        return backlog;
    }

    long[] copyPositions() {
        return positions.clone();
    }

    private CommitMarker.@Nullable Backlog sendWaitingBatches() {
        Queue<QueueHead> heads = new PriorityQueue<>(
                Comparator.comparingLong(head -> head.batch().checkpointId()));
        for (int queueIndex = 0; queueIndex < queues.length; queueIndex++) {
            addQueueHead(heads, queueIndex);
        }
        while (!heads.isEmpty() && sentBytes < limitBytes) {
            QueueHead head = heads.remove();
            sendBatch(head.queueIndex(), head.batch());
            addQueueHead(heads, head.queueIndex());
        }
        return heads.isEmpty()
                ? null
                : new CommitMarker.Backlog(
                        heads.element().batch().checkpointId(),
                        Arrays.stream(positions).boxed().toList());
    }

    private void addQueueHead(Queue<QueueHead> heads, int queueIndex) {
        if (positions[queueIndex] < queues[queueIndex].tail()) {
            heads.add(new QueueHead(queueIndex, queues[queueIndex].readBatch(positions[queueIndex])));
        }
    }

    private void sendBatch(int queueIndex, SinkElement.RecordBatch batch) {
        positions[queueIndex]++;
        sentBytes += batch.records().remaining();
        sink.accept(batch);
    }
}
