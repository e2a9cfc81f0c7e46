package io.eventd.engine.outbox;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.PagedHashTable;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.SliceTableRegistry;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Finds the results of earlier generations that a backfill or a retraction rule withdraws. It logs what is known about each result in keyed
 * state, partitioned by hash, so that only one partition at a time is on the heap. A restore discards the logs.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class LeftoverResultStore {
    private static final int PARTITIONS_PER_KEY_GROUP = 8;

    /** The entry of a result whose last version so far is not to be withdrawn. */
    static final byte[] KEPT = {};

    /** The entry of a result that the new generation has. It overrides all entries, even later ones. */
    static final byte[] REPLACED = {0};

    private final SliceTableRegistry tables;
    private final Map<Integer, ByteWriter> buffersByPartition = new HashMap<>();
    private final int endPartition;
    private int nextPartition;

    interface LeftoverConsumer {
        void accept(int keyGroup, byte[] resultKey, ByteReader entry);
    }

    LeftoverResultStore(StageContext context, String name) {
        tables = context.state().getTableRegistry("leftover-results-" + name);
        nextPartition = context.keyGroups().firstKeyGroup() * PARTITIONS_PER_KEY_GROUP;
        endPartition = (context.keyGroups().lastKeyGroup() + 1) * PARTITIONS_PER_KEY_GROUP;
    }

    /** @param entry {@link #KEPT}, {@link #REPLACED}, or that of {@link RetractionWriter#encodeEntry} */
    void addEntry(int keyGroup, byte[] resultKey, byte[] entry) {
        int partition = keyGroup * PARTITIONS_PER_KEY_GROUP
                + Math.floorMod(ByteHash.of(resultKey, 0, resultKey.length), PARTITIONS_PER_KEY_GROUP);
        if (partition >= nextPartition) {
            ByteWriter buffer = buffersByPartition.computeIfAbsent(partition, newPartition -> new ByteWriter());
            buffer.writeBlock(resultKey);
            buffer.writeBlock(entry);
        }
    }

    void flush() {
        buffersByPartition.forEach(
                (partition, buffer) -> openLog(partition).appendToLog(ByteReader.of(buffer.toByteArray())));
        buffersByPartition.clear();
    }

    /**
     * Removes partitions until it has read about {@code maxEntries}, and passes on their leftover results. It must follow a
     * {@link #flush}. Returns true if no partition remains.
     */
    boolean drainLeftovers(long maxEntries, LeftoverConsumer consumer) {
        for (long entryCount = 0; entryCount < maxEntries && nextPartition < endPartition; ) {
            entryCount += drainPartition(nextPartition++, consumer);
        }
        return nextPartition == endPartition;
    }

    private int drainPartition(int partition, LeftoverConsumer consumer) {
        Map<ByteBuffer, byte[]> entries = new LinkedHashMap<>();
        openLog(partition)
                .drainLog((resultKey, entry) -> entries.merge(
                        ByteBuffer.wrap(resultKey.copyRemaining()),
                        entry.copyRemaining(),
                        (earlier, later) -> Arrays.equals(earlier, REPLACED) ? earlier : later));
        int keyGroup = partition / PARTITIONS_PER_KEY_GROUP;
        tables.dropTable(keyGroup, Slice.of(partition % PARTITIONS_PER_KEY_GROUP));
        entries.forEach((resultKey, entry) -> {
            if (entry.length > REPLACED.length) {
                consumer.accept(keyGroup, resultKey.array(), ByteReader.of(entry));
            }
        });
        return entries.size();
    }

    private PagedHashTable openLog(int partition) {
        return tables.openTable(partition / PARTITIONS_PER_KEY_GROUP, Slice.of(partition % PARTITIONS_PER_KEY_GROUP));
    }
}
