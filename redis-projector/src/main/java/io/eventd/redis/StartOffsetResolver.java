package io.eventd.redis;

import io.eventd.core.FatalException;
import io.eventd.kafka.TruncationDetector;
import io.eventd.redis.batch.RetentionPolicies;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.OffsetRange;
import io.eventd.redis.store.StoredOffsets;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Chooses each partition's start offset from what Redis and Kafka hold now, and fails if starting there would skip
 * results. Without an offset in Redis it starts at the first result that may be unexpired, and leaves the earlier
 * records to the {@link BackfillWorker}. An instance is used once.
 */
final class StartOffsetResolver {
    private static final Logger LOG = LoggerFactory.getLogger(StartOffsetResolver.class);

    /** A changed {@code ttl} or {@code keep} also applies to the results that were written within this period. */
    private static final Duration POLICY_CHANGE_LOOKBACK = Duration.ofMinutes(2);

    private record PartitionOffsets(TopicPartition partition, long start, long firstUnexpired) {}

    private final RedisContext context;
    private final RetentionPolicies policies;
    private final Consumer<?, ?> consumer;
    private final Map<TopicPartition, Long> deliveredOffsets;
    private final StoredOffsets stored;
    private final WriteBatch batch;

    StartOffsetResolver(
            RedisContext context,
            RetentionPolicies policies,
            Consumer<?, ?> consumer,
            Map<TopicPartition, Long> deliveredOffsets) {
        this.context = context;
        this.policies = policies;
        this.consumer = consumer;
        this.deliveredOffsets = deliveredOffsets;
        stored = context.readStoredOffsets();
        batch = context.createBatch(WriteBatch.Kind.REPLAY);
    }

    /** Stores the start offsets in Redis and returns them, or returns empty if Redis changed concurrently. */
    Optional<Map<TopicPartition, OffsetAndMetadata>> resolveOffsets(boolean policiesChanged) {
        Collection<TopicDescription> topics = context.topics().describeTopics();
        stored.checkTopicIds(topics);
        if (OutdatedResultCleaner.deleteOutdatedResults(
                context, policies.byMetric().keySet())) {
            return Optional.empty();
        }
        setField(StoredOffsets.FORMAT_FIELD, StoredOffsets.FORMAT);
        topics.forEach(topic -> setField(StoredOffsets.topicIdField(topic.name()), topic.topicId()));

        Set<TopicPartition> partitions = deliveredOffsets.keySet();
        Map<TopicPartition, Long> logStartOffsets = consumer.beginningOffsets(partitions);
        Map<TopicPartition, Long> firstUnexpiredOffsets = findOffsetsSince(
                partitions.stream().filter(this::hasExpiringResults).toList(), policies.computeRetentionCutoff());
        Map<TopicPartition, OffsetAndMetadata> startOffsets = new HashMap<>();
        context.topics().fetchLogEnds(partitions).forEach((partition, logEnd) -> {
            long start = logStartOffsets.getOrDefault(partition, 0L);
            long firstUnexpired = firstUnexpiredOffsets.getOrDefault(partition, start);
            long offset = resolveOffset(new PartitionOffsets(partition, start, firstUnexpired));
            startOffsets.put(partition, resolveLeaderEpoch(partition, offset, logEnd));
        });
        if (policiesChanged) {
            scheduleRecentBackfill(startOffsets);
        }

        if (stored.getField(StoredOffsets.FORMAT_FIELD).isEmpty()) {
            context.redis()
                    .commands()
                    .del(context.keys().watermarkKey(), context.keys().metricWatermarksKey());
        }
        if (!context.applyBatch(batch)) {
            return Optional.empty();
        }
        if (partitions.stream().anyMatch(partition -> getStoredOffset(partition) < getDeliveredOffset(partition))) {
            recordRebuild();
        }
        return Optional.of(startOffsets);
    }

