package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.emit.GroupPayloadWriter;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.metric.TableKind;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.ResultWriter;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;
import io.eventd.engine.state.TimerQueue;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Processes session windows. Each group has one state entry with all its sessions. The entry is updated at a barrier if
 * the group has new events or one of its two timers fires: one closes its next session, the other removes its oldest.
 */
final class SessionWindowProcessor implements WindowProcessor {
    private static final Slice SINGLE_SLICE = Slice.of(0);
    private static final long CLOSE_TIMER_RESOLUTION_MILLIS = 1000;
    private static final long NO_TIMER = CheckpointProgress.MAX_TIME * 2;

    /** Merging this much of a backfill's log takes about as long as emitting one result. */
    private static final int LOG_BYTES_PER_RESULT = 64;

    private final MetricContext context;
    private final long maxResultsPerBarrier;
    private final long gapMillis;
    private final ResultWriter writer;
    private final GroupPayloadWriter payloadWriter;
    private final AggregateHashTable reusableTable;
    private final SessionMerger merger;
    private final SliceTableRegistry tables;
    private final TimerQueue closeTimers;
    private final TimerQueue cleanupTimers;
    private final BitSet changedKeyGroups = new BitSet();

    /** The key groups whose log holds a backfill. They are merged and emitted in turn, a bounded number at each barrier. */
    private final BitSet unpublishedKeyGroups = new BitSet();

    private long resultCount;
    private boolean emittingAgain;
    private long watermark;

    /** The watermark of the previous barrier. A change to a session that ended by then is a correction. */
    private long previousWatermark = CheckpointProgress.MIN_TIME;

    private long cleanupTime = CheckpointProgress.MIN_TIME;

    SessionWindowProcessor(
            MetricContext context,
            long gapMillis,
            StageContext stage,
            TableCachePool cachePool,
            ResultWriter writer,
            long watermark) {
        StageState stageState = stage.state();
        maxResultsPerBarrier = stage.outputLimits().maxResultsPerMetric();
        this.watermark = watermark;
        this.context = context;
        this.gapMillis = gapMillis;
        this.writer = writer;
        payloadWriter = new GroupPayloadWriter(context.compiled());
        reusableTable = new AggregateHashTable(context.compiled());
        merger = new SessionMerger(context, gapMillis, stageState, cachePool);
        tables = context.getTableRegistry(stageState, TableKind.SESSIONS);
        closeTimers = new TimerQueue(
                context.getTableRegistry(stageState, TableKind.SESSION_CLOSE_TIMERS), CLOSE_TIMER_RESOLUTION_MILLIS);
        cleanupTimers = new TimerQueue(
                context.getTableRegistry(stageState, TableKind.SESSION_CLEANUP_TIMERS),
                Math.max(gapMillis / 2, CLOSE_TIMER_RESOLUTION_MILLIS));
        if (context.metricVersion().backfill() != null) {
            // Any other log is empty after a barrier.
            for (int keyGroup : context.keyGroups().listKeyGroups()) {
                unpublishedKeyGroups.set(
                        keyGroup, tables.openTable(keyGroup, SINGLE_SLICE).logBytes() > 0);
            }
        }
    }

    @Override
    public void addPartials(int keyGroup, Slice slice, ByteReader partials) {
        tables.openTable(keyGroup, SINGLE_SLICE).appendToLog(partials);
        changedKeyGroups.set(keyGroup);
    }

    @Override
    public void holdOutput(long newWatermark) {
        unpublishedKeyGroups.or(changedKeyGroups);
    }

    @Override
    public OptionalLong findLaggingWatermark() {
        return unpublishedKeyGroups.isEmpty() ? OptionalLong.empty() : OptionalLong.of(CheckpointProgress.MIN_TIME);
    }

    @Override
    public long getLastWindowEnd(long eventTime) {
        return eventTime + gapMillis;
    }

