package io.eventd.redis;

import io.eventd.kafka.TopicReader;
import io.eventd.projector.Worker;
import io.eventd.redis.batch.RetentionPolicies;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.OffsetRange;
import io.eventd.redis.store.StoredOffsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Applies the offset ranges that {@link StartOffsetResolver} scheduled: the expired records that a rebuild skipped,
 * which may still hold a metric's {@code latest}, and recent results after a change of {@code ttl} or {@code keep}. It
 * runs concurrently with the consumer loop, which is safe because only a greater version overwrites a result. It also
 * runs the {@link StaleKeyCleaner}.
 */
final class BackfillWorker implements Worker {
    private static final Duration IDLE_DELAY = Duration.ofMillis(500);
    private static final int MAX_OFFSETS_PER_BATCH = 200_000;

    private final RedisContext context;
    private final Set<TopicPartition> assignedPartitions;
    private @Nullable TopicReader reader;

    BackfillWorker(RedisContext context, Set<TopicPartition> assignedPartitions) {
        this.context = context;
        this.assignedPartitions = assignedPartitions;
    }

    @Override
    public Duration runOnce() {
        StoredOffsets stored = context.readStoredOffsets();
        RetentionPolicies policies = context.policyTracker().getPolicies();
        if (!policies.includesJournal()) {
            return IDLE_DELAY;
        }
        boolean hasMoreWork = StaleKeyCleaner.deleteStaleKeys(context.redis(), context.keys(), policies);
        for (TopicPartition partition : assignedPartitions) {
            Map<String, OffsetRange> ranges = stored.getBackfillRanges(partition);
            ranges.forEach((field, range) -> applyNextBatch(partition, field, range));
            hasMoreWork |= !ranges.isEmpty();
        }
        return hasMoreWork ? Duration.ZERO : IDLE_DELAY;
    }

    /** Applies the first records of {@code range}, and stores the remaining range in {@code field}. */
    private void applyNextBatch(TopicPartition partition, String field, OffsetRange range) {
        if (reader == null) {
            reader = TopicReader.open(context.clients());
        }
        long from = Math.max(
                range.from(), reader.fetchStartOffsets(List.of(partition)).getOrDefault(partition, 0L));
        AtomicLong to = new AtomicLong(Math.min(range.to(), from + MAX_OFFSETS_PER_BATCH));
        long expiryCutoff = RetentionPolicies.computeExpiryCutoff();
        WriteBatch batch = context.createBatch(WriteBatch.Kind.REPLAY);
        try {
            reader.readWhile(Map.of(partition, from), Map.of(partition, to.get()), record -> {
                if (batch.isFull()) {
                    to.set(record.offset());
                    return false;
                }
                // An unparsable record here has expired, or was skipped by the operator.
                batch.addOutOfOrder(record, expiryCutoff);
                return true;
            });
        } catch (TopicReader.RecordsDeletedException _) {
            // The next iteration reads from the new start offset.
            return;
        }
        batch.compareAndSet(field, range.toString(), new OffsetRange(to.get(), range.to()).toString());
        context.applyBatch(batch);
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