    private long resolveOffset(PartitionOffsets log) {
        TopicPartition partition = log.partition();
        String field = StoredOffsets.offsetField(partition);
        long offset = getStoredOffset(partition);
        if (offset < log.start()) {
            checkDeletedRecordsExpired(log, offset);
        }
        if (offset < log.start() || stored.getField(field).isEmpty()) {
            offset = log.firstUnexpired();
            setField(StoredOffsets.rebuildBackfillField(partition), new OffsetRange(log.start(), offset));
        }
        setField(field, offset);
        return offset;
    }

    /** The consumer validates the returned position, so it also detects an offset after {@code logEnd}. */
    private OffsetAndMetadata resolveLeaderEpoch(TopicPartition partition, long offset, OffsetAndMetadata logEnd) {
        Optional<Integer> storedEpoch = stored.findLeaderEpoch(partition, offset);
        OffsetAndMetadata position = TruncationDetector.createPosition(
                offset,
                storedEpoch.isPresent() ? storedEpoch.get() : TruncationDetector.chooseLeaderEpoch(offset, logEnd));
        setField(StoredOffsets.leaderEpochField(partition), StoredOffsets.formatLeaderEpoch(position));
        return position;
    }

    private void checkDeletedRecordsExpired(PartitionOffsets log, long storedOffset) {
        TopicPartition partition = log.partition();
        // Every record before an expired one has expired too.
        if (log.firstUnexpired() > log.start()) {
            return;
        }
        // Redis held the deleted records once. The topic's retention is at least every ttl, and probably deleted them.
        if (hasExpiringResults(partition) && getDeliveredOffset(partition) >= log.start()) {
            LOG.warn(
                    "Rebuilding Redis from {} at its start offset {}. If earlier records were deleted other than by"
                            + " retention, Redis may lack results.",
                    formatPartition(partition),
                    log.start());
            return;
        }
        throw new FatalException("The results at offsets " + storedOffset + " to " + (log.start() - 1) + " of "
                + formatPartition(partition) + " were deleted, and Redis does not hold them. To continue without them, "
                + StoredOffsets.describeSeekRemedy(context.keys(), partition, log.start()));
    }

    private void scheduleRecentBackfill(Map<TopicPartition, OffsetAndMetadata> startOffsets) {
        long since = System.currentTimeMillis() - POLICY_CHANGE_LOOKBACK.toMillis();
        findOffsetsSince(List.copyOf(startOffsets.keySet()), since)
                .forEach((partition, from) -> setField(
                        StoredOffsets.policyBackfillField(partition, policies.firstCheckpointId()),
                        new OffsetRange(
                                from,
                                Objects.requireNonNull(startOffsets.get(partition))
                                        .offset())));
    }

    /** Returns each partition's first offset at or after {@code timestamp}, or its end offset if there is none. */
    private Map<TopicPartition, Long> findOffsetsSince(List<TopicPartition> partitions, long timestamp) {
        // The end offsets are fetched first, so that a record written between the two requests is not skipped.
        Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions));
        Map<TopicPartition, Long> timestamps = new HashMap<>();
        partitions.forEach(partition -> timestamps.put(partition, timestamp));
        consumer.offsetsForTimes(timestamps).forEach((partition, match) -> {
            if (match != null) {
                offsets.put(partition, match.offset());
            }
        });
        return offsets;
    }

    private void recordRebuild() {
        LOG.warn("Redis at {} has lost results. Rebuilding it from Kafka.", context.redis());
        String now = Long.toString(System.currentTimeMillis());
        context.redis().commands().hset(context.keys().offsetsKey(), StoredOffsets.REBUILT_AT_FIELD, now);
    }

    private boolean hasExpiringResults(TopicPartition partition) {
        return partition.topic().equals(context.pipeline().metricsTopic()) && policies.computeRetentionCutoff() > 0;
    }

    private long getStoredOffset(TopicPartition partition) {
        return stored.findLong(StoredOffsets.offsetField(partition)).orElse(0L);
    }

    private long getDeliveredOffset(TopicPartition partition) {
        return deliveredOffsets.getOrDefault(partition, 0L);
    }

    private void setField(String field, Object value) {
        batch.compareAndSet(field, stored.getField(field), value.toString());
    }

    private static String formatPartition(TopicPartition partition) {
        return partition.topic() + ", partition " + partition.partition() + ",";
    }
}
