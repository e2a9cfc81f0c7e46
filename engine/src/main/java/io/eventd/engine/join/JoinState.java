package io.eventd.engine.join;

import static io.eventd.engine.state.SortedList.NO_BYTES;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.SortedRows;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.ExpiryTimers;
import io.eventd.engine.state.RowArchive;
import io.eventd.engine.state.SortedListStore;
import java.util.Arrays;
import java.util.function.IntConsumer;

/**
 * The rows that a join has processed. The index holds each key's rows in four sorted lists. A row that only a correction
 * can need is retired to an archive, which keeps the index small. A correction moves its key group's archived rows from
 * its own time range on back to the index. They then stay until the final time, so each row is moved at most once.
 */
final class JoinState {
    /** Left rows that a right row after the clock can still match. */
    static final int WAITING = 0;

    /** Left rows that have their earliest match, or whose range has ended. */
    static final int RESOLVED = 1;

    /** Left rows that have too many matches. */
    static final int REJECTED = 2;

    static final int RIGHT = 3;

    private static final int LIST_COUNT = 4;

    private final long withinMillis;
    private final long beforeMillis;
    private final SortedListStore index;
    private final RowArchive archive;
    private final ExpiryTimers expiryTimers;
    private final SortedRows[] lists = new SortedRows[LIST_COUNT];
    private final ByteReader currentKey = new ByteReader();
    private final ByteWriter archivedRow = new ByteWriter();
    private int currentKeyGroup;
    private boolean isArchiving;

    JoinState(JoinNode node, OperatorContext context) {
        withinMillis = node.withinMillis();
        beforeMillis = node.beforeMillis();
        index = context.createListStore("index", LIST_COUNT, context.maxBufferBytes() / 2);
        archive = new RowArchive(
                context.state(),
                context.qualifyName("archive"),
                withinMillis + beforeMillis,
                context.maxBufferBytes() / 8);
        expiryTimers = context.createExpiryTimers("expiry", context.maxBufferBytes() / 8);
        Arrays.setAll(lists, list -> new SortedRows((list == RIGHT ? node.right() : node.left()).retracts()));
    }

    /** Returns the cursor for one list of whichever key is being visited. */
    SortedRows getList(int list) {
        return lists[list];
    }

    ByteReader currentKey() {
        return currentKey;
    }

    /** Passes each key's index in the batch to {@code visitor}. The lists hold all rows that the batch depends on. */
    void visitKeys(JoinBatch batch, IntConsumer visitor) {
        isArchiving = !batch.hasCorrection();
        if (batch.hasCorrection()) {
            // No earlier left row can match a row of the batch, and a right row expires with the last that can match
            // it.
            long minLeftTime = Phase.toDueTime(batch.entries().time(0)) - withinMillis;
            archive.drain(batch.keyGroup(), minLeftTime, rows -> indexArchivedRows(batch.keyGroup(), rows));
        }
        updateKeys(batch.keyGroup(), batch.entries().keys(), visitor);
    }

    /** Keeps a row, which is in no list, for corrections. */
    void retireRow(int list, Row row, ByteReader attachment) {
        if (isArchiving) {
            archivedRow.clear().write(list);
            row.writeBlock(archivedRow);
            archivedRow.write(attachment.array(), attachment.position(), attachment.remaining());
            archive.append(currentKeyGroup, currentKey, archivedRow, computeExpiryTime(list, row.time()));
        } else {
            lists[list].insert(row, attachment);
            registerExpiryTimer(list, row.time());
        }
    }

    /** Retires the indexed right rows that have this time. */
    void evictRightRows(long time) {
        if (!isArchiving) {
            registerExpiryTimer(RIGHT, time);
            return;
        }
        SortedRows rows = lists[RIGHT];
        for (boolean found = rows.seekCeiling(time); found && rows.time() == time; found = rows.next()) {
            retireRow(RIGHT, rows.row(), NO_BYTES);
            rows.removeRow();
        }
    }

    /** Deletes retired rows that cannot affect any output after the join's {@code finalTime}. Call it at each barrier. */
    void expireRows(long finalTime) {
        expiryTimers.fireTimers(
                finalTime,
                (keyGroup, keys, lastTime) -> updateKeys(keyGroup, keys, keyIndex -> {
                    lists[RESOLVED].list().removeBefore(lastTime + 1);
                    lists[REJECTED].list().removeBefore(lastTime + 1);
                    lists[RIGHT].list().removeBefore(lastTime + 1 - beforeMillis);
                }));
        archive.flushAndExpire(finalTime);
    }

    private void indexArchivedRows(int keyGroup, DrainedRows rows) {
        ByteReader payload = new ByteReader();
        Row row = new Row();
        updateKeys(keyGroup, rows.keys(), keyIndex -> {
            for (int rowIndex = rows.firstRow(keyIndex); rowIndex >= 0; rowIndex = rows.nextRow(rowIndex)) {
                int list = rows.viewPayload(rowIndex, payload).readByte();
                retireRow(list, row.readBlock(payload), payload);
            }
        });
    }

    private void updateKeys(int keyGroup, BytesDictionary keys, IntConsumer visitor) {
        currentKeyGroup = keyGroup;
        index.updateKeys(keyGroup, keys, (keyIndex, keyState) -> {
            keys.viewKey(keyIndex, currentKey);
            for (int list = 0; list < LIST_COUNT; list++) {
                lists[list].open(keyState.list(list));
            }
            visitor.accept(keyIndex);
        });
    }

    private void registerExpiryTimer(int list, long rowTime) {
        expiryTimers.addTimer(currentKeyGroup, currentKey, computeExpiryTime(list, rowTime));
    }

    /** A right row is needed until the last left row that it can match is final. */
    private long computeExpiryTime(int list, long rowTime) {
        return list == RIGHT ? rowTime + beforeMillis : rowTime;
    }
}
