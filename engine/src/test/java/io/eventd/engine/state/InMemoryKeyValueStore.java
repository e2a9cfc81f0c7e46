package io.eventd.engine.state;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A store on the heap that can be copied, and counts the bytes read and written. */
public final class InMemoryKeyValueStore implements KeyValueStore {
    private final KeyValueStore store = new HeapKeyValueStore(sizeChange -> {});
    private final Set<Integer> keyGroups = new HashSet<>();
    private long transferredBytes;
    private long readCount;

    public InMemoryKeyValueStore copy() {
        InMemoryKeyValueStore copy = new InMemoryKeyValueStore();
        copy.keyGroups.addAll(keyGroups);
        forEachEntry((key, keyGroup) -> copy.store.put(keyGroup, key, store.get(keyGroup, key)));
        return copy;
    }

    public long transferredBytes() {
        return transferredBytes;
    }

    public long readCount() {
        return readCount;
    }

    public long countEntries() {
        LongAdder count = new LongAdder();
        forEachEntry((key, keyGroup) -> count.increment());
        return count.sum();
    }

    public long countValueBytes() {
        LongAdder bytes = new LongAdder();
        forEachEntry((key, keyGroup) -> bytes.add(store.get(keyGroup, key).length));
        return bytes.sum();
    }

    private void forEachEntry(BiConsumer<byte[], Integer> action) {
        keyGroups.forEach(keyGroup -> store.forEachKey(keyGroup, key -> action.accept(key, keyGroup)));
    }

    @Override
    public byte[] get(int keyGroup, byte[] stateKey) {
        byte[] value = store.get(keyGroup, stateKey);
        readCount++;
        transferredBytes += value == null ? 0 : value.length;
        return value;
    }

    @Override
    public void put(int keyGroup, byte[] stateKey, byte[] value) {
        transferredBytes += value.length;
        keyGroups.add(keyGroup);
        store.put(keyGroup, stateKey, value);
    }

    @Override
    public void remove(int keyGroup, byte[] stateKey) {
        store.remove(keyGroup, stateKey);
    }

    @Override
    public void forEachKey(int keyGroup, Consumer<byte[]> action) {
        store.forEachKey(keyGroup, action);
    }
}
