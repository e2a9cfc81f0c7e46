package io.eventd.redis.store;

import io.eventd.core.Throwables;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.SetArgs;
import java.time.Duration;
import java.util.Optional;

/**
 * Lets any process find out that Redis rejects the projector's writes. A probe detects a server that rejects every
 * write. A server may also reject only batches, as it does just below {@code maxmemory} or if a key has the wrong
 * type, so the projector records each rejection in Redis.
 */
public final class WriteErrors {
    /** Longer than the time between two attempts at a batch. */
    private static final Duration ERROR_TTL = Duration.ofSeconds(5);

    private WriteErrors() {}

    /** Records {@code failure} if it is an error reply and Redis still accepts a small write. */
    public static void recordFailure(RedisConnectionProvider redis, RedisKeys keys, Throwable failure) {
        if (Throwables.getRootCause(failure) instanceof RedisCommandExecutionException reply
                && ClusterError.find(reply).isEmpty()) {
            try {
                redis.commands().set(keys.writeErrorKey(), reply.getMessage(), SetArgs.Builder.px(ERROR_TTL));
            } catch (RedisException _) {
                // Then the probe fails too.
            }
        }
    }

    /**
     * Returns a message with Redis's error reply if it rejects writes. Changes no key, but may disconnect.
     *
     * @param isProjectorUser false if the user of {@code redis} may lack the projector's permission to write
     */
    public static Optional<String> findWriteError(
            RedisConnectionProvider redis, RedisKeys keys, boolean isProjectorUser) {
        return probeWrite(redis, keys)
                .filter(reply -> isProjectorUser || !reply.startsWith("NOPERM"))
                .map(reply -> formatError(redis, reply))
                .or(() -> findRecordedError(redis, keys));
    }

    /** Returns a message with Redis's error reply if it has recently rejected a batch. */
    public static Optional<String> findRecordedError(RedisConnectionProvider redis, RedisKeys keys) {
        return Optional.ofNullable(redis.commands().get(keys.writeErrorKey())).map(reply -> formatError(redis, reply));
    }

    private static String formatError(RedisConnectionProvider redis, String reply) {
        return "Redis at " + redis + " rejects writes, so its results are stale: " + reply;
    }

    private static Optional<String> probeWrite(RedisConnectionProvider redis, RedisKeys keys) {
        try {
            redis.commands().set(keys.writeProbeKey(), "", SetArgs.Builder.xx());
            return Optional.empty();
        } catch (RedisCommandExecutionException reply) {
            if (ClusterError.find(reply).isPresent()) {
                throw reply;
            }
            // After a failover, this connection may lead to the former master.
            redis.disconnect();
            return Optional.of(Throwables.getRootCauseMessage(reply));
        }
    }
}
