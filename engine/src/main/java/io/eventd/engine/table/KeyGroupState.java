package io.eventd.engine.table;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.state.KeyValueStore;
import io.eventd.engine.state.Slice;
import io.eventd.engine.state.WriteBackHashTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key group's share of a table. */
final class KeyGroupState {
    private static final int MAX_TRUNCATIONS_PER_TOPIC = 64;

    final int keyGroup;
    final WriteBackHashTable entries;

    /** An entry stores the index of its topic in this list, which only grows. */
    final List<String> topics = new ArrayList<>();

    /** The number of entries that have no row. */
    long deletionCount;

    /** The watermark at which expired deletions were last removed. It is not stored. */
    long lastSweepTime = CheckpointProgress.MIN_TIME;

    /** Each topic's last ones, in order. A partition that is behind needs the one that ends each of its rows. */
    private final List<TableEntry> truncations = new ArrayList<>();

    private final KeyValueStore store;
    private final byte[] stateKey;

    KeyGroupState(OperatorContext context, int keyGroup, long maxCacheBytes) {
        this.keyGroup = keyGroup;
        entries = new WriteBackHashTable(
                context.getTableRegistry("entries").openTable(keyGroup, Slice.of(0)), maxCacheBytes);
        store = context.state().contentStore();
        stateKey = OperatorContext.createKeyPrefix(context.stateName());
        byte[] stored = store.get(keyGroup, stateKey);
        if (stored != null) {
            ByteReader in = ByteReader.of(stored);
            deletionCount = in.readUnsigned();
            for (int remainingCount = in.readSize(); remainingCount > 0; remainingCount--) {
                topics.add(in.readString());
            }
            while (in.hasRemaining()) {
                truncations.add(new TableEntry().readEntry(topics, in.readBlock(new ByteReader())));
            }
        }
    }

    /** Returns the first truncation that deletes {@code change}, which was read after it. */
    @Nullable
    TableEntry findTruncationAfter(TableEntry change) {
        for (int index = 0; index < truncations.size(); index++) {
            if (isDeletedBy(change, truncations.get(index))) {
                return truncations.get(index);
            }
        }
        return null;
    }

    List<TableEntry> listTruncationsAfter(TableEntry change) {
        return truncations.stream()
                .filter(truncation -> isDeletedBy(change, truncation))
                .toList();
    }

    private static boolean isDeletedBy(TableEntry change, TableEntry truncation) {
        return truncation.getTopic().equals(change.getTopic()) && !change.supersedes(truncation);
    }

    /** Retains {@code truncation} and its bytes. Returns false, and ignores it, if it was delivered again. */
    boolean addTruncation(TableEntry truncation) {
        // A truncation has no key, so its redelivery may be in another partition, and be read first.
        truncations.removeIf(
                other -> truncation.hasSameLogPosition(other) && truncation.maxTimestamp < other.maxTimestamp);
        TableEntry next = findTruncationAfter(truncation);
        if (truncations.stream().anyMatch(truncation::hasSameLogPosition)
                || (next != null && truncation.maxTimestamp > next.maxTimestamp)) {
            return false;
        }
        truncations.add(next == null ? truncations.size() : truncations.indexOf(next), truncation);
        List<TableEntry> ofTopic = truncations.stream()
                .filter(other -> other.getTopic().equals(truncation.getTopic()))
                .toList();
        if (ofTopic.size() > MAX_TRUNCATIONS_PER_TOPIC) {
            truncations.remove(ofTopic.getFirst());
        }
        return true;
    }

    void writeMetadata() {
        // These come first, because writing them can add topics.
        ByteWriter truncationEntries = new ByteWriter();
        ByteWriter entry = new ByteWriter();
        for (TableEntry truncation : truncations) {
            truncation.writeEntry(topics, entry.clear());
            truncationEntries.writeBlock(entry);
        }
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(deletionCount);
        out.writeUnsigned(topics.size());
        topics.forEach(out::writeString);
        out.write(truncationEntries.toByteArray());
        store.put(keyGroup, stateKey, out.toByteArray());
    }
}
