package io.eventd.engine.outbox;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.CommitMarker;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.output.OutputTopic;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.state.StageState;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transactional outbox: keeps output in keyed state until its Kafka transaction is committed. A restart aborts all
 * open transactions. The commit markers in the journal then show which batches were committed, and the rest are
 * replayed in order before any new output. Output that exceeds the bound on a transaction waits for later ones.
 */
final class Outbox {
    private static final Logger LOG = LoggerFactory.getLogger(Outbox.class);

    private final KeyGroupAssignment keyGroups;
    private final Consumer<SinkElement> sink;
    private final OutboxQueue[] queues;
    private final OutboxSender sender;

    /** For each queue, the id of the last marker that is known to be committed. */
    private final long[] committedMarkerIds;

    private final Deque<PendingTransaction> unconfirmedTransactions = new ArrayDeque<>();
    private final SecureRandom markerIdGenerator = new SecureRandom();
    private final long replayCount;
    private long lastCheckpointId;

    private static final class PendingTransaction {
        final long markerId;
        final long[] sentPositions;
        boolean committed;

        PendingTransaction(long markerId, long[] sentPositions) {
            this.markerId = markerId;
            this.sentPositions = sentPositions;
        }
    }

    /**
     * @param discardsCommittedOutput true for a rollback or reprocessing, when the journal may have markers that the
     *     restored state did not write
     */
    Outbox(
            KeyGroupAssignment keyGroups,
            StageState stageState,
            long restoredCheckpointId,
            boolean discardsCommittedOutput,
            long maxTransactionBytes,
            CommittedOutput committedOutput,
            Consumer<SinkElement> sink) {
        this.keyGroups = keyGroups;
        this.sink = sink;
        lastCheckpointId = restoredCheckpointId;
        queues = Arrays.stream(keyGroups.listKeyGroups())
                .mapToObj(keyGroup -> new OutboxQueue(stageState, keyGroup))
                .toArray(OutboxQueue[]::new);
        committedMarkerIds = new long[queues.length];
        Arrays.setAll(
                committedMarkerIds,
                index -> restoreQueue(
                        queues[index],
                        committedOutput.findLastMarker(keyGroups.firstKeyGroup() + index),
                        discardsCommittedOutput));
        long batchCount = Arrays.stream(queues)
                .mapToLong(queue -> queue.tail() - queue.head())
                .sum();
        replayCount = CommitMarker.sumOutboxReplayCounts(
                        Arrays.stream(keyGroups.listKeyGroups()), committedOutput::findLastMarker)
                + Long.signum(batchCount);
        sender = new OutboxSender(queues, maxTransactionBytes, batchCount > 0, sink);
        if (batchCount > 0) {
            LOG.info("Replaying {} uncommitted outbox batches from checkpoint {}", batchCount, restoredCheckpointId);
        }
    }

    private long restoreQueue(OutboxQueue queue, @Nullable CommitMarker lastMarker, boolean discardsCommittedOutput) {
        long markerId = lastMarker == null ? OutboxQueue.NO_MARKER : lastMarker.id();
        boolean isOwnMarker = queue.restoreState().contains(markerId);
        if (!isOwnMarker
                && !(discardsCommittedOutput && lastMarker != null && lastMarker.checkpointId() <= lastCheckpointId)) {
            throw createMismatchException(lastMarker);
        }
        if (lastMarker != null) {
            queue.discardCommittedBatches(lastMarker);
        }
        return markerId;
    }

    private FatalException createMismatchException(@Nullable CommitMarker lastMarker) {
        if (lastMarker == null) {
            return new FatalException("The journal has no record of the output that this state committed: the"
                    + " pipeline's topics were deleted, or this is another Kafka cluster. "
                    + FatalException.REPROCESS_HINT);
        }
        return StaleStateErrors.createStaleStateException(lastCheckpointId, lastMarker.checkpointId());
    }

    /** Visits the results that are not yet committed. */
    void forEachResult(CommittedOutput.ResultVisitor visitor) {
        forEachBatch(batch -> batch.decodeRecords().stream()
                .filter(record -> record.topic().containsResults())
                .forEach(record ->
                        visitor.visit(MetricRecord.parse(record.value()), batch.checkpointId(), Long.MAX_VALUE)));
    }

    /** Returns the last progress entry that is not yet committed. */
    @Nullable
    CheckpointProgress findLastProgress() {
        List<CheckpointProgress> entries = new ArrayList<>();
        forEachBatch(batch -> batch.decodeRecords().stream()
                .filter(record -> record.topic() == OutputTopic.JOURNAL)
                .forEach(record -> {
                    if (JournalCodec.decode(record.value()) instanceof CheckpointProgress progress) {
                        entries.add(progress);
                    }
                }));
        return entries.isEmpty() ? null : entries.getLast();
    }

    private void forEachBatch(Consumer<SinkElement.RecordBatch> action) {
        for (OutboxQueue queue : queues) {
            for (long position = queue.head(); position < queue.tail(); position++) {
                action.accept(queue.readBatch(position));
            }
        }
    }

    void addBatch(int keyGroup, ByteReader records) {
        SinkElement.RecordBatch batch = new SinkElement.RecordBatch(records, lastCheckpointId + 1);
        int queueIndex = keyGroup - keyGroups.firstKeyGroup();
        queues[queueIndex].addBatch(batch);
        sender.offerBatch(queueIndex, batch);
    }

    /** Discards the batches of committed transactions, and ends this checkpoint's transaction with a commit marker. */
    void prepareCheckpoint(long checkpointId, List<Long> pendingBackfillIds) {
        CommitMarker.Backlog backlog = sender.finishTransaction();
        while (!unconfirmedTransactions.isEmpty() && unconfirmedTransactions.peekFirst().committed) {
            PendingTransaction confirmed = unconfirmedTransactions.removeFirst();
            Arrays.fill(committedMarkerIds, confirmed.markerId);
            for (int index = 0; index < queues.length; index++) {
                queues[index].discardBefore(confirmed.sentPositions[index]);
            }
        }
        // The id is random, so that no other run writes the same one, and odd, so that it is never NO_MARKER.
        PendingTransaction transaction =
                new PendingTransaction(markerIdGenerator.nextLong() | 1, sender.copyPositions());
        unconfirmedTransactions.addLast(transaction);
        for (int index = 0; index < queues.length; index++) {
            List<Long> markerIds = new ArrayList<>(List.of(committedMarkerIds[index]));
            unconfirmedTransactions.forEach(pending -> markerIds.add(pending.markerId));
            queues[index].saveState(markerIds);
        }
        CommitMarker marker = new CommitMarker(
                transaction.markerId,
                checkpointId,
                keyGroups.firstKeyGroup(),
                keyGroups.lastKeyGroup(),
                replayCount,
                backlog,
                null,
                pendingBackfillIds);
        sink.accept(new SinkElement.TransactionEnd(marker, () -> transaction.committed = true));
        lastCheckpointId = checkpointId;
    }
}
