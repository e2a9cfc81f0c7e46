package io.eventd.dashboard.topn;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.redis.client.ChangeNotification.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The packed results of one namespace, and the changes that have not been merged into them yet. Not thread-safe. */
final class NamespaceCopy {
    /** The approximate heap of a cache entry or a change, beside its bytes. */
    static final int OVERHEAD_BYTES = 200;

    private final long deadlineNanos;

    /** Replaced, never modified, so a caller may read it without a lock. */
    private byte[] packedResults;

    private Map<String, Change> changesByGroup = Map.of();
    private long changeBytes;

    NamespaceCopy(byte[] packedResults, long deadlineNanos) {
        this.packedResults = packedResults;
        this.deadlineNanos = deadlineNanos;
    }

    static void writeResult(ByteWriter out, byte[] group, byte[] value) {
        out.writeBlock(group);
        out.writeBlock(value);
    }

    /** Passes each group and its value to {@code action}. */
    static void forEachResult(byte[] packedResults, BiConsumer<byte[], byte[]> action) {
        for (ByteReader in = ByteReader.of(packedResults); in.hasRemaining(); ) {
            action.accept(in.readBlock(), in.readBlock());
        }
    }

    boolean hasExpired() {
        return System.nanoTime() - deadlineNanos >= 0;
    }

    long estimateBytes() {
        return OVERHEAD_BYTES + changeBytes + packedResults.length;
    }

    void addChanges(List<Change> changes) {
        for (Change change : changes) {
            if (changesByGroup.isEmpty()) {
                changesByGroup = new HashMap<>();
            }
            Change replaced = changesByGroup.put(change.group(), change);
            changeBytes += estimateChangeBytes(change) - (replaced == null ? 0 : estimateChangeBytes(replaced));
        }
    }

    /** Returns the packed results with all changes. */
    byte[] mergeChanges() {
        if (!changesByGroup.isEmpty()) {
            ByteWriter merged = new ByteWriter();
            forEachResult(packedResults, (group, value) -> {
                if (!changesByGroup.containsKey(new String(group, UTF_8))) {
                    writeResult(merged, group, value);
                }
            });
            for (Change change : changesByGroup.values()) {
                if (change.payload() != null) {
                    writeResult(
                            merged,
                            change.group().getBytes(UTF_8),
                            change.payload().getBytes(UTF_8));
                }
            }
            packedResults = merged.toByteArray();
            changesByGroup = Map.of();
            changeBytes = 0;
        }
        return packedResults;
    }

    private static long estimateChangeBytes(Change change) {
        return OVERHEAD_BYTES
                + change.group().length()
                + (change.payload() == null ? 0L : change.payload().length());
    }
}
