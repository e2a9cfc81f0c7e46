package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.function.Consumer;

/**
 * An append-only log of the rows that only a correction can need. A row is written once and dropped unread, unless a
 * correction makes its operator index it.
 */
public final class RowArchive {
    private static final int MAX_BUFFERED_BYTES = 256 << 10;
    private static final long MIN_RESOLUTION_MILLIS = 10_000;
    private static final int TABLES_PER_RANGE = 64;

    /** All tables of a backfill expire at once. A barrier creates far fewer than this. */
    private static final int MAX_DROPPED_TABLES_PER_BARRIER = 4000;

    private final SliceTableRegistry tables;
    private final PendingRowBuffer batcher;
    private final long resolutionMillis;
    private final ByteWriter bufferedEntries = new ByteWriter();
    private int bufferedKeyGroup;
    private long maxExpiryTime = Long.MIN_VALUE;

    /**
     * @param name the prefix of the names of its table registries
     * @param rangeMillis how long a row is kept besides the lateness, which sets the expiry times that one table covers
     */
    public RowArchive(StageState stageState, String name, long rangeMillis, long maxHeapBytes) {
        tables = stageState.getTableRegistry(name);
        batcher = new PendingRowBuffer(stageState, name + "-batches", maxHeapBytes);
        resolutionMillis = Math.max(MIN_RESOLUTION_MILLIS, rangeMillis / TABLES_PER_RANGE);
    }

    /** Calls for one key group should be consecutive, so that they form one write and are drained in order. */
    public void append(int keyGroup, ByteReader key, ByteWriter payload, long expiryTime) {
        if (keyGroup != bufferedKeyGroup) {
            flush();
        } else if (bufferedEntries.size() > MAX_BUFFERED_BYTES) {
            writeBufferedEntries();
        }
        bufferedKeyGroup = keyGroup;
        bufferedEntries.writeBlock(key);
        bufferedEntries.writeBlock(payload);
        maxExpiryTime = Math.max(maxExpiryTime, expiryTime);
    }

    /**
     * Removes the key group's rows that expire at or after {@code minExpiryTime}, and the earlier ones that share a table
     * with them. It passes them to {@code consumer} in batches of bounded size.
     */
    public void drain(int keyGroup, long minExpiryTime, Consumer<DrainedRows> consumer) {
        flush();
        Slice range = new Slice(Math.floorDiv(minExpiryTime, resolutionMillis), Long.MAX_VALUE);
        for (Slice slice : tables.findOverlappingSlices(keyGroup, range)) {
            tables.openTable(keyGroup, slice).scanEntries((key, payload) -> batcher.add(keyGroup, key, 0, payload));
            tables.dropTable(keyGroup, slice);
        }
        batcher.drain(keyGroup, 0, consumer);
    }

    /** Stores the buffered rows, and drops tables whose rows all expire by {@code finalTime}. Call it at each barrier. */
    public void flushAndExpire(long finalTime) {
        flush();
        tables.dropTablesBefore(
                Math.floorDiv(finalTime + 1, resolutionMillis), MAX_DROPPED_TABLES_PER_BARRIER, table -> 1);
    }

    private void flush() {
        writeBufferedEntries();
        maxExpiryTime = Long.MIN_VALUE;
    }

    private void writeBufferedEntries() {
        if (bufferedEntries.size() > 0) {
            tables.openTable(bufferedKeyGroup, Slice.of(Math.floorDiv(maxExpiryTime, resolutionMillis)))
                    .appendToLog(new ByteReader().wrap(bufferedEntries));
            bufferedEntries.clear();
        }
    }
}
