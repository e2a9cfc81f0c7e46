package io.eventd.audit.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.audit.sort.ExternalSorter;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.Polling;
import io.eventd.core.RetriableException;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.TopicReader;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import io.eventd.kafka.status.ResultTopicOffsets;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.store.ClusterError;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.lettuce.core.RedisException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * All result keys of a pipeline, read while the projector may be writing.
 *
 * @param sorter contains a {@link RedisKeyVersion} for each key
 * @param appliedOffsets the projector's offsets before the first key was read
 * @param scanEndMillis the Redis server's time when the last key was read
 */
public record RedisSnapshot(ExternalSorter sorter, Map<TopicPartition, Long> appliedOffsets, long scanEndMillis) {
    private static final int MAX_ATTEMPTS = 3;
    private static final String INITIAL_CURSOR = "0";

    /** A projector that makes no progress for the timeout divided by this is considered stopped. */
    private static final int STALL_TIMEOUT_DIVISOR = 6;

    public static RedisSnapshot capture(
            Pipeline pipeline, TopicReader reader, SpillDirectory spillDirectory, Duration timeout) {
        Map<TopicPartition, Long> committedOffsets = ResultTopicOffsets.fetch(
                        pipeline, reader, EndOffsetMode.LAST_STABLE_OFFSET)
                .endOffsets();
        try (ResultReader resultReader = ResultReader.open(pipeline);
                RedisConnectionProvider redis = new RedisConnectionProvider(pipeline)) {
            for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
                awaitProjector(resultReader, committedOffsets, timeout);
                Optional<RedisSnapshot> snapshot = redis.retryOnClusterError(
                        () -> scanKeys(redis.commands(), pipeline, resultReader, spillDirectory));
                if (snapshot.isPresent()) {
                    return snapshot.get();
                }
            }
        } catch (RedisException e) {
            throw new RetriableException(
                    "Cannot read the keys from Redis at " + pipeline.redis() + " (" + ClusterError.describeFailure(e)
                            + "). Check that it is running, and that this user may use EVAL and SCAN.",
                    e);
        }
        throw new RetriableException("Redis at " + pipeline.redis() + " lost data during each of " + MAX_ATTEMPTS
                + " scans. Audit again once the projector has rebuilt it.");
    }

    private static void awaitProjector(
            ResultReader resultReader, Map<TopicPartition, Long> committedOffsets, Duration timeout) {
        Polling.waitUntil(timeout, () -> {
            Map<TopicPartition, Long> appliedOffsets = resultReader.readAppliedOffsets();
            return hasReached(appliedOffsets, committedOffsets)
                    || !Polling.waitUntil(
                            timeout.dividedBy(STALL_TIMEOUT_DIVISOR),
                            () -> !resultReader.readAppliedOffsets().equals(appliedOffsets));
        });
    }

    private static Optional<RedisSnapshot> scanKeys(
            RedisCommands<String, String> redis,
            Pipeline pipeline,
            ResultReader resultReader,
            SpillDirectory spillDirectory) {
        ExternalSorter sorter = spillDirectory.createSorter();
        Optional<RedisSnapshot> snapshot = Optional.empty();
        try {
            snapshot = scanIntoSorter(redis, pipeline, resultReader, sorter);
            return snapshot;
        } finally {
            if (snapshot.isEmpty()) {
                sorter.close();
            }
        }
    }

    /**
     * Returns empty if the stored offsets decreased during the scan, which means that Redis lost data. All pages use one
     * connection, because a cursor is valid on one node. The probe key makes that node reject a page unless it has the
     * whole hash slot.
     */
    private static Optional<RedisSnapshot> scanIntoSorter(
            RedisCommands<String, String> redis, Pipeline pipeline, ResultReader resultReader, ExternalSorter sorter) {
        String script = loadScript();
        String[] scriptKeys = {RedisKeys.of(pipeline).writeProbeKey()};
        String pattern = pipeline.redis().formatKeyPrefix(pipeline.name()) + ":metrics:*";
        Map<TopicPartition, Long> appliedOffsets = resultReader.readAppliedOffsets();
        ByteWriter row = new ByteWriter();
        String cursor = INITIAL_CURSOR;
        long now;
        do {
            List<Object> page = redis.eval(script, ScriptOutputType.MULTI, scriptKeys, cursor, pattern);
            cursor = (String) page.get(0);
            now = (Long) page.get(1);
            for (int i = 2; i < page.size(); i += 3) {
                long ttlMillis = (Long) page.get(i + 2);
                long expiresAt = ttlMillis < 0 ? RedisKeyVersion.NO_EXPIRY : now + ttlMillis;
                sorter.add(new RedisKeyVersion(
                                (String) page.get(i),
                                RedisKeyVersion.Origin.SCANNED,
                                (String) page.get(i + 1),
                                expiresAt,
                                0)
                        .write(row.clear()));
            }
            if (!hasReached(resultReader.readAppliedOffsets(), appliedOffsets)) {
                return Optional.empty();
            }
        } while (!cursor.equals(INITIAL_CURSOR));
        return Optional.of(new RedisSnapshot(sorter, appliedOffsets, now));
    }

    private static boolean hasReached(Map<TopicPartition, Long> offsets, Map<TopicPartition, Long> targetOffsets) {
        return targetOffsets.entrySet().stream()
                .allMatch(target -> offsets.getOrDefault(target.getKey(), 0L) >= target.getValue());
    }

    private static String loadScript() {
        try (InputStream source = RedisSnapshot.class.getResourceAsStream("scan.lua")) {
            return new String(Objects.requireNonNull(source).readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
