package io.eventd.formats.schema;

import java.util.LinkedHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps recently used schemas and plans. Records choose the keys, so the size is bounded. Not thread-safe. */
public final class SchemaCache<K, V> {
    private static final int MAX_SIZE = 256;

    private final Function<K, V> loader;
    private final LinkedHashMap<K, V> entries = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable K lastKey;
    private @Nullable V lastValue;

    /** If {@code loader} throws, nothing is cached. */
    public SchemaCache(Function<K, V> loader) {
        this.loader = loader;
    }

    public V get(K key) {
        if (lastValue != null && key.equals(lastKey)) {
            return lastValue;
        }
        V value = entries.computeIfAbsent(key, loader);
        if (entries.size() > MAX_SIZE) {
            entries.pollFirstEntry();
        }
        lastKey = key;
        lastValue = value;
        return value;
    }
}
