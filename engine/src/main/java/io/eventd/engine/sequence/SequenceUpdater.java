package io.eventd.engine.sequence;

import static io.eventd.engine.state.SortedList.NO_BYTES;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.RowChanges;
import io.eventd.engine.operator.RowCollector;
import io.eventd.engine.operator.SortedRows;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.KeyState;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Applies one key's changes, and emits the differences in its results. The key's header is its current history.
 *
 * <p>A row's attachment is a block with its results, followed by the entry that it evicted from the history. The history
 * before a row can thus be rebuilt from that row, those after it and the header, so no row is kept once it is final.
 */
final class SequenceUpdater {
    private final SequenceEvaluator evaluator;
    private final RowCollector output;
    private final SortedRows indexedRows;
    private final RowChanges netChanges = new RowChanges();
    private final Row changedRow = new Row();
    private final ByteWriter results = new ByteWriter();
    private final ByteWriter buffer = new ByteWriter();
    private final ByteReader resultsView = new ByteReader();
    private final ByteReader view = new ByteReader();

    SequenceUpdater(SequenceEvaluator evaluator, boolean inputRetracts, RowCollector output) {
        this.evaluator = evaluator;
        this.output = output;
        indexedRows = new SortedRows(inputRetracts);
    }

    /** Applies changes that follow all rows of the key, and passes each new row and its attachment to {@code archiver}. */
    void appendRows(KeyState state, DrainedRows changes, int keyIndex, BiConsumer<Row, ByteReader> archiver) {
        netChanges.clear();
        for (int index = changes.firstRow(keyIndex); index >= 0; index = changes.nextRow(index)) {
            netChanges.addChange(readChange(changes, index), changedRow);
        }
        indexedRows.open(state.list(0));
        netChanges.applyRetractions(indexedRows);
        evaluator.clearHistory();
        for (ByteReader history = state.header(); history.hasRemaining(); ) {
            evaluator.restoreRow(history.readBlock(view));
        }
        List<Row> addedRows = netChanges.added();
        for (int index = 0; index < addedRows.size(); index++) {
            Row row = addedRows.get(index);
            evaluator.evaluateRow(row, results.clear());
            output.collectSequenceRow(1, row, resultsView.wrap(results));
            archiver.accept(row, encodeAttachment());
        }
        saveHistory(state);
    }

    /** Adds a row that {@link #appendRows} archived to the key's list. */
    void indexRow(KeyState state, Row row, ByteReader attachment) {
        indexedRows.open(state.list(0));
        indexedRows.insert(row, attachment);
    }

    /** Applies any changes. The key's list must hold all its rows from the time of the first change on. */
    void correctRows(KeyState state, DrainedRows changes, int keyIndex) {
        indexedRows.open(state.list(0));
        for (int index = changes.firstRow(keyIndex); index >= 0; ) {
            restoreHistory(state, changes.time(index));
            index = recomputeFrom(state, changes, index);
        }
    }

    private void restoreHistory(KeyState state, long time) {
        evaluator.clearHistory();
        int laterRowCount = 0;
        for (boolean found = indexedRows.seekCeiling(time);
                found && laterRowCount < evaluator.getPrecedingRowCount();
                found = indexedRows.next()) {
            laterRowCount++;
            ByteReader attachment = indexedRows.attachment();
            attachment.skip(attachment.readSize());
            if (attachment.hasRemaining()) {
                evaluator.restoreRow(attachment);
            }
        }
        // The header ends with the entries of those later rows.
        int earlierEntryCount = -laterRowCount;
        for (ByteReader history = state.header(); history.hasRemaining(); history.readBlock(view)) {
            earlierEntryCount++;
        }
        for (ByteReader history = state.header(); earlierEntryCount > 0; earlierEntryCount--) {
            evaluator.restoreRow(history.readBlock(view));
        }
    }

    /**
     * Applies changes and evaluates rows until a whole history has been evicted as it was before. No later row is then
     * affected, so a correction of {@code lag} costs a few rows however many follow.
     *
     * @return the index of the key's first change that is not applied, or -1 if there is none
     */
    private int recomputeFrom(KeyState state, DrainedRows changes, int firstIndex) {
        for (int index = firstIndex; index >= 0; ) {
            long changeTime = changes.time(index);
            for (; index >= 0 && changes.time(index) == changeTime; index = changes.nextRow(index)) {
                applyChange(readChange(changes, index));
            }
            long nextChangeTime = index < 0 ? Long.MAX_VALUE : changes.time(index);
            int unchangedCount = 0;
            for (boolean found = indexedRows.seekCeiling(changeTime);
                    found && indexedRows.time() < nextChangeTime;
                    found = indexedRows.next()) {
                // A row that was removed may have been anywhere among those of changeTime.
                unchangedCount = recomputeRow() && indexedRows.time() > changeTime ? unchangedCount + 1 : 0;
                if (unchangedCount == evaluator.getPrecedingRowCount()) {
                    return index;
                }
            }
        }
        saveHistory(state);
        return -1;
    }

    /** Points {@link #changedRow} at the change's row, and returns its weight. */
    private int readChange(DrainedRows changes, int index) {
        int weight = (int) changes.viewPayload(index, view).readSigned();
        changedRow.wrap(view);
        return weight;
    }

    /** A row has an empty attachment until it is emitted. */
    private void applyChange(int weight) {
        if (weight > 0) {
            indexedRows.insert(changedRow, NO_BYTES);
        } else if (indexedRows.seekRetractedRow(changedRow)) {
            ByteReader attachment = indexedRows.attachment();
            if (attachment.hasRemaining()) {
                attachment.readBlock(view);
                output.collectSequenceRow(-1, indexedRows.row(), view);
            }
            indexedRows.removeRow();
        }
    }

    /** Returns true if the current row had been emitted, and has the same attachment as before. */
    private boolean recomputeRow() {
        Row row = indexedRows.row();
        evaluator.evaluateRow(row, results.clear());
        ByteReader oldAttachment = indexedRows.attachment();
        if (oldAttachment.hasSameBytes(encodeAttachment())) {
            return true;
        }
        resultsView.wrap(results);
        if (!oldAttachment.hasRemaining()) {
            output.collectSequenceRow(1, row, resultsView);
        } else if (!oldAttachment.readBlock(view).hasSameBytes(resultsView)) {
            output.collectSequenceRow(-1, row, view);
            output.collectSequenceRow(1, row, resultsView);
        }
        indexedRows.replaceAttachment(view.wrap(buffer));
        return false;
    }

    private ByteReader encodeAttachment() {
        buffer.clear().writeBlock(results);
        buffer.write(evaluator.viewEvictedEntry());
        return view.wrap(buffer);
    }

    private void saveHistory(KeyState state) {
        evaluator.writeHistory(buffer.clear());
        state.setHeader(buffer);
    }
}
