package io.eventd.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteReader;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The keyed state of one stage in one subtask: table registries, and named singleton values, for each key group. */
public final class StageState {
    /**
     * The version of everything that a key group stores, including accumulators and the outbox. Version 3 adds the
     * outbox's record type for corrections, and tables for the distinct values of sliding windows and sessions. Version
     * 2, which eventd 0.1 wrote, is still read.
     */
    static final byte FORMAT_VERSION = 3;

    private static final byte MIN_FORMAT_VERSION = 2;
    private static final String FORMAT_SINGLETON_NAME = "format";

    /** No table's key starts with a zero byte, which would be the length of an empty registry name. */
    private static final String SINGLETON_KEY_PREFIX = "\0";

    private final KeyValueStore catalogStore;
    private final KeyValueStore contentStore;
    private final Map<String, SliceTableRegistry> registries = new HashMap<>();
    private final BitSet olderFormatKeyGroups = new BitSet();

    /** @param catalogStore holds the table headers, and is scanned here to rebuild the registries */
    public StageState(KeyValueStore catalogStore, KeyValueStore contentStore, int firstKeyGroup, int lastKeyGroup) {
        this.catalogStore = catalogStore;
        this.contentStore = contentStore;
        for (int keyGroup = firstKeyGroup; keyGroup <= lastKeyGroup; keyGroup++) {
            restoreKeyGroup(keyGroup);
        }
    }

    private void restoreKeyGroup(int keyGroup) {
        byte[] format = getSingleton(keyGroup, FORMAT_SINGLETON_NAME);
        if (format != null && (format[0] < MIN_FORMAT_VERSION || format[0] > FORMAT_VERSION)) {
            throw FatalException.unsupportedFormat("The saved state", format[0], FORMAT_VERSION);
        }
        olderFormatKeyGroups.set(keyGroup, format != null && format[0] < FORMAT_VERSION);
        if (format == null || format[0] != FORMAT_VERSION) {
            putSingleton(keyGroup, FORMAT_SINGLETON_NAME, new byte[] {FORMAT_VERSION});
        }
        catalogStore.forEachKey(keyGroup, stateKey -> {
            ByteReader in = ByteReader.of(stateKey);
            getTableRegistry(in.readString()).registerTable(keyGroup, new Slice(in.readSigned(), in.readSigned()));
        });
    }

    public boolean wasRestoredFromOlderFormat(int keyGroup) {
        return olderFormatKeyGroups.get(keyGroup);
    }

    public SliceTableRegistry getTableRegistry(String name) {
        return registries.computeIfAbsent(name, newName -> new SliceTableRegistry(this, newName));
    }

    public void dropTables(Predicate<String> registryNameFilter) {
        registries.forEach((name, registry) -> {
            if (registryNameFilter.test(name)) {
                registry.dropTablesBefore(Long.MAX_VALUE);
            }
        });
    }

    public byte @Nullable [] getSingleton(int keyGroup, String name) {
        return contentStore.get(keyGroup, toSingletonKey(name));
    }

    public void putSingleton(int keyGroup, String name, byte[] value) {
        contentStore.put(keyGroup, toSingletonKey(name), value);
    }

    /**
     * Callers may store values under their own keys, which must start with a zero byte followed by a byte that is not a
     * letter.
     */
    public KeyValueStore contentStore() {
        return contentStore;
    }

    KeyValueStore catalogStore() {
        return catalogStore;
    }

    private static byte[] toSingletonKey(String name) {
        return (SINGLETON_KEY_PREFIX + name).getBytes(UTF_8);
    }
}
