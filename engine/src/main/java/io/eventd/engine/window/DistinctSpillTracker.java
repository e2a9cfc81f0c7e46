package io.eventd.engine.window;

import io.eventd.core.bytes.ByteReader;
import io.eventd.engine.state.EntryCodec;
import java.util.BitSet;

/**
 * Decides which key groups of a sliding window use {@link SlidingDistinctStore}. Small sets are cheaper inside their
 * accumulators, so a key group spills its sets only after one group's entry in one pane has become large.
 */
final class DistinctSpillTracker {
    /** Bounds the sum of one group's entries in a window, unless {@link #MIN_ENTRY_LIMIT_BYTES} applies. */
    private static final int MAX_INLINE_WINDOW_BYTES = 16 << 10;

    private static final int MIN_ENTRY_LIMIT_BYTES = 128;

    private final long maxInlineEntryBytes;
    private final BitSet oversizedKeyGroups = new BitSet();
    private final BitSet spilledKeyGroups = new BitSet();

    DistinctSpillTracker(long panesPerWindow) {
        maxInlineEntryBytes = Math.max(MIN_ENTRY_LIMIT_BYTES, MAX_INLINE_WINDOW_BYTES / panesPerWindow);
    }

    void recordEntrySize(int keyGroup, int entryBytes) {
        if (entryBytes > maxInlineEntryBytes) {
            oversizedKeyGroups.set(keyGroup);
        }
    }

    /** Does not advance {@code entries}. */
    void recordEntrySizes(int keyGroup, ByteReader entries) {
        EntryCodec.forEachEntry(
                new ByteReader().wrap(entries.array(), entries.position(), entries.remaining()),
                (groupKey, partial) -> recordEntrySize(keyGroup, partial.remaining()));
    }

    boolean needsSpill(int keyGroup) {
        return oversizedKeyGroups.get(keyGroup) && !isSpilled(keyGroup);
    }

    boolean isSpilled(int keyGroup) {
        return spilledKeyGroups.get(keyGroup);
    }

    void markSpilled(int keyGroup) {
        spilledKeyGroups.set(keyGroup);
    }
}
