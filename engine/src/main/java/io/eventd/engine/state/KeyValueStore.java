package io.eventd.engine.state;

import java.util.HexFormat;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A checkpointed map of bytes for each key group. Arrays that are passed in or returned must not be modified. */
public interface KeyValueStore {
    byte @Nullable [] get(int keyGroup, byte[] stateKey);

    void put(int keyGroup, byte[] stateKey, byte[] value);

    void remove(int keyGroup, byte[] stateKey);

    /** Scans the whole key group, so it is meant for restore only. */
    void forEachKey(int keyGroup, Consumer<byte[]> action);

    default byte[] getRequired(int keyGroup, byte[] stateKey) {
        byte[] value = get(keyGroup, stateKey);
        if (value == null) {
            throw new IllegalStateException("Corrupt state: key 0x"
                    + HexFormat.of().formatHex(stateKey) + " is missing in key group " + keyGroup + ".");
        }
        return value;
    }
}
