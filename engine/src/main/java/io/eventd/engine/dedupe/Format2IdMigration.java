package io.eventd.engine.dedupe;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.engine.state.IndexedLogCache;
import io.eventd.engine.state.KeyValueStore;
import io.eventd.engine.state.StageState;
import io.eventd.engine.state.TimerQueue;

/** Converts the ids of state format 2, in which each is a state entry with its event times, and has a timer for each time. */
final class Format2IdMigration {
    private static final String TIMER_REGISTRY_NAME = "ids";
    private static final byte[] KEY_PREFIX = {0, 1};

    private Format2IdMigration() {}

    /** Moves all ids of {@code keyGroup} to {@code target}, and deletes their entries and timers. */
    static void moveIds(StageState state, int keyGroup, DedupeStateStore target, IndexedLogCache cache) {
        KeyValueStore store = state.contentStore();
        DedupeIdCodec idCodec = new DedupeIdCodec();
        ByteWriter buffer = new ByteWriter();
        // At a resolution of 1 ms, every stored tick precedes the maximum time.
        new TimerQueue(state.getTableRegistry(TIMER_REGISTRY_NAME), 1)
                .fireTimersBefore(keyGroup, Long.MAX_VALUE, id -> {
                    buffer.clear().write(KEY_PREFIX);
                    buffer.writeBlock(id);
                    byte[] stateKey = buffer.toByteArray();
                    byte[] eventTimes = store.get(keyGroup, stateKey);
                    // An earlier timer of the same id may have moved it.
                    if (eventTimes != null) {
                        ByteReader encodedId = idCodec.encodeId(id.array(), id.position(), id.remaining());
                        int idHash = target.computeHash(keyGroup, encodedId);
                        for (ByteReader in = ByteReader.of(eventTimes); in.hasRemaining(); ) {
                            target.addId(keyGroup, encodedId, idHash, in.readSigned());
                        }
                        store.remove(keyGroup, stateKey);
                        cache.enforceMemoryLimit(keyGroup);
                    }
                });
    }
}