    @Override
    public void emitAllAgain(long latenessCutoff) {
        emittingAgain = true;
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            BytesDictionary keys = new BytesDictionary();
            tables.openTable(keyGroup, SINGLE_SLICE).scanEntries((groupKey, sessions) -> keys.add(groupKey));
            updateGroups(keyGroup, keys);
        }
        emittingAgain = false;
    }

    @Override
    public void advanceWatermark(long newWatermark, long liveWatermark, long latenessCutoff) {
        previousWatermark = watermark;
        watermark = newWatermark;
        cleanupTime = latenessCutoff - gapMillis;
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            if (unpublishedKeyGroups.get(keyGroup)) {
                continue;
            }
            BytesDictionary keys = new BytesDictionary();
            // Also fires the tick that contains the watermark. Timers in it that are not yet due are registered again.
            closeTimers.fireTimersBefore(keyGroup, watermark + CLOSE_TIMER_RESOLUTION_MILLIS, keys::add);
            cleanupTimers.fireTimersBefore(keyGroup, cleanupTime, keys::add);
            if (changedKeyGroups.get(keyGroup) || keys.size() > 0) {
                updateGroups(keyGroup, keys);
            }
        }
        emitUnpublishedKeyGroups();
        changedKeyGroups.clear();
        closeTimers.flush();
        cleanupTimers.flush();
    }

    private void emitUnpublishedKeyGroups() {
        // None of their sessions has closed before, so none is a correction.
        previousWatermark = CheckpointProgress.MIN_TIME;
        resultCount = 0;
        long logBytes = 0;
        while (!unpublishedKeyGroups.isEmpty()
                && Math.max(resultCount, logBytes / LOG_BYTES_PER_RESULT) < maxResultsPerBarrier) {
            int keyGroup = unpublishedKeyGroups.nextSetBit(0);
            unpublishedKeyGroups.clear(keyGroup);
            logBytes += tables.openTable(keyGroup, SINGLE_SLICE).logBytes();
            updateGroups(keyGroup, new BytesDictionary());
        }
    }

    private void updateGroups(int keyGroup, BytesDictionary keys) {
        PagedHashTable table = tables.openTable(keyGroup, SINGLE_SLICE);
        long newPartialBytes = table.logBytes();
        Map<Integer, List<SessionState>> newSessions = merger.drainLog(keyGroup, table, keys);
        ByteReader keyView = new ByteReader();
        table.updateEntries(keys, newPartialBytes, (keyIndex, oldValue, newValue) -> {
            List<SessionState> sessions =
                    newSessions.containsKey(keyIndex) ? newSessions.get(keyIndex) : new ArrayList<>(2);
            return updateGroup(keyGroup, keys.viewKey(keyIndex, keyView), sessions, oldValue, newValue);
        });
    }

    private boolean updateGroup(
            int keyGroup,
            ByteReader groupKey,
            List<SessionState> sessions,
            @Nullable ByteReader oldValue,
            ByteWriter newValue) {
        long closeTimer = oldValue == null ? NO_TIMER : oldValue.readSigned();
        long cleanupTimer = oldValue == null ? NO_TIMER : oldValue.readSigned();
        while (oldValue != null && oldValue.hasRemaining()) {
            sessions.add(SessionState.read(oldValue));
        }
        List<SessionState> mergedSessions = merger.mergeOverlappingSessions(keyGroup, groupKey, sessions);
        long nextCloseTime = NO_TIMER;
        for (SessionState session : mergedSessions) {
            emitSession(keyGroup, groupKey, session);
            nextCloseTime = getSessionEnd(session) > watermark
                    ? Math.min(nextCloseTime, getSessionEnd(session))
                    : nextCloseTime;
        }
        merger.removeExpiredSessions(keyGroup, mergedSessions, cleanupTime);
        if (mergedSessions.isEmpty()) {
            return false;
        }
        newValue.writeSigned(ensureTimer(
                closeTimers, closeTimer, watermark + CLOSE_TIMER_RESOLUTION_MILLIS, nextCloseTime, keyGroup, groupKey));
        newValue.writeSigned(ensureTimer(
                cleanupTimers,
                cleanupTimer,
                cleanupTime,
                getSessionEnd(mergedSessions.getFirst()),
                keyGroup,
                groupKey));
        mergedSessions.forEach(session -> session.write(newValue));
        return true;
    }

    /**
     * Returns the time of the group's timer. A pending timer that fires early enough is kept, so that a growing session
     * does not register one per update.
     */
    private static long ensureTimer(
            TimerQueue timers,
            long existingTime,
            long firedBefore,
            long requiredTime,
            int keyGroup,
            ByteReader groupKey) {
        boolean pending = existingTime != NO_TIMER && timers.toTick(existingTime) >= timers.toTick(firedBefore);
        if (pending && timers.toTick(existingTime) <= timers.toTick(requiredTime)) {
            return existingTime;
        }
        if (requiredTime != NO_TIMER) {
            timers.registerTimer(keyGroup, groupKey, requiredTime);
        }
        return requiredTime;
    }

    private void emitSession(int keyGroup, ByteReader groupKey, SessionState session) {
        long eventCount = session.range.eventCount();
        boolean closed = getSessionEnd(session) <= watermark;
        boolean alreadyEmitted =
                !emittingAgain && eventCount == session.emittedEventCount && closed == session.emittedAsClosed;
        if (alreadyEmitted || !(closed || context.metric().live())) {
            return;
        }
        session.emittedEventCount = eventCount;
        session.emittedAsClosed = closed;
        resultCount++;
        int groupIndex = reusableTable.clear().findOrAddGroup(groupKey);
        reusableTable.merge(groupIndex, ByteReader.of(session.accumulators));
        long start = session.range.minEventTime();
        long end = getSessionEnd(session);
        boolean hasResult = context.metricVersion().coversWindow(start, end) && reusableTable.evaluateGroup(groupIndex);
        boolean correction = end <= previousWatermark;
        for (SessionState.Bounds emitted : session.emittedWindows) {
            boolean wasClosed = emitted.end() <= previousWatermark;
            boolean sameStart = emitted.start() == start;
            correction |= sameStart && wasClosed;
            if (!sameStart || !hasResult) {
                writer.setWindow(emitted.start(), sameStart ? end : emitted.end(), Firing.of(closed, wasClosed));
                writer.writeRetraction(keyGroup, groupKey, eventCount);
            }
        }
        session.emittedWindows.clear();
        if (hasResult) {
            writer.setWindow(start, end, Firing.of(closed, correction));
            writer.writeResult(keyGroup, groupKey, eventCount, payloadWriter);
            session.emittedWindows.add(new SessionState.Bounds(start, end));
        }
    }

    private long getSessionEnd(SessionState session) {
        return merger.getSessionEnd(session);
    }
}
