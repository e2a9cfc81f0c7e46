package io.eventd.engine.watermark;

import io.eventd.core.Limits;
import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventTimeBounds;
import io.eventd.core.journal.StreamTimeAdjustment;
import io.eventd.core.journal.StreamTimeAdjustment.Cause;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.time.Instant;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The stream time of one partition: the greatest time of its events other than {@link OutlierFilter outliers}, where
 * each event's time is limited by its Kafka timestamp and by the wall clock. Every change that does not follow from the
 * records alone is recorded as an adjustment, so that an audit can replay it.
 */
public final class PartitionStreamTime {
    private final LongSupplier wallClock;
    private final OutlierFilter outlierFilter;
    private final EventTimeTracker eventTimes;
    private final AdjustmentBatcher adjustments;
    private long streamTime;
    private boolean advancePending;
    private long minAdvancingTime = CheckpointProgress.MAX_TIME;

    /**
     * Refreshed only when an event is ahead of it, and not while a clamp is pending, so that a checkpoint needs at most
     * one clamp adjustment.
     */
    private long cachedWallClockTime = CheckpointProgress.MIN_TIME;

    private @Nullable StreamTimeAdjustment pendingClamp;

    /**
     * The checkpointed state.
     *
     * @param advancePending true if {@link #advanceTo} moved the stream time and the next event must record the
     *     adjustment
     */
    public record State(
            long streamTime,
            boolean advancePending,
            EventTimeBounds eventTimes,
            OutlierFilter.State outliers,
            @Nullable StreamTimeAdjustmentBatch lastAdjustments) {
        public static final State INITIAL = new State(
                CheckpointProgress.MIN_TIME,
                false,
                EventTimeBounds.EMPTY,
                OutlierFilter.State.createInitial(CheckpointProgress.MIN_TIME),
                null);

        /** See {@link PartitionStreamTime#getConfirmed}. */
        public long getConfirmedStreamTime() {
            return outliers.remainingProvisionalEvents() > 0 ? CheckpointProgress.MIN_TIME : streamTime;
        }
    }

    public PartitionStreamTime(State state, LongSupplier wallClock) {
        this.wallClock = wallClock;
        streamTime = state.streamTime();
        advancePending = state.advancePending();
        eventTimes = new EventTimeTracker(state.eventTimes());
        outlierFilter = new OutlierFilter(state.outliers());
        adjustments = new AdjustmentBatcher(state.lastAdjustments());
    }

    public State snapshotState() {
        return new State(
                streamTime,
                advancePending,
                eventTimes.computeBounds(getConfirmed()),
                outlierFilter.snapshotState(),
                adjustments.getLastBatch());
    }

    public long get() {
        return streamTime;
    }

    /**
     * Returns the stream time, or the minimum time while it is provisional. This value never decreases, so windows may
     * close and state may be deleted by it.
     */
    public long getConfirmed() {
        return outlierFilter.isProvisional() ? CheckpointProgress.MIN_TIME : streamTime;
    }

    /** Returns the greatest event time read, including outliers. */
    public long maxEventTime() {
        return eventTimes.computeBounds(streamTime).getMaxEventTime();
    }

    /** Returns the greatest event time read, except for those that a later event has shown to be outliers. */
    public long findMaxPlausibleTime() {
        return eventTimes
                .computeBounds(Math.max(streamTime, outlierFilter.findMaxHeldTime()))
                .maxInlierTime();
    }

    /**
     * Returns this partition's {@link SourceProgress#liveTime}. It stops {@code idleMillis} after the first events,
     * because a backlog would otherwise make all its windows live at once.
     */
    public long computeLiveTime(long idleMillis) {
        return Math.min(streamTime, outlierFilter.getMinProvisionalTime() + idleMillis);
    }

    /** Returns this partition's {@link ResumedTime#time}. */
    public long findResumedTime() {
        return outlierFilter.findResumedTime(wallClock.getAsLong());
    }

