package io.eventd.engine.state;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A store on the heap, for a job that is never restored. */
public final class HeapKeyValueStore implements KeyValueStore {
    /** The tree node and two array headers. */
    private static final int ENTRY_OVERHEAD_BYTES = 80;

    private final Map<Integer, Map<byte[], byte[]>> entriesByKeyGroup = new HashMap<>();
    private final LongConsumer sizeListener;

    /** @param sizeListener receives each change of the store's size in bytes */
    public HeapKeyValueStore(LongConsumer sizeListener) {
        this.sizeListener = sizeListener;
    }

    @Override
    public byte @Nullable [] get(int keyGroup, byte[] stateKey) {
        return getEntries(keyGroup).get(stateKey);
    }

    @Override
    public void put(int keyGroup, byte[] stateKey, byte[] value) {
        byte[] previous = getEntries(keyGroup).put(stateKey, value);
        sizeListener.accept(estimateBytes(stateKey, value) - estimateBytes(stateKey, previous));
    }

    @Override
    public void remove(int keyGroup, byte[] stateKey) {
        sizeListener.accept(-estimateBytes(stateKey, getEntries(keyGroup).remove(stateKey)));
    }

    @Override
    public void forEachKey(int keyGroup, Consumer<byte[]> action) {
        entriesByKeyGroup.getOrDefault(keyGroup, Map.of()).keySet().forEach(action);
    }

    private static long estimateBytes(byte[] stateKey, byte @Nullable [] value) {
        return value == null ? 0 : (long) ENTRY_OVERHEAD_BYTES + stateKey.length + value.length;
    }

    private Map<byte[], byte[]> getEntries(int keyGroup) {
        return entriesByKeyGroup.computeIfAbsent(keyGroup, newKeyGroup -> new TreeMap<>(Arrays::compare));
    }
}
