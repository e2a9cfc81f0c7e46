package io.eventd.engine.sequence;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.ExpiryTimers;
import io.eventd.engine.state.KeyState;
import io.eventd.engine.state.PendingRowBuffer;
import io.eventd.engine.state.RowArchive;
import io.eventd.engine.state.SortedListStore;
import io.eventd.engine.watermark.NodeProgress;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Rows wait until the watermark passes them. A row that follows all others of its key needs only the key's history, and
 * then goes to an archive. Any other change is a correction, which first moves its key group's archived rows from its
 * time on to the keys' lists.
 *
 * <p>With {@code expire}, each key has a timer that deletes it. Otherwise each key whose list has rows has a timer that
 * deletes them once they are final.
 */
public final class SequenceOperator implements KeyedOperator {
    private final int[] keyGroups;
    private final @Nullable Long expireMillis;
    private final PendingRowBuffer pendingRows;
    private final ExpiryTimers expiryTimers;
    private final SortedListStore store;
    private final RowArchive archive;
    private final SequenceUpdater updater;
    private final BiConsumer<Row, ByteReader> archiver = this::archiveRow;
    private final ByteWriter payload = new ByteWriter();
    private final ByteReader payloadView = new ByteReader();
    private final Row archivedRow = new Row();
    private final ByteReader currentKey = new ByteReader();
    private int currentKeyGroup;
    private long previousFinalTime;

    /** No change up to this time follows the current batch of the current key group. */
    private long batchFinalTime;

    public SequenceOperator(SequenceNode node, OperatorContext context) {
        keyGroups = context.keyGroups().listKeyGroups();
        expireMillis = node.expireMillis();
        long heapBytes = context.maxBufferBytes();
        pendingRows = new PendingRowBuffer(context.state(), context.qualifyName("pending"), heapBytes / 4);
        expiryTimers = context.createExpiryTimers("timers", heapBytes / 8);
        store = context.createListStore("rows", 1, heapBytes / 2);
        archive = new RowArchive(context.state(), context.qualifyName("archive"), 0, heapBytes / 8);
        updater = new SequenceUpdater(
                new SequenceEvaluator(node, context.expressions()), node.input().retracts(), context.output());
        previousFinalTime = computeFinalTime(context.restoredInputs());
    }

    @Override
    public void processRows(int keyGroup, int inputIndex, RowBatch rows) {
        while (rows.advance()) {
            Row input = rows.row();
            payload.clear().writeSigned(rows.weight());
            payload.write(input.array(), input.offset(), input.length());
            pendingRows.add(keyGroup, rows.key(), input.time(), payloadView.wrap(payload));
        }
    }

    @Override
    public void advance(List<NodeProgress> inputs) {
        long finalTime = computeFinalTime(inputs);
        for (int keyGroup : keyGroups) {
            currentKeyGroup = keyGroup;
            batchFinalTime = previousFinalTime;
            pendingRows.drain(keyGroup, inputs.getFirst().watermark(), changes -> processBatch(changes, finalTime));
        }
        expiryTimers.fireTimers(finalTime, (keyGroup, keys, lastTime) -> expireKeys(keyGroup, keys, finalTime));
        archive.flushAndExpire(finalTime);
        pendingRows.flush();
        previousFinalTime = finalTime;
    }

    private static long computeFinalTime(List<NodeProgress> inputs) {
        return Math.min(inputs.getFirst().finalTime(), inputs.getFirst().watermark());
    }

    private void processBatch(DrainedRows changes, long finalTime) {
        long previousBatchFinalTime = batchFinalTime;
        // A later batch of the same barrier may still have rows with the last time of this one.
        batchFinalTime = Math.min(finalTime, changes.time(changes.rowCount() - 1) - 1);
        BytesDictionary correctedKeys = new BytesDictionary();
        store.updateKeys(currentKeyGroup, changes.keys(), (keyIndex, state) -> {
            changes.keys().viewKey(keyIndex, currentKey);
            boolean isNewKey = !state.header().hasRemaining();
            if (!isNewKey && changes.time(changes.firstRow(keyIndex)) <= readLastTime(state)) {
                correctedKeys.add(currentKey);
                return;
            }
            updater.appendRows(state, changes, keyIndex, archiver);
            state.list(0).removeBefore(batchFinalTime + 1);
            if (isNewKey && expireMillis != null && state.header().hasRemaining()) {
                registerTimer(state);
            }
        });
        if (correctedKeys.size() > 0) {
            archive.drain(currentKeyGroup, changes.time(0), rows -> indexArchivedRows(rows, previousBatchFinalTime));
            updateLists(correctedKeys, (keyIndex, state) -> {
                updater.correctRows(state, changes, changes.keys().indexOf(currentKey));
                state.list(0).removeBefore(batchFinalTime + 1);
            });
        }
    }

    private void archiveRow(Row row, ByteReader attachment) {
        if (row.time() > batchFinalTime) {
            row.writeBlock(payload.clear());
            payload.write(attachment);
            archive.append(currentKeyGroup, currentKey, payload, row.time());
        }
    }

    /** Skips the rows up to {@code finalTime}, whose keys may have expired. */
    private void indexArchivedRows(DrainedRows rows, long finalTime) {
        updateLists(rows.keys(), (keyIndex, state) -> {
            for (int index = rows.firstRow(keyIndex); index >= 0; index = rows.nextRow(index)) {
                if (archivedRow.readBlock(rows.viewPayload(index, payloadView)).time() > finalTime) {
                    updater.indexRow(state, archivedRow, payloadView);
                }
            }
        });
    }

    /** Runs a visitor that may add rows to the list of {@link #currentKey}. */
    private void updateLists(BytesDictionary keys, SortedListStore.KeyVisitor visitor) {
        store.updateKeys(currentKeyGroup, keys, (keyIndex, state) -> {
            keys.viewKey(keyIndex, currentKey);
            boolean hasTimer = expireMillis != null || !state.list(0).isEmpty();
            visitor.visitKey(keyIndex, state);
            if (!hasTimer && !state.list(0).isEmpty()) {
                registerTimer(state);
            }
        });
    }

    /** Deletes the final rows, and each key that every row after {@code finalTime} would start afresh. */
    private void expireKeys(int keyGroup, BytesDictionary keys, long finalTime) {
        currentKeyGroup = keyGroup;
        store.updateKeys(currentKeyGroup, keys, (keyIndex, state) -> {
            keys.viewKey(keyIndex, currentKey);
            state.list(0).removeBefore(finalTime + 1);
            if (!state.header().hasRemaining() || (expireMillis != null && computeTimerTime(state) <= finalTime)) {
                state.clear();
            } else if (expireMillis != null || !state.list(0).isEmpty()) {
                registerTimer(state);
            }
        });
    }

    private void registerTimer(KeyState state) {
        expiryTimers.addTimer(currentKeyGroup, currentKey, computeTimerTime(state));
    }

    private long computeTimerTime(KeyState state) {
        return readLastTime(state) + (expireMillis == null ? 0 : expireMillis);
    }

    private static long readLastTime(KeyState state) {
        return SequenceEvaluator.readLastTime(state.header());
    }
}
