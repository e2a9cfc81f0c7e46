package io.eventd.dashboard.monitor;

import io.eventd.redis.client.ResultReader;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.common.TopicPartition;

/**
 * A pipeline's status in Redis.
 *
 * @param projectionError always empty for a service that runs no projector; it names no address
 */
record RedisStatus(
        Map<TopicPartition, Long> appliedOffsets,
        OptionalLong watermark,
        Optional<Long> rebuiltAtMillis,
        Optional<String> evictionError,
        Optional<String> projectionError) {

    static RedisStatus of(ResultReader redis, ServiceRole role) {
        Optional<String> evictionError = redis.readEvictionError();
        Optional<String> projectionError =
                role.runsProjector() ? redis.findProjectionError(/* isProjectorUser= */ true) : Optional.empty();
        return new RedisStatus(
                redis.readAppliedOffsets(),
                redis.readWatermark(),
                redis.readLastRebuildTime(),
                evictionError,
                projectionError.map(_ -> evictionError.orElse(
                        "Redis rejects writes, or denies INFO. `eventd status` gives the cause.")));
    }
}
