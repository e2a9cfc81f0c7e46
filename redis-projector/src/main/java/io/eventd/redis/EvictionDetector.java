package io.eventd.redis;

import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StoredOffsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Detects that Redis has evicted keys, and then withholds {@code closed-through}, as it also does while it cannot read
 * the count of evictions. Redis does not report which keys it evicted, so any eviction counts. The last count is stored
 * in Redis, to detect evictions that occur while no projector runs.
 */
final class EvictionDetector {
    private static final Logger LOG = LoggerFactory.getLogger(EvictionDetector.class);
    private static final long LOG_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

    /** @param node the {@code run_id} of a cluster node, or empty outside a cluster */
    private record EvictionCounter(String node, long count) {
        /** The counts of two nodes are unrelated, and any eviction on the new one may follow the slot's arrival. */
        boolean exceeds(EvictionCounter earlier) {
            return count > (node.equals(earlier.node) ? earlier.count : 0);
        }
    }

    private final boolean isCluster;
    private final RedisConnectionProvider redis;
    private final RedisKeys keys;
    private @Nullable EvictionCounter lastCounter;
    private long lastLogNanos = System.nanoTime() - LOG_INTERVAL_NANOS;

    EvictionDetector(RedisContext context) {
        isCluster = context.pipeline().redis().cluster();
        redis = context.redis();
        keys = context.keys();
    }

    /** Returns false if Redis does not report its evictions to this user. */
    boolean checkEvictions(StoredOffsets stored) {
        Map<String, String> info = redis.readInfo();
        String serverCount = info.get("evicted_keys");
        boolean wasUnavailable = stored.hasField(StoredOffsets.EVICTION_COUNT_UNAVAILABLE_FIELD);
        if (serverCount == null) {
            logPeriodically(StoredOffsets.formatEvictionCountError(keys));
            redis.commands().del(keys.watermarkKey(), keys.metricWatermarksKey());
            if (!wasUnavailable) {
                redis.commands().hset(keys.offsetsKey(), StoredOffsets.EVICTION_COUNT_UNAVAILABLE_FIELD, "1");
            }
            return false;
        }
        EvictionCounter counter =
                new EvictionCounter(isCluster ? info.getOrDefault("run_id", "") : "", Long.parseLong(serverCount));
        // If the count has never been readable, any eviction so far may have removed a result.
        compareCounters(stored, counter, wasUnavailable ? new EvictionCounter(counter.node(), 0) : counter);
        if (wasUnavailable) {
            redis.commands().hdel(keys.offsetsKey(), StoredOffsets.EVICTION_COUNT_UNAVAILABLE_FIELD);
        }
        return true;
    }

    /** {@code initialCounter} is the baseline if neither Redis nor this detector has an earlier one. */
    private void compareCounters(StoredOffsets stored, EvictionCounter counter, EvictionCounter initialCounter) {
        Optional<EvictionCounter> storedCounter = stored.findLong(StoredOffsets.EVICTION_COUNT_FIELD)
                .map(count -> new EvictionCounter(stored.getField(StoredOffsets.EVICTION_NODE_FIELD), count));
        // The stored count may itself have been evicted.
        boolean increased =
                counter.exceeds(storedCounter.orElse(Objects.requireNonNullElse(lastCounter, initialCounter)));
        if (increased || stored.findEvictionError().isPresent()) {
            logPeriodically(StoredOffsets.formatEvictionError(keys));
        }
        if (increased) {
            redis.commands().del(keys.watermarkKey(), keys.metricWatermarksKey());
            redis.commands().hset(keys.offsetsKey(), StoredOffsets.EVICTED_FIELD, "1");
            // Another instance may have written the key again before the flag was set.
            redis.commands().del(keys.watermarkKey(), keys.metricWatermarksKey());
        }
        if (!storedCounter.equals(Optional.of(counter))) {
            Map<String, String> fields = new HashMap<>();
            fields.put(StoredOffsets.EVICTION_COUNT_FIELD, Long.toString(counter.count()));
            if (isCluster) {
                fields.put(StoredOffsets.EVICTION_NODE_FIELD, counter.node());
            }
            redis.commands().hset(keys.offsetsKey(), fields);
        }
        lastCounter = counter;
    }

    private void logPeriodically(String error) {
        if (System.nanoTime() - lastLogNanos >= LOG_INTERVAL_NANOS) {
            lastLogNanos = System.nanoTime();
            LOG.error("{}: {}", redis, error);
        }
    }
}
