package io.eventd.aggregator.operator;

import io.eventd.engine.state.KeyValueStore;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * A {@link KeyValueStore} on Flink's MapState. It requires the RocksDB backend, which compares {@code byte[]} keys by
 * content.
 */
final class MapStateKeyValueStore implements KeyValueStore {
    private final KeyedStateBackend<Integer> backend;
    private final MapState<byte[], byte[]> state;

    MapStateKeyValueStore(KeyedStateBackend<Integer> backend, String stateName) throws Exception {
        this.backend = backend;
        state = backend.getPartitionedState(
                VoidNamespace.INSTANCE,
                VoidNamespaceSerializer.INSTANCE,
                new MapStateDescriptor<>(
                        stateName, BytePrimitiveArraySerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    }

    @Override
    public byte @Nullable [] get(int keyGroup, byte[] stateKey) {
        try {
            return selectKeyGroup(keyGroup).get(stateKey);
        } catch (Exception failure) {
            throw new FlinkRuntimeException(failure);
        }
    }

    @Override
    public void put(int keyGroup, byte[] stateKey, byte[] value) {
        try {
            selectKeyGroup(keyGroup).put(stateKey, value);
        } catch (Exception failure) {
            throw new FlinkRuntimeException(failure);
        }
    }

    @Override
    public void remove(int keyGroup, byte[] stateKey) {
        try {
            selectKeyGroup(keyGroup).remove(stateKey);
        } catch (Exception failure) {
            throw new FlinkRuntimeException(failure);
        }
    }

    @Override
    public void forEachKey(int keyGroup, Consumer<byte[]> action) {
        try {
            selectKeyGroup(keyGroup).keys().forEach(action);
        } catch (Exception failure) {
            throw new FlinkRuntimeException(failure);
        }
    }

    private MapState<byte[], byte[]> selectKeyGroup(int keyGroup) {
        backend.setCurrentKeyAndKeyGroup(KeyGroupKeySelector.getFlinkKey(keyGroup), keyGroup);
        return state;
    }
}
