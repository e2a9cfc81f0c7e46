package io.eventd.engine.state;

import static io.eventd.core.journal.CommitMarker.KEY_GROUP_COUNT;

import io.eventd.core.bytes.BytesDictionary;
import org.jspecify.annotations.Nullable;

/**
 * For each key, a small header and a fixed number of {@link SortedList}s. The keys of a key group are in a
 * {@link WriteBackHashTable}, and are visited in batches.
 */
public final class SortedListStore {
    /** A cache that holds the single key of a key group. */
    public static final long SINGLE_KEY_CACHE_BYTES = 32 << 10;

    private static final Slice KEYS_SLICE = Slice.of(0);
    private static final Slice CHUNKS_SLICE = Slice.of(1);

    private final SliceTableRegistry tables;
    private final ChunkStore chunks;
    private final KeyState keyState;
    private final long maxCacheBytesPerKeyGroup;
    private final @Nullable WriteBackHashTable[] keyTables = new WriteBackHashTable[KEY_GROUP_COUNT];

    /** Must not call the store that it visits. */
    public interface KeyVisitor {
        /** Visits the key at {@code keyIndex} of the dictionary that was passed to the store. */
        void visitKey(int keyIndex, KeyState state);
    }

    /** @param name the name of the table registry that holds all of the store */
    public SortedListStore(StageState stageState, String name, int listsPerKey, long maxCacheBytesPerKeyGroup) {
        this.maxCacheBytesPerKeyGroup = maxCacheBytesPerKeyGroup;
        tables = stageState.getTableRegistry(name);
        chunks = new ChunkStore(tables, CHUNKS_SLICE);
        keyState = new KeyState(chunks, listsPerKey);
    }

    /**
     * Visits each of {@code keys} once, in no particular order, and stores the changes. A key with an empty header and
     * empty lists is deleted.
     */
    public void updateKeys(int keyGroup, BytesDictionary keys, KeyVisitor visitor) {
        chunks.openKeyGroup(keyGroup);
        getKeyTable(keyGroup).updateEntries(keys, (keyIndex, oldValue, newValue) -> {
            visitor.visitKey(keyIndex, keyState.read(oldValue));
            return keyState.write(newValue);
        });
        chunks.closeKeyGroup();
    }

    /** Visits those of {@code keys} that have state. The visitor must not change it. */
    public void readKeys(int keyGroup, BytesDictionary keys, KeyVisitor visitor) {
        chunks.openKeyGroup(keyGroup);
        getKeyTable(keyGroup)
                .lookUpEntries(keys, (key, value) -> visitor.visitKey(keys.indexOf(key), keyState.read(value)));
    }

    private WriteBackHashTable getKeyTable(int keyGroup) {
        WriteBackHashTable table = keyTables[keyGroup];
        if (table == null) {
            table = new WriteBackHashTable(tables.openTable(keyGroup, KEYS_SLICE), maxCacheBytesPerKeyGroup);
            keyTables[keyGroup] = table;
        }
        return table;
    }
}
