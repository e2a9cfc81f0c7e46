package io.eventd.engine.lookup;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.bytes.BytesDictionary;
import java.util.Arrays;

/**
 * For the keys of one key group, the version that was last looked up and the range of time in which it applies. The
 * cache is cleared when it is full, so a hit needs no bookkeeping.
 */
final class VersionCache {
    private static final int INVALID_OFFSET = -1;

    private final long maxBytes;
    private final BytesDictionary keys = new BytesDictionary();

    /** Each entry is the first and last time of the range, and a block with the version. */
    private final ByteWriter entries = new ByteWriter();

    private final ByteReader entry = new ByteReader();
    private int[] offsets = new int[8];

    VersionCache(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    /** Points {@code version} at the cached version if it applies from {@code firstTime} through {@code lastTime}. */
    boolean findVersion(ByteReader key, long firstTime, long lastTime, ByteReader version) {
        int keyIndex = keys.indexOf(key);
        if (keyIndex < 0 || offsets[keyIndex] == INVALID_OFFSET) {
            return false;
        }
        entry.wrap(entries.array(), offsets[keyIndex], entries.size() - offsets[keyIndex]);
        if (firstTime < entry.readSigned() || lastTime > entry.readSigned()) {
            return false;
        }
        entry.readBlock(version);
        return true;
    }

    void putVersion(ByteReader key, long firstTime, long lastTime, ByteReader version) {
        if (version.remaining() > maxBytes) {
            return;
        }
        if (keys.estimateHeapBytes() + entries.size() > maxBytes) {
            keys.clear();
            entries.clear();
        }
        int keyIndex = keys.add(key);
        if (keyIndex == offsets.length) {
            offsets = Arrays.copyOf(offsets, keyIndex * 2);
        }
        offsets[keyIndex] = entries.size();
        entries.writeSigned(firstTime);
        entries.writeSigned(lastTime);
        entries.writeBlock(version);
    }

    void invalidateKey(ByteReader key) {
        int keyIndex = keys.indexOf(key);
        if (keyIndex >= 0) {
            offsets[keyIndex] = INVALID_OFFSET;
        }
    }
}
