package io.eventd.engine.lookup;

import static io.eventd.engine.state.SortedList.NO_BYTES;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import io.eventd.core.row.Row;
import io.eventd.engine.operator.RowBatch;
import io.eventd.engine.state.DrainedRows;
import io.eventd.engine.state.KeyState;
import io.eventd.engine.state.PendingRowBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Finds the version for each row of one key group. A row that is due and hits the cache is passed on at once. The others
 * wait in a {@link PendingRowBuffer}, and are then looked up in batches.
 */
final class RowMatcher {
    /** No table has this key, because an encoded key escapes each percent sign. */
    private static final ByteReader NULL_KEY = ByteReader.of(new byte[] {'%'});

    private final int keyGroup;
    private final VersionStore versionStore;
    private final PendingRowBuffer pendingRows;

    /** The rows whose due time exceeds their time, by due time. They then join {@link #pendingRows}. */
    private final PendingRowBuffer delayedRows;

    private final VersionCache cache;
    private final MatchCollector output;
    private final List<ByteReader> newBatches = new ArrayList<>();
    private final RowBatch newRows = new RowBatch();
    private final KeyVersions keyVersions = new KeyVersions();
    private final Row row = new Row();
    private final ByteWriter payload = new ByteWriter();
    private final ByteReader payloadView = new ByteReader();
    private final ByteReader keyView = new ByteReader();
    private final ByteReader cachedVersion = new ByteReader();
    private long cutoffTime;

    RowMatcher(
            int keyGroup,
            VersionStore versionStore,
            PendingRowBuffer pendingRows,
            PendingRowBuffer delayedRows,
            long maxCacheBytes,
            MatchCollector output) {
        this.keyGroup = keyGroup;
        this.versionStore = versionStore;
        this.pendingRows = pendingRows;
        this.delayedRows = delayedRows;
        this.output = output;
        cache = new VersionCache(maxCacheBytes);
    }

    /** Retains the array of {@code entries} until the next {@link #matchRows}. */
    void bufferRows(ByteReader entries) {
        newBatches.add(new ByteReader().wrap(entries.array(), entries.position(), entries.remaining()));
    }

    /** Passes on the rows that are due at {@code completeTime}. Those with the same key and due time keep their order.
     *
     * @param newCutoffTime the versions before it may be pruned, so an earlier row gets the version of this time
     */
    void matchRows(long completeTime, long newCutoffTime) {
        cutoffTime = newCutoffTime;
        versionStore.applyVersions(keyGroup, completeTime, cache);
        pendingRows.drain(keyGroup, completeTime, this::matchDrainedRows);
        for (ByteReader batch : newBatches) {
            matchNewRows(newRows.wrap(batch), completeTime);
        }
        newBatches.clear();
        delayedRows.drain(keyGroup, completeTime, this::requeueDelayedRows);
        pendingRows.drain(keyGroup, completeTime, this::matchDrainedRows);
    }

    private void matchNewRows(RowBatch rows, long completeTime) {
        while (rows.advance()) {
            ByteReader key = rows.hasNullKey() ? NULL_KEY : rows.key();
            Row newRow = rows.row();
            long time = newRow.time();
            long dueTime = newRow.dueTime();
            if (dueTime == time && time <= completeTime && cache.findVersion(key, time, time, cachedVersion)) {
                output.collectMatch(keyGroup, key, rows.weight(), newRow, cachedVersion);
            } else {
                payload.clear().writeSigned(rows.weight());
                payload.write(newRow.array(), newRow.offset(), newRow.length());
                payloadView.wrap(payload.array(), 0, payload.size());
                if (dueTime > time) {
                    delayedRows.add(keyGroup, key, dueTime, payloadView);
                } else {
                    pendingRows.add(keyGroup, key, time, payloadView);
                }
            }
        }
    }

    private void requeueDelayedRows(DrainedRows rows) {
        for (int keyIndex = 0; keyIndex < rows.keys().size(); keyIndex++) {
            ByteReader key = rows.keys().viewKey(keyIndex, keyView);
            for (int rowIndex = rows.firstRow(keyIndex); rowIndex >= 0; rowIndex = rows.nextRow(rowIndex)) {
                rows.viewPayload(rowIndex, payloadView).readSigned();
                long time = row.wrap(payloadView).time();
                pendingRows.add(keyGroup, key, time, rows.viewPayload(rowIndex, payloadView));
            }
        }
    }

    private void matchDrainedRows(DrainedRows rows) {
        BytesDictionary uncachedKeys = new BytesDictionary();
        int[] keyIndexes = new int[rows.keys().size()];
        for (int keyIndex = 0; keyIndex < keyIndexes.length; keyIndex++) {
            ByteReader key = rows.keys().viewKey(keyIndex, keyView);
            int firstRow = rows.firstRow(keyIndex);
            if (cache.findVersion(key, rows.time(firstRow), rows.time(rows.lastRow(keyIndex)), cachedVersion)) {
                collectRows(rows, key, firstRow, Long.MAX_VALUE, cachedVersion);
            } else {
                keyIndexes[uncachedKeys.add(key)] = keyIndex;
            }
        }
        if (uncachedKeys.size() == 0) {
            return;
        }
        BitSet foundKeys = new BitSet();
        versionStore.readVersions(keyGroup, uncachedKeys, (index, state) -> {
            foundKeys.set(index);
            matchKey(rows, keyIndexes[index], state);
        });
        for (int index = foundKeys.nextClearBit(0);
                index < uncachedKeys.size();
                index = foundKeys.nextClearBit(index + 1)) {
            ByteReader key = uncachedKeys.viewKey(index, keyView);
            collectRows(rows, key, rows.firstRow(keyIndexes[index]), Long.MAX_VALUE, NO_BYTES);
            cache.putVersion(key, Long.MIN_VALUE, Long.MAX_VALUE, NO_BYTES);
        }
    }

    /** Caches the version of the key's last row, which the next rows most likely need. */
    private void matchKey(DrainedRows rows, int keyIndex, KeyState state) {
        ByteReader key = rows.keys().viewKey(keyIndex, keyView);
        for (int rowIndex = rows.firstRow(keyIndex); rowIndex >= 0; ) {
            ByteReader version = keyVersions.findVersion(state, Math.max(cutoffTime, rows.time(rowIndex)));
            rowIndex = collectRows(rows, key, rowIndex, keyVersions.getLastTime(), version);
            if (rowIndex < 0) {
                cache.putVersion(key, keyVersions.getFirstTime(), keyVersions.getLastTime(), version);
            }
        }
    }

    /** Passes on the key's rows from {@code firstRow} up to {@code lastTime}, and returns its next row or -1. */
    private int collectRows(DrainedRows rows, ByteReader key, int firstRow, long lastTime, ByteReader version) {
        int rowIndex = firstRow;
        for (; rowIndex >= 0 && rows.time(rowIndex) <= lastTime; rowIndex = rows.nextRow(rowIndex)) {
            int weight = (int) rows.viewPayload(rowIndex, payloadView).readSigned();
            output.collectMatch(keyGroup, key, weight, row.wrap(payloadView), version);
        }
        return rowIndex;
    }
}
