package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Event-time timers in keyed state. Times are rounded down to ticks of {@code resolutionMillis}, and the keys of one
 * key group and tick are stored in batches.
 */
public final class TimerQueue {
    private static final int MAX_BUFFERED_BYTES = 4 << 20;
    private static final int BYTES_PER_BATCH = 160;

    private final SliceTableRegistry tables;
    private final long resolutionMillis;
    private final Map<BatchKey, ByteWriter> buffered = new HashMap<>();
    private long bufferedBytes;

    private record BatchKey(int keyGroup, long tick) {}

    public TimerQueue(SliceTableRegistry tables, long resolutionMillis) {
        this.tables = tables;
        this.resolutionMillis = resolutionMillis;
    }

    /** The timer is buffered until the next {@link #flush}. */
    public void registerTimer(int keyGroup, ByteReader key, long time) {
        ByteWriter batch = buffered.computeIfAbsent(new BatchKey(keyGroup, toTick(time)), batchKey -> new ByteWriter());
        bufferedBytes += key.remaining() + (batch.size() == 0 ? BYTES_PER_BATCH : 2);
        batch.writeBlock(key);
        // The length of the entry's value, which is empty.
        batch.writeUnsigned(0);
        if (bufferedBytes > MAX_BUFFERED_BYTES) {
            flush();
        }
    }

    public void flush() {
        buffered.forEach((batchKey, batch) -> tables.openTable(batchKey.keyGroup(), Slice.of(batchKey.tick()))
                .appendToLog(ByteReader.of(batch.toByteArray())));
        buffered.clear();
        bufferedBytes = 0;
    }

    /**
     * Removes the flushed timers of all ticks that end at or before {@code time}, and passes their keys to {@code
     * action}.
     */
    public void fireTimersBefore(int keyGroup, long time, Consumer<ByteReader> action) {
        for (Slice tick : tables.findOverlappingSlices(keyGroup, new Slice(Long.MIN_VALUE, toTick(time) - 1))) {
            tables.openTable(keyGroup, tick).scanEntries((key, emptyValue) -> action.accept(key));
            tables.dropTable(keyGroup, tick);
        }
    }

    public long toTick(long time) {
        return Math.floorDiv(time, resolutionMillis);
    }
}
