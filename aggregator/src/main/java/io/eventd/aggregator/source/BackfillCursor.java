package io.eventd.aggregator.source;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.journal.OffsetRange;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.watermark.BackfillSourceProgress;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The position of one backfill in one partition. It belongs to the partition's split, so it is checkpointed and reassigned with
 * it, and is on the same thread as live input.
 *
 * <p>It ends at the cutover offset. In a table it reads on until it reaches live input, which only then feeds the backfill's
 * instance of the table, so that this receives the partition's changes in order.
 */
final class BackfillCursor implements ReadPosition {
    private final BackfillPlan backfill;
    private final PartitionSplitState live;
    private final long cutoverOffset;
    private final boolean hasEmptyRange;
    private final boolean readsTable;
    private final boolean lacksInputProgress;
    private final PartitionStreamTime streamTime;
    private long nextOffset;
    private boolean finished;
    private boolean failed;

    /** @param restored null if the backfill is new */
    BackfillCursor(
            BackfillPlan backfill,
            OffsetRange range,
            @Nullable BackfillPosition restored,
            PartitionSplitState live,
            boolean readsTable,
            LongSupplier wallClock) {
        this.backfill = backfill;
        this.live = live;
        this.readsTable = readsTable;
        cutoverOffset = range.endOffset();
        hasEmptyRange = range.startOffset() == cutoverOffset;
        lacksInputProgress = !readsTable && backfill.lacksInputProgress();
        streamTime = new PartitionStreamTime(
                restored == null ? PartitionStreamTime.State.INITIAL : restored.streamTimeState(), wallClock);
        nextOffset = restored == null ? range.startOffset() : restored.nextOffset();
        finished = restored == null ? nextOffset >= getEndOffset() : restored.finished();
    }

    long backfillId() {
        return backfill.id();
    }

    TopicPartition topicPartition() {
        return live.topicPartition();
    }

    long nextOffset() {
        return nextOffset;
    }

    boolean readsTable() {
        return readsTable;
    }

    boolean isFinished() {
        return finished;
    }

    /** Without state, live input continues the backfill's stream time and its dedupe ids, so it must wait for them. */
    boolean blocksLiveInput() {
        return !finished && backfill.backfill().withoutState();
    }

    /** Returns true if the job lacks the progress of the previous one, and the partition has had no record since. */
    boolean awaitsLiveInput() {
        return lacksInputProgress && finished && live.nextOffset() == cutoverOffset;
    }

    /** Returns true if it {@link #awaitsLiveInput} in a partition that had no record to read either. */
    boolean awaitsFirstRecord() {
        return hasEmptyRange && awaitsLiveInput();
    }

    private long getEndOffset() {
        return readsTable ? live.nextOffset() : cutoverOffset;
    }

    @Override
    public SourceElement.RecordBatch consumeRecords(
            List<ConsumerRecord<byte[], ByteBuffer>> records, SourceElement.SuspensionHandler suspensionHandler) {
        long endOffset = getEndOffset();
        nextOffset = records.getLast().offset() + 1;
        return new SourceElement.RecordBatch(
                new SourceElement.RecordRoute.ToBackfill(backfill.id()),
                live.sourceIndex(),
                nextOffset <= endOffset
                        ? records
                        : records.stream()
                                .filter(record -> record.offset() < endOffset)
                                .toList(),
                streamTime,
                live.snapshotEndOffset(),
                // The end of a table may move past the omitted records while the batch is suspended.
                (remaining, cause) -> suspensionHandler.suspend(
                        records.subList(records.indexOf(remaining.getFirst()), records.size()), cause));
    }

    @Override
    public void rewindTo(ConsumerRecord<?, ?> record, @Nullable String reason) {
        nextOffset = record.offset();
    }

    @Override
    public void skipTo(OffsetAndMetadata position) {
        nextOffset = position.offset();
    }

    /** Must be called after each batch, before live input is read again. Returns true if the cursor has just finished. */
    boolean finishIfAtEnd() {
        if (finished || nextOffset < getEndOffset()) {
            return false;
        }
        if (blocksLiveInput()) {
            live.streamTime().continueFrom(streamTime);
        }
        finished = true;
        return true;
    }

    /** Not checkpointed, because the read fails again after a restore. */
    void markFailed() {
        failed = true;
    }

    BackfillSourceProgress createProgress() {
        // The audit does not replay this stream time, because nothing is late by it.
        streamTime.drainAdjustments();
        TopicPartition partition = topicPartition();
        return new BackfillSourceProgress(
                backfill.id(),
                live.sourceIndex(),
                finished,
                failed,
                finished ? MAX_TIME : streamTime.getConfirmed(),
                lacksInputProgress ? streamTime.get() + 1 : MIN_TIME,
                finished
                        ? List.of()
                        : List.of(
                                new OffsetRange(partition.topic(), partition.partition(), nextOffset, getEndOffset())));
    }

    BackfillPosition toPosition() {
        return new BackfillPosition(backfill.id(), nextOffset, finished, streamTime.snapshotState());
    }
}
