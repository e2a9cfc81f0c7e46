package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.ProxiedRedis;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.RedisKeys;
import io.lettuce.core.api.sync.RedisCommands;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;

/** Kills or freezes Redis, or deletes its data. */
final class RedisFaults {
    private RedisFaults() {}

    static String kill(FaultContext context) {
        ProxiedRedis redis = context.getCluster().getRedis();
        context.sleepRandomly(0, 1000);
        long before = redis.execute(RedisCommands::dbsize);
        return restart(context, () -> {
            FaultContext.checkEffect(redis.execute(RedisCommands::dbsize) == 0, "Redis restarted with keys");
            return "It restarted with none of its " + before + " keys.";
        });
    }

    static String restoreOldSnapshot(FaultContext context) {
        ProxiedRedis redis = context.getCluster().getRedis();
        redis.execute(RedisCommands::save);
        long savedOffsetSum = sumAppliedOffsets(context);
        context.sleepRandomly(1000, 3000);
        long before = sumAppliedOffsets(context);
        return restart(context, () -> {
            FileUtils.deleteQuietly(redis.getSnapshotFile().toFile());
            long after = sumAppliedOffsets(context);
            FaultContext.checkEffect(
                    redis.execute(RedisCommands::dbsize) > 0 && after <= savedOffsetSum,
                    "Redis did not load the snapshot");
            return "It restarted from a snapshot whose offsets were " + (before - after) + " records behind.";
        });
    }

    static String freeze(FaultContext context) {
        ProxiedRedis redis = context.getCluster().getRedis();
        return context.freezeProcess(
                redis.getServer().getProcess(), context.getRandom().nextLong(2000, 5000), redis::isResponsive);
    }

    static String flush(FaultContext context) {
        context.sleepRandomly(0, 1000);
        context.markInjected();
        var replies = context.getCluster().getRedis().execute(redis -> {
            redis.multi();
            redis.dbsize();
            redis.flushall();
            redis.dbsize();
            return redis.exec();
        });
        long before = replies.get(0);
        long after = replies.get(2);
        FaultContext.checkEffect(before > 0 && after == 0, "FLUSHALL removed no keys");
        return "FLUSHALL removed all " + before + " keys.";
    }

    /** Deletes the offsets but not the results, so that the projectors apply every old version again. */
    static String replay(FaultContext context) {
        String offsetsKey = new RedisKeys(context.getCluster().getPipeline().name()).offsetsKey();
        long recordCount = sumAppliedOffsets(context);
        context.markInjected();
        FaultContext.checkEffect(
                context.getCluster().getRedis().execute(redis -> redis.del(offsetsKey)) == 1,
                "Redis had no stored offsets");
        return offsetsKey + " was deleted, so " + recordCount + " records were replayed over the live keys.";
    }

    /** Keeps the projectors disconnected until the invariant checker has reconnected and {@code inspection} has run. */
    private static String restart(FaultContext context, Supplier<String> inspection) {
        ProxiedRedis redis = context.getCluster().getRedis();
        int connectionCount = context.getInvariantChecker().getRedisConnectionCount();
        context.markInjected();
        redis.getServer().kill();
        String killEvidence =
                FaultContext.verifyKilled("Redis", redis.getServer().getProcess());
        redis.getProxy().startPartition();
        try {
            redis.getServer().restart();
            context.waitUntil(
                    "the invariant checker to reconnect to Redis",
                    () -> context.getInvariantChecker().getRedisConnectionCount() > connectionCount);
            return killEvidence + " " + inspection.get();
        } finally {
            redis.getProxy().endPartition();
        }
    }

    private static long sumAppliedOffsets(FaultContext context) {
        try (ResultReader reader = ResultReader.open(context.getCluster().getPipeline())) {
            return reader.readAppliedOffsets().values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }
}
