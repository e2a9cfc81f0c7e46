package io.eventd.engine.state;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A bounded write-back cache for a store of small values that are read and overwritten often, such as table headers.
 * {@link #flush} must precede each snapshot of the underlying store.
 */
public final class WriteBackKeyValueStore implements KeyValueStore {
    private final KeyValueStore delegate;
    private final int maxEntryCount;

    /** A null value stands for an absent key. */
    private final Map<CacheKey, byte @Nullable []> values = new HashMap<>();

    private final Set<CacheKey> dirtyKeys = new HashSet<>();

    private record CacheKey(int keyGroup, ByteBuffer stateKey) {}

    public WriteBackKeyValueStore(KeyValueStore delegate, int maxEntryCount) {
        this.delegate = delegate;
        this.maxEntryCount = maxEntryCount;
    }

    @Override
    public byte @Nullable [] get(int keyGroup, byte[] stateKey) {
        CacheKey key = new CacheKey(keyGroup, ByteBuffer.wrap(stateKey));
        if (!values.containsKey(key)) {
            cacheValue(key, delegate.get(keyGroup, stateKey));
        }
        return values.get(key);
    }

    @Override
    public void put(int keyGroup, byte[] stateKey, byte[] value) {
        setValue(keyGroup, stateKey, value);
    }

    @Override
    public void remove(int keyGroup, byte[] stateKey) {
        setValue(keyGroup, stateKey, null);
    }

    @Override
    public void forEachKey(int keyGroup, Consumer<byte[]> action) {
        flush();
        delegate.forEachKey(keyGroup, action);
    }

    /** Writes all changes to the underlying store. */
    @SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
    public void flush() {
        for (CacheKey key : dirtyKeys) {
            byte[] value = values.get(key);
            if (value == null) {
                delegate.remove(key.keyGroup(), key.stateKey().array());
                values.remove(key);
            } else {
                delegate.put(key.keyGroup(), key.stateKey().array(), value);
            }
        }
        dirtyKeys.clear();
    }

    private void setValue(int keyGroup, byte[] stateKey, byte @Nullable [] value) {
        CacheKey key = new CacheKey(keyGroup, ByteBuffer.wrap(stateKey));
        cacheValue(key, value);
        dirtyKeys.add(key);
    }

    private void cacheValue(CacheKey key, byte @Nullable [] value) {
        if (values.size() >= maxEntryCount) {
            flush();
            values.clear();
        }
        values.put(key, value);
    }
}
