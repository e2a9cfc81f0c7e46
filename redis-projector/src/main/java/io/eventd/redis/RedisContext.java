package io.eventd.redis;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.redis.batch.RetentionPolicyTracker;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.ApplyStatus;
import io.eventd.redis.store.RedisChannels;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StoredOffsets;
import io.lettuce.core.RedisFuture;
import java.util.concurrent.CompletionStage;

/** The thread-safe objects that the Redis target and its workers share. */
record RedisContext(
        Pipeline pipeline,
        KafkaClientFactory clients,
        ResultTopics topics,
        RedisConnectionProvider redis,
        RedisKeys keys,
        RedisChannels channels,
        RetentionPolicyTracker policyTracker)
        implements AutoCloseable {
    private static final String APPLY_SCRIPT = RedisConnectionProvider.loadScript("apply.lua");

    /** Connects to neither Kafka nor Redis. */
    static RedisContext of(Pipeline pipeline) {
        return new RedisContext(
                pipeline,
                KafkaClientFactory.of(pipeline),
                new ResultTopics(pipeline),
                new RedisConnectionProvider(pipeline),
                RedisKeys.of(pipeline),
                RedisChannels.of(pipeline),
                new RetentionPolicyTracker(pipeline.metrics()));
    }

    WriteBatch createBatch(WriteBatch.Kind kind) {
        return new WriteBatch(keys, channels, policyTracker.getPolicies(), kind);
    }

    RedisFuture<String> sendBatch(WriteBatch batch) {
        return redis.sendBatch(APPLY_SCRIPT, batch.serialize());
    }

    RedisFuture<String> sendBatchAfter(CompletionStage<?> predecessor, WriteBatch batch) {
        return redis.sendBatchAfter(predecessor, APPLY_SCRIPT, batch.serialize());
    }

    /** Returns false, with nothing applied, if a compare-and-set of the batch fails. */
    boolean applyBatch(WriteBatch batch) {
        return redis.awaitStatus(sendBatch(batch)) != ApplyStatus.REJECTED;
    }

    StoredOffsets readStoredOffsets() {
        return StoredOffsets.read(redis, keys);
    }

    @Override
    public void close() {
        try (redis) {
            topics.close();
        }
    }
}
