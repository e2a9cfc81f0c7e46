package io.eventd.engine.lookup;

import io.eventd.core.bytes.ByteReader;
import io.eventd.engine.operator.VersionOrder;
import io.eventd.engine.state.KeyState;
import io.eventd.engine.state.ListCursor;
import io.eventd.engine.state.SortedList;
import java.util.function.LongConsumer;

/**
 * Reads and edits the versions of one key of a table, by time. A version is a row whose position has only its time, and a
 * deletion is empty. The tie-break of each is its {@link VersionOrder}. Of two versions with the same time, only the later
 * is kept.
 *
 * <p>A deletion hides no row that follows it in the table's order. It stands for the last version, in that order, whose time
 * is not after its own. A second list finds that version without a scan. It has copies of the <em>backdated</em> versions,
 * which follow the version with the next greater time, and omits each that precedes a copy with an earlier time.
 */
final class KeyVersions {
    static final int LIST_COUNT = 2;

    private static final int ALL = 0;
    private static final int BACKDATED = 1;

    private final VersionOrder versionOrder = new VersionOrder();
    private final ListCursor cursor = new ListCursor();
    private final ListCursor backdatedCursor = new ListCursor();
    private long firstTime;
    private long lastTime;

    /**
     * Returns the version as of {@code time}, which is empty if there is no row. It applies from {@link #getFirstTime}
     * through {@link #getLastTime}.
     */
    ByteReader findVersion(KeyState state, long time) {
        SortedList versions = state.list(ALL);
        lastTime = cursor.seekCeiling(versions, time + 1) ? cursor.time() - 1 : Long.MAX_VALUE;
        if (!cursor.seekFloor(versions, time)) {
            firstTime = Long.MIN_VALUE;
            return SortedList.NO_BYTES;
        }
        firstTime = cursor.time();
        return resolveVersion(state);
    }

    long getFirstTime() {
        return firstTime;
    }

    long getLastTime() {
        return lastTime;
    }

    /** Returns the version that applies from the time of {@link #cursor}. */
    private ByteReader resolveVersion(KeyState state) {
        ByteReader version = cursor.value();
        return version.hasRemaining() || !hasLaterBackdatedVersion(state, cursor.time(), cursor.tieBreak())
                ? version
                : backdatedCursor.value();
    }

    /** Returns true if a backdated version at or before {@code time} follows {@code order}, and moves its cursor there. */
    private boolean hasLaterBackdatedVersion(KeyState state, long time, ByteReader order) {
        return backdatedCursor.seekFloor(state.list(BACKDATED), time)
                && versionOrder.precedes(order, backdatedCursor.tieBreak());
    }

    /** Inserts {@code version}, and passes each time from which it makes a version obsolete to {@code obsoleteTimes}. */
    void insertVersion(KeyState state, long time, ByteReader order, ByteReader version, LongConsumer obsoleteTimes) {
        SortedList versions = state.list(ALL);
        if (!removeReplacedVersions(versions, time, order)) {
            return;
        }
        boolean hasPrevious = cursor.seekFloor(versions, time - 1);
        if (hasPrevious || !version.hasRemaining()) {
            obsoleteTimes.accept(time);
        }
        if (hasPrevious && versionOrder.precedes(order, cursor.tieBreak())) {
            addBackdatedVersion(state, cursor.time(), cursor.tieBreak(), cursor.value());
        }
        if (cursor.seekCeiling(versions, time + 1)) {
            obsoleteTimes.accept(cursor.time());
            if (versionOrder.precedes(cursor.tieBreak(), order)) {
                addBackdatedVersion(state, time, order, version);
            }
        }
        versions.put(time, order, version);
    }

    /**
     * For versions whose times are Kafka timestamps: one must not replace a version that follows it in the database. Removes
     * those that would replace the version with {@code order}, and returns false if that is itself such a version.
     */
    boolean enforceDatabaseOrder(KeyState state, long time, ByteReader order) {
        SortedList versions = state.list(ALL);
        if (cursor.seekFloor(versions, time - 1) && versionOrder.precedesOnlyInDatabase(order, cursor.tieBreak())) {
            return false;
        }
        while (cursor.seekCeiling(versions, time + 1)
                && versionOrder.precedesOnlyInDatabase(cursor.tieBreak(), order)) {
            versions.remove(cursor.time(), cursor.tieBreak());
        }
        return true;
    }

    /** Removes what a version with {@code order} replaces. Returns false if that version has no effect. */
    private boolean removeReplacedVersions(SortedList versions, long time, ByteReader order) {
        int kind = VersionOrder.readKind(order);
        boolean hasFloor = cursor.seekFloor(versions, time);
        boolean floorFollows = hasFloor && versionOrder.precedes(order, cursor.tieBreak());
        if (kind == VersionOrder.TRUNCATION && (!hasFloor || floorFollows)) {
            return false;
        }
        if (hasFloor && cursor.time() == time) {
            if (kind == VersionOrder.SUPERSEDED && floorFollows) {
                return false;
            }
            versions.remove(time, cursor.tieBreak());
        }
        // With time.field, the rows that are loaded after a truncation usually have times before it.
        while (kind != VersionOrder.TRUNCATION
                && cursor.seekCeiling(versions, time + 1)
                && VersionOrder.readKind(cursor.tieBreak()) == VersionOrder.TRUNCATION
                && versionOrder.precedes(cursor.tieBreak(), order)) {
            versions.remove(cursor.time(), cursor.tieBreak());
        }
        return true;
    }

    private void addBackdatedVersion(KeyState state, long time, ByteReader order, ByteReader version) {
        if (hasLaterBackdatedVersion(state, time, order)) {
            return;
        }
        SortedList backdated = state.list(BACKDATED);
        while (backdatedCursor.seekCeiling(backdated, time)
                && !versionOrder.precedes(order, backdatedCursor.tieBreak())) {
            backdated.remove(backdatedCursor.time(), backdatedCursor.tieBreak());
        }
        backdated.put(time, order, version);
    }

    /** Removes the versions that no lookup at or after {@code time} needs. */
    void pruneVersions(KeyState state, long time, boolean keepsLastDeletion) {
        if (!cursor.seekFloor(state.list(ALL), time)) {
            return;
        }
        long minTime = keepsLastDeletion || resolveVersion(state).hasRemaining() ? cursor.time() : cursor.time() + 1;
        long minBackdatedTime =
                hasLaterBackdatedVersion(state, cursor.time(), cursor.tieBreak()) ? backdatedCursor.time() : minTime;
        state.list(ALL).removeBefore(minTime);
        state.list(BACKDATED).removeBefore(minBackdatedTime);
    }
}