    /**
     * Returns the least time of the events since the last call that were ahead of the stream time, or the maximum time
     * if there were none.
     */
    public long drainMinAdvancingTime() {
        long time = minAdvancingTime;
        minAdvancingTime = CheckpointProgress.MAX_TIME;
        return time;
    }

    /** Advances the stream time of a new or idle partition. */
    public void advanceTo(long time) {
        if (time > getConfirmed()) {
            streamTime = Math.max(streamTime, time);
            advancePending = true;
            outlierFilter.endProvisionalPhase();
        }
    }

    /** Takes over the stream time and the event times of {@code earlier}, which has read the partition's earlier records. */
    public void continueFrom(PartitionStreamTime earlier) {
        advanceTo(earlier.streamTime);
        outlierFilter.continueFrom(earlier.outlierFilter);
        EventTimeBounds bounds = earlier.eventTimes.computeBounds(earlier.streamTime);
        eventTimes.addEvent(bounds.maxInlierTime(), bounds.maxInlierTime());
        bounds.outlierTimes().forEach(time -> eventTimes.addEvent(time, getConfirmed()));
    }

    /** Confirms a provisional stream time without waiting for more events. */
    public void confirm() {
        advanceTo(streamTime);
    }

    /**
     * Advances the stream time for an event, and returns the stream time that decides whether the event is late.
     *
     * @param recordTimestamp the time at which the event was written to Kafka; negative if unknown
     * @param latenessHorizonMillis see {@link LatenessHorizon}
     * @throws RejectedException if the event time is too far in the future
     */
    public long advanceForEvent(Event event, long recordTimestamp, long latenessHorizonMillis) {
        if (advancePending) {
            advancePending = false;
            adjustments.addAdjustment(new StreamTimeAdjustment(
                    Cause.ADVANCED, event.topic, event.partition, event.offset, event.offset, streamTime));
        }
        long effectiveTimestamp = recordTimestamp < 0 ? event.eventTime : Math.min(event.eventTime, recordTimestamp);
        if (effectiveTimestamp > cachedWallClockTime) {
            effectiveTimestamp = clampToWallClock(event, effectiveTimestamp);
        }
        if (event.eventTime > effectiveTimestamp + Limits.MAX_FUTURE_MILLIS) {
            throw new RejectedException(
                    RejectionReason.FUTURE,
                    "event time " + Instant.ofEpochMilli(event.eventTime)
                            + " is more than an hour after the record's timestamp or the wall clock;"
                            + " if times are written without an offset, check source.time.zone");
        }
        long previousStreamTime = streamTime;
        if (effectiveTimestamp > previousStreamTime) {
            minAdvancingTime = Math.min(minAdvancingTime, effectiveTimestamp);
        }
        boolean late = event.eventTime <= previousStreamTime - latenessHorizonMillis;
        streamTime = outlierFilter.computeStreamTime(previousStreamTime, effectiveTimestamp, recordTimestamp, late);
        eventTimes.addEvent(event.eventTime, getConfirmed());
        return Math.min(previousStreamTime, streamTime);
    }

    private long clampToWallClock(Event event, long effectiveTimestamp) {
        if (pendingClamp == null) {
            cachedWallClockTime = Math.max(cachedWallClockTime, wallClock.getAsLong());
            if (effectiveTimestamp <= cachedWallClockTime) {
                return effectiveTimestamp;
            }
        }
        long firstOffset = pendingClamp == null ? event.offset : pendingClamp.firstOffset();
        pendingClamp = new StreamTimeAdjustment(
                Cause.CLAMPED, event.topic, event.partition, firstOffset, event.offset, cachedWallClockTime);
        return cachedWallClockTime;
    }

    /** Returns the batches that changed since the last call. They must be written to the journal with the same checkpoint. */
    public List<StreamTimeAdjustmentBatch> drainAdjustments() {
        if (pendingClamp != null) {
            adjustments.addAdjustment(pendingClamp);
            pendingClamp = null;
        }
        return adjustments.drainChangedBatches();
    }
}
