package io.eventd.formats.registry;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a registry's "not found" is certain. A replica may lag behind a new schema, so an id is looked up again
 * after a delay. In a flood of unknown ids, only those that a new schema could have are delayed. Thread-safe.
 */
final class UnknownIdPolicy {
    private static final long VERIFICATION_TTL_MILLIS = 1000;
    private static final int FLOOD_MIN_ID_COUNT = 5;
    private static final long FLOOD_END_MILLIS = 60_000;

    /** Registries assign ascending ids, so a new one is at most about this far above a known one. */
    private static final int MAX_NEW_ID_DISTANCE = 1000;

    private final SchemaFetcher fetcher;
    private final long replicationDelayMillis;
    private final LongSupplier clockMillis;
    private volatile @Nullable SchemaId knownId;
    private volatile long verifiedUntilMillis = Long.MIN_VALUE;
    private long maxKnownId;
    private long unknownIdCount;
    private long lastUnknownMillis;

    UnknownIdPolicy(SchemaFetcher fetcher, long replicationDelayMillis, LongSupplier clockMillis) {
        this.replicationDelayMillis = replicationDelayMillis;
        this.fetcher = fetcher;
        this.clockMillis = clockMillis;
    }

    synchronized void recordKnown(SchemaId id) {
        knownId = id;
        if (id instanceof SchemaId.Numeric(int value)) {
            maxKnownId = Math.max(maxKnownId, value);
        }
    }

    synchronized void recordUnknown() {
        unknownIdCount = getRecentUnknownIdCount() + 1;
        lastUnknownMillis = clockMillis.getAsLong();
    }

    synchronized long getConfirmationDelayMillis(SchemaId id) {
        boolean mayBeNew = id instanceof SchemaId.Numeric(int value)
                && value > maxKnownId
                && value - maxKnownId <= MAX_NEW_ID_DISTANCE;
        return mayBeNew || getRecentUnknownIdCount() < FLOOD_MIN_ID_COUNT ? replicationDelayMillis : 0;
    }

    /** Must precede the confirming lookup, so that a wrong URL or an empty registry rejects nothing. */
    void verifyRegistry() {
        if (clockMillis.getAsLong() > verifiedUntilMillis) {
            fetcher.verifyHasSchemas(knownId);
            verifiedUntilMillis = clockMillis.getAsLong() + VERIFICATION_TTL_MILLIS;
        }
    }

    private long getRecentUnknownIdCount() {
        return clockMillis.getAsLong() - lastUnknownMillis > FLOOD_END_MILLIS ? 0 : unknownIdCount;
    }
}
