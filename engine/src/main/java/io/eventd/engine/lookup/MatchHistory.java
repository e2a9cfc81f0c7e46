package io.eventd.engine.lookup;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;
import static io.eventd.engine.state.SortedList.NO_BYTES;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.ExpiryTimers;
import io.eventd.engine.state.ListCursor;
import io.eventd.engine.state.PendingRowBuffer;
import io.eventd.engine.state.SortedList;
import io.eventd.engine.state.SortedListStore;
import org.jspecify.annotations.Nullable;

/**
 * Records the version that each row of a retracting input found, and gives its retraction the same one. A key group has
 * one list, ordered by time, so new rows are appended and final rows are a prefix.
 *
 * <p>An entry has a row count, because a corrected row can arrive before the retraction of the row that it replaces.
 * Both have the same position, and share the version.
 */
final class MatchHistory implements MatchCollector {
    /** About as many as one chunk of the list holds, which is what a timer then costs. */
    private static final int MATCHES_PER_TIMER = 64;

    private final SortedListStore store;

    /** Null if the rows are those of a table, which can be retracted at any time. */
    private final @Nullable ExpiryTimers expiryTimers;

    private final PendingRowBuffer newMatches;
    private final MatchCollector output;
    private final BytesDictionary singleKey = new BytesDictionary();
    private final ListCursor cursor = new ListCursor();
    private final Row row = new Row();
    private final ByteWriter buffer = new ByteWriter();
    private final ByteWriter tieBreak = new ByteWriter();
    private final ByteReader bufferView = new ByteReader();
    private final ByteReader tieBreakView = new ByteReader();
    private final ByteReader keyView = new ByteReader();
    private final ByteReader matchView = new ByteReader();

    MatchHistory(LookupNode node, OperatorContext context, long maxBufferBytes, MatchCollector output) {
        store = new SortedListStore(
                context.state(), context.qualifyName("matches"), 1, SortedListStore.SINGLE_KEY_CACHE_BYTES);
        newMatches = new PendingRowBuffer(context.state(), context.qualifyName("new-matches"), maxBufferBytes);
        expiryTimers =
                node.input().hasTableRows() ? null : context.createExpiryTimers("match-timers", maxBufferBytes / 8);
        this.output = output;
        singleKey.add(NO_BYTES);
    }

    @Override
    public void collectMatch(int keyGroup, ByteReader key, int weight, Row newRow, ByteReader version) {
        buffer.clear().writeSigned(weight);
        buffer.writeBlock(key);
        newRow.writeBlock(buffer);
        buffer.write(version.array(), version.position(), version.remaining());
        newMatches.add(keyGroup, NO_BYTES, newRow.time(), bufferView.wrap(buffer.array(), 0, buffer.size()));
    }

    /** Records and passes on all collected rows. It must be called before each snapshot. */
    void emitMatches(int keyGroup) {
        newMatches.drain(
                keyGroup,
                Long.MAX_VALUE,
                matches -> store.updateKeys(keyGroup, singleKey, (keyIndex, state) -> {
                    for (int index = matches.firstRow(0); index >= 0; index = matches.nextRow(index)) {
                        emitMatch(keyGroup, matches, index, state.list(0));
                        if (expiryTimers != null && (matches.rowCount() - 1 - index) % MATCHES_PER_TIMER == 0) {
                            expiryTimers.addTimer(keyGroup, NO_BYTES, matches.time(index));
                        }
                    }
                }));
    }

    /** Call it at each barrier. */
    void removeMatchesBefore(long time) {
        if (expiryTimers != null) {
            expiryTimers.fireTimers(
                    Math.max(MIN_TIME, time) - 1,
                    (keyGroup, keys, lastTime) -> store.updateKeys(
                            keyGroup, keys, (keyIndex, state) -> state.list(0).removeBefore(lastTime + 1)));
        }
    }

    private void emitMatch(int keyGroup, DrainedRows matches, int index, SortedList history) {
        int weight = (int) matches.viewPayload(index, matchView).readSigned();
        matchView.readBlock(keyView);
        row.readBlock(matchView);
        long time = row.time();
        tieBreak.clear().writeBlock(row.array(), row.positionOffset(), row.positionLength());
        tieBreak.writeBlock(keyView);
        tieBreakView.wrap(tieBreak.array(), 0, tieBreak.size());

        ByteReader version = matchView;
        long rowCount = weight;
        if (cursor.seekExact(history, time, tieBreakView)) {
            version = cursor.value();
            rowCount += version.readUnsigned();
        }
        if (rowCount < 0) {
            // The retracted row was emitted before an upgrade added this lookup.
            return;
        }
        output.collectMatch(keyGroup, keyView, weight, row, version);
        if (rowCount == 0) {
            history.remove(time, tieBreakView);
        } else {
            buffer.clear().writeUnsigned(rowCount);
            buffer.write(version.array(), version.position(), version.remaining());
            history.put(time, tieBreakView, bufferView.wrap(buffer.array(), 0, buffer.size()));
        }
    }
}
