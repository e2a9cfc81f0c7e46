package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TableCachePool;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Merges the sessions of one group, including the distinct values that they store in separate tables. */
final class SessionMerger {
    private static final long MAX_BUFFERED_BYTES = 8 << 20;

    private final long gapMillis;
    private final AggregateHashTable reusableTable;
    private final @Nullable SessionDistinctStore distinctStore;
    private final ByteWriter accumulatorBuffer = new ByteWriter();
    private long bufferedBytes;

    SessionMerger(MetricContext context, long gapMillis, StageState stageState, TableCachePool cachePool) {
        this.gapMillis = gapMillis;
        reusableTable = new AggregateHashTable(context.compiled());
        distinctStore = reusableTable.getDistinctAccumulators().isEmpty()
                ? null
                : new SessionDistinctStore(new DistinctSetStore(context, stageState, cachePool));
    }

    long getSessionEnd(SessionState session) {
        return session.range.maxEventTime() + gapMillis;
    }

    /**
     * Clears the log of {@code table}, and returns its partial aggregates as sessions, by the index under which their
     * group is added to {@code groupKeys}. A long log is merged while it is read, which moves large sets off the heap.
     */
    Map<Integer, List<SessionState>> drainLog(int keyGroup, PagedHashTable table, BytesDictionary groupKeys) {
        Map<Integer, List<SessionState>> sessionsByGroup = new HashMap<>();
        ByteReader keyView = new ByteReader();
        bufferedBytes = 0;
        table.drainLog((groupKey, partial) -> {
            sessionsByGroup
                    .computeIfAbsent(groupKeys.add(groupKey), keyIndex -> new ArrayList<>(2))
                    .add(new SessionState(partial.copyRemaining()));
            bufferedBytes += partial.remaining();
            if (bufferedBytes > MAX_BUFFERED_BYTES) {
                sessionsByGroup.replaceAll((keyIndex, sessions) ->
                        mergeOverlappingSessions(keyGroup, groupKeys.viewKey(keyIndex, keyView), sessions));
                bufferedBytes = 0;
            }
        });
        return sessionsByGroup;
    }

    /** Sorts the sessions by time, and merges those that are less than the gap apart. */
    List<SessionState> mergeOverlappingSessions(int keyGroup, ByteReader groupKey, List<SessionState> sessions) {
        sessions.sort(Comparator.comparingLong(session -> session.range.minEventTime()));
        List<SessionState> merged = new ArrayList<>(sessions.size());
        for (int first = 0, next; first < sessions.size(); first = next) {
            SessionState session = sessions.get(first);
            long end = getSessionEnd(session);
            for (next = first + 1;
                    next < sessions.size() && sessions.get(next).range.minEventTime() < end;
                    next++) {
                end = Math.max(end, getSessionEnd(sessions.get(next)));
            }
            if (next > first + 1) {
                session = mergeSessions(keyGroup, groupKey, sessions.subList(first, next));
            } else if (distinctStore != null && SessionDistinctStore.mayHaveLargeSets(session)) {
                SessionState spilled = mergeSessions(keyGroup, groupKey, List.of(session));
                session.accumulators = spilled.accumulators;
                session.distinctTableId = spilled.distinctTableId;
            }
            merged.add(session);
        }
        return merged;
    }

    /** Removes the sessions that end at or before {@code cleanupTime}, and deletes their distinct values. */
    void removeExpiredSessions(int keyGroup, List<SessionState> sessions, long cleanupTime) {
        for (SessionState session : sessions) {
            if (distinctStore != null && getSessionEnd(session) <= cleanupTime) {
                distinctStore.dropValues(keyGroup, session);
            }
        }
        sessions.removeIf(session -> getSessionEnd(session) <= cleanupTime);
    }

    private SessionState mergeSessions(int keyGroup, ByteReader groupKey, List<SessionState> parts) {
        int groupIndex = reusableTable.clear().findOrAddGroup(groupKey);
        parts.forEach(part -> reusableTable.merge(groupIndex, ByteReader.of(part.accumulators)));
        long distinctTableId = distinctStore == null
                ? SessionState.NO_TABLE
                : distinctStore.mergeValues(keyGroup, parts, reusableTable);
        reusableTable.writeAccumulators(groupIndex, accumulatorBuffer.clear());
        SessionState merged = new SessionState(accumulatorBuffer.toByteArray());
        merged.distinctTableId = distinctTableId;
        parts.forEach(part -> merged.emittedWindows.addAll(part.emittedWindows));
        return merged;
    }
}
