package io.eventd.engine.window;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;
import static io.eventd.engine.window.SessionState.NO_TABLE;

import io.eventd.core.aggregate.DistinctAccumulators;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.state.Slice;
import java.util.List;

/**
 * The distinct values of sessions. A session keeps small sets inside its accumulators. Once they are large, it has a
 * table of its own that holds all its values. When sessions merge, the smaller tables move into the largest.
 */
final class SessionDistinctStore {
    /** The heap size of a session's sets above which they move to a table: a few hundred short values. */
    private static final long MAX_INLINE_HEAP_BYTES = 16 << 10;

    private static final int MAX_UNCHECKED_ACCUMULATOR_BYTES = 4 << 10;

    private final DistinctSetStore sets;

    /** By key group. Ids in use are skipped, so the counters need not be checkpointed. */
    private final long[] nextTableIds = new long[KEY_GROUP_COUNT];

    SessionDistinctStore(DistinctSetStore sets) {
        this.sets = sets;
    }

    /** A partial aggregate can have large sets, and so can a session that was stored in state format 2. */
    static boolean mayHaveLargeSets(SessionState session) {
        return session.distinctTableId == NO_TABLE && session.accumulators.length > MAX_UNCHECKED_ACCUMULATOR_BYTES;
    }

    /**
     * Unites the values of {@code parts}, and returns the id of their table, or {@link SessionState#NO_TABLE} if they
     * remain in the accumulators.
     *
     * @param merged holds the merged accumulators of {@code parts} as its only group, whose counts are corrected
     */
    long mergeValues(int keyGroup, List<SessionState> parts, AggregateHashTable merged) {
        long targetId = findLargestTable(keyGroup, parts);
        if (targetId == NO_TABLE) {
            if (estimateInlineHeapBytes(merged) <= MAX_INLINE_HEAP_BYTES) {
                return NO_TABLE;
            }
            targetId = allocateTableId(keyGroup);
        }
        for (SessionState part : parts) {
            if (part.distinctTableId != NO_TABLE && part.distinctTableId != targetId) {
                sets.mergeTables(keyGroup, Slice.of(part.distinctTableId), Slice.of(targetId), merged);
            }
        }
        sets.moveValuesToState(keyGroup, Slice.of(targetId), merged);
        return targetId;
    }

    void dropValues(int keyGroup, SessionState session) {
        if (session.distinctTableId != NO_TABLE) {
            sets.dropTable(keyGroup, Slice.of(session.distinctTableId));
        }
    }

    private long findLargestTable(int keyGroup, List<SessionState> parts) {
        long largestId = NO_TABLE;
        long maxBytes = -1;
        for (SessionState part : parts) {
            long bytes = part.distinctTableId == NO_TABLE
                    ? -1
                    : sets.getStoredBytes(keyGroup, Slice.of(part.distinctTableId));
            if (bytes > maxBytes) {
                largestId = part.distinctTableId;
                maxBytes = bytes;
            }
        }
        return largestId;
    }

    private static long estimateInlineHeapBytes(AggregateHashTable merged) {
        long bytes = 0;
        for (DistinctAccumulators accumulator : merged.getDistinctAccumulators()) {
            bytes += accumulator.estimateExtraBytes();
        }
        return bytes;
    }

    private long allocateTableId(int keyGroup) {
        while (sets.containsTable(keyGroup, Slice.of(nextTableIds[keyGroup]))) {
            nextTableIds[keyGroup]++;
        }
        return nextTableIds[keyGroup]++;
    }
}
