package io.eventd.aggregator.source;

import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * The mutable state of one split: its next offset, its stream time, and how long it has been caught up (had no lag).
 */
final class PartitionSplitState implements ReadPosition {
    private static final long NOT_CAUGHT_UP = Long.MAX_VALUE;

    private final PartitionSplit split;
    private final int sourceIndex;
    private final PartitionStreamTime streamTime;
    private final IdleAdvanceLimiter idleAdvanceLimiter;
    private final FullyReadTracker fullyReadTracker = new FullyReadTracker();

    private final List<BackfillCursor> backfillCursors = new ArrayList<>();
    private long nextOffset;
    private @Nullable Integer leaderEpoch;
    private boolean awaitingInitialStreamTime;
    private boolean hasLag;
    private @Nullable String waitReason;

    /** The value of {@code nextOffset} when the partition was last found caught up. */
    private long caughtUpOffset = -1;

    private long caughtUpSinceMillis = NOT_CAUGHT_UP;
    private long caughtUpUntilMillis;

    PartitionSplitState(PartitionSplit split, int sourceIndex, long idleMillis, LongSupplier wallClock) {
        this.split = split;
        this.sourceIndex = sourceIndex;
        streamTime = new PartitionStreamTime(split.streamTimeState(), wallClock);
        idleAdvanceLimiter = new IdleAdvanceLimiter(streamTime, idleMillis);
        nextOffset = split.nextOffset();
        leaderEpoch = split.leaderEpoch();
        awaitingInitialStreamTime = split.awaitingInitialStreamTime();
    }

    int sourceIndex() {
        return sourceIndex;
    }

    PartitionStreamTime streamTime() {
        return streamTime;
    }

    IdleAdvanceLimiter idleAdvanceLimiter() {
        return idleAdvanceLimiter;
    }

    long nextOffset() {
        return nextOffset;
    }

    long snapshotEndOffset() {
        return split.snapshotEndOffset();
    }

    void addBackfillCursor(BackfillCursor cursor) {
        backfillCursors.add(cursor);
    }

    Stream<BackfillCursor> streamBackfillCursors() {
        return backfillCursors.stream();
    }

    @Override
    public SourceElement.RecordBatch consumeRecords(
            List<ConsumerRecord<byte[], ByteBuffer>> records, SourceElement.SuspensionHandler suspensionHandler) {
        nextOffset = records.getLast().offset() + 1;
        waitReason = null;
        Set<Long> unreadBackfillIds = backfillCursors.isEmpty()
                ? Set.of()
                : streamBackfillCursors()
                        .filter(cursor -> !cursor.isFinished())
                        .map(BackfillCursor::backfillId)
                        .collect(Collectors.toSet());
        return new SourceElement.RecordBatch(
                new SourceElement.RecordRoute.Live(unreadBackfillIds),
                sourceIndex,
                records,
                streamTime,
                split.snapshotEndOffset(),
                suspensionHandler);
    }

    /** The partition then has lag, and is not idle. */
    @Override
    public void rewindTo(ConsumerRecord<?, ?> record, @Nullable String reason) {
        nextOffset = record.offset();
        leaderEpoch = record.leaderEpoch().orElse(null);
        waitReason = reason;
        caughtUpOffset = -1;
    }

    CheckpointProgress.PartitionPosition toPosition(boolean idle) {
        return toSplit().toPosition(idle, waitReason);
    }

    @Override
    public void skipTo(OffsetAndMetadata position) {
        if (caughtUpOffset == nextOffset) {
            caughtUpOffset = position.offset();
        }
        nextOffset = position.offset();
        leaderEpoch = position.leaderEpoch().orElse(null);
    }

    void setLeaderEpoch(@Nullable Integer newLeaderEpoch) {
        leaderEpoch = newLeaderEpoch;
    }

    TopicPartition topicPartition() {
        return split.topicPartition();
    }

    boolean isAwaitingInitialStreamTime() {
        return awaitingInitialStreamTime;
    }

    void initializeStreamTime(long sourceStreamTime) {
        awaitingInitialStreamTime = false;
        streamTime.advanceTo(sourceStreamTime);
    }

    /**
     * Applies the result of an end offset check. Returns true if the partition had no lag and no record has been read
     * since.
     */
    boolean applyEndOffsetCheck(EndOffsetCheck.PartitionStatus status, long checkStartMillis) {

        fullyReadTracker.recordEndOffset(status.logEnd().offset(), checkStartMillis, nextOffset);
        hasLag = !status.caughtUp() || nextOffset != status.nextOffset();
        if (hasLag) {
            caughtUpSinceMillis = NOT_CAUGHT_UP;
            return false;
        }
        if (caughtUpSinceMillis == NOT_CAUGHT_UP || caughtUpOffset != nextOffset) {
            caughtUpSinceMillis = checkStartMillis;
        }
        caughtUpOffset = nextOffset;
        caughtUpUntilMillis = checkStartMillis;
        return true;
    }

    /**
     * Returns true if all checks over at least {@code durationMillis} found no lag, and no record has been read since.
     */
    boolean isCaughtUpFor(long durationMillis) {
        return caughtUpSinceMillis != NOT_CAUGHT_UP
                && caughtUpOffset == nextOffset
                && caughtUpUntilMillis - caughtUpSinceMillis >= durationMillis;
    }

    long getFullyReadTime() {
        return fullyReadTracker.getFullyReadTime(nextOffset);
    }

    long caughtUpUntilMillis() {
        return caughtUpUntilMillis;
    }

    /** Returns true if the last end offset check succeeded and found lag. */
    boolean hasLag() {
        return hasLag;
    }

    void markUnreachable() {
        hasLag = false;
        caughtUpSinceMillis = NOT_CAUGHT_UP;
    }

    PartitionSplit toSplit() {
        return new PartitionSplit(
                split.topic(),
                split.partition(),
                split.topicId(),
                split.startOffset(),
                nextOffset,
                awaitingInitialStreamTime,
                streamTime.snapshotState(),
                split.currentRulesOffset(),
                leaderEpoch,
                split.snapshotEndOffset(),
                streamBackfillCursors().map(BackfillCursor::toPosition).toList());
    }
}
