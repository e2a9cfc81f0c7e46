package io.eventd.redis;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.projector.ProjectionBatch;
import io.eventd.projector.ProjectionBatch.PendingWrite;
import io.eventd.projector.ProjectionTarget;
import io.eventd.projector.TargetUnavailableException;
import io.eventd.projector.Worker;
import io.eventd.redis.batch.RetentionPolicies;
import io.eventd.redis.batch.WriteBatch;
import io.eventd.redis.store.ApplyStatus;
import io.eventd.redis.store.ClusterError;
import io.eventd.redis.store.StoredOffsets;
import io.eventd.redis.store.WriteErrors;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisFuture;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Writes results to Redis exactly once. Each batch is one call of {@code apply.lua}, which writes the results and
 * compare-and-sets the offsets atomically. Batches are pipelined on one connection; each expects the offsets of the
 * previous one, so none applies after one that failed.
 */
final class RedisProjectionTarget implements ProjectionTarget {
    private static final long PRUNE_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final RedisContext context;

    /** The {@link RetentionPolicies#revision} with which the start offsets were last resolved; 0 before that. */
    private int resolvedRevision;

    /** The status of the last awaited batch, which tells whether the results channel has subscribers. */
    private ApplyStatus lastStatus = ApplyStatus.LOCAL_SUBSCRIBERS;

    /** The reply to the last sent batch. */
    private CompletionStage<?> lastReply = CompletableFuture.completedFuture(null);

    /** The last failure of the consumer thread, until the next attempt records it in Redis on a new connection. */
    private @Nullable TargetUnavailableException unrecordedFailure;

    private long lastPruneNanos = System.nanoTime();

    RedisProjectionTarget(Pipeline pipeline) {
        context = RedisContext.of(pipeline);
    }

    @Override
    public String description() {
        return "Redis at " + context.redis();
    }

    @Override
    public String consumerGroupId() {
        return context.pipeline().projectorGroup();
    }

    @Override
    public int maxBatchRecords() {
        return WriteBatch.MAX_RESULTS;
    }

    @Override
    public void checkConnection() {
        translateExceptions(() -> context.redis().commands().ping());
    }

    @Override
    public Optional<Map<TopicPartition, OffsetAndMetadata>> resolveStartOffsets(
            Map<TopicPartition, Long> deliveredOffsets, Consumer<?, ?> consumer) {
        if (unrecordedFailure != null) {
            WriteErrors.recordFailure(context.redis(), context.keys(), unrecordedFailure);
            unrecordedFailure = null;
        }
        RetentionPolicies policies = context.policyTracker().getPolicies();
        if (!policies.includesJournal()) {
            return Optional.empty();
        }
        boolean policiesChanged = resolvedRevision != 0 && resolvedRevision != policies.revision();
        Optional<Map<TopicPartition, OffsetAndMetadata>> startOffsets = disconnectOnFailure(() ->
                new StartOffsetResolver(context, policies, consumer, deliveredOffsets).resolveOffsets(policiesChanged));
        if (startOffsets.isPresent()) {
            resolvedRevision = policies.revision();
        }
        return startOffsets;
    }

    @Override
    public ProjectionBatch createBatch(boolean replay) {
        WriteBatch.Kind liveKind =
                lastStatus == ApplyStatus.NO_SUBSCRIBERS ? WriteBatch.Kind.NO_SUBSCRIBERS : WriteBatch.Kind.PUBLISH;
        return new RedisBatch(context.createBatch(replay ? WriteBatch.Kind.REPLAY : liveKind));
    }

    @Override
    public String describeSeekRemedy(TopicPartition partition, long offset) {
        return StoredOffsets.describeSeekRemedy(context.keys(), partition, offset);
    }

    @Override
    public String describeRebuildRemedy() {
        return StoredOffsets.describeRebuildRemedy(context.keys());
    }

    @Override
    public Map<String, Supplier<Worker>> createWorkers(Set<TopicPartition> assignedPartitions) {
        return Map.of(
                "journal", () -> new TranslatingWorker(new JournalWatcher(context)),
                "backfill", () -> new TranslatingWorker(new BackfillWorker(context, assignedPartitions)),
                "status", () -> new TranslatingWorker(new StatusReporter(context)));
    }

    @Override
    public void close() {
        context.close();
    }

    /** Reconnecting discards the batches in flight and, with Sentinel or a cluster, resolves the current master. */
    private <T> T disconnectOnFailure(Supplier<T> operation) {
        try {
            return translateExceptions(operation);
        } catch (TargetUnavailableException e) {
            context.redis().disconnect();
            unrecordedFailure = e;
            throw e;
        }
    }

    /** Lettuce has one exception type for all error replies, so authentication errors are identified by their code. */
    private <T> T translateExceptions(Supplier<T> operation) {
        try {
            return operation.get();
        } catch (RedisException | CancellationException e) {
            context.redis().disconnectIfSlotMoved(e);
            String reason = ClusterError.describeFailure(e);
            if (reason.startsWith("WRONGPASS") || reason.startsWith("NOAUTH")) {
                throw new FatalException(description() + " rejected the credentials (" + reason
                        + "). Correct the password in redis.uri.");
            }
            throw new TargetUnavailableException(reason, e);
        }
    }

    private final class RedisBatch implements ProjectionBatch {
        private final WriteBatch batch;

        RedisBatch(WriteBatch batch) {
            this.batch = batch;
        }

        /** An unparsable record is ignored if a result with its timestamp would have expired. */
        @Override
        public boolean add(ConsumerRecord<byte[], byte[]> record) {
            return batch.add(record)
                    || (record.topic().equals(context.pipeline().metricsTopic())
                            && record.timestamp() < batch.policies().computeRetentionCutoff());
        }

        @Override
        public boolean isFull() {
            return batch.isFull();
        }

        @Override
        public PendingWrite send(
                Map<TopicPartition, OffsetAndMetadata> fromOffsets, Map<TopicPartition, OffsetAndMetadata> toOffsets) {
            if (batch.policies().revision() != resolvedRevision) {
                // The rejection leads to resolveStartOffsets, which applies the changed policies to recent results.
                return () -> false;
            }
            if (System.nanoTime() - lastPruneNanos > PRUNE_INTERVAL_NANOS) {
                lastPruneNanos = System.nanoTime();
                batch.pruneAllMetrics();
            }
            batch.compareAndSet(StoredOffsets.FORMAT_FIELD, StoredOffsets.FORMAT, StoredOffsets.FORMAT);
            fromOffsets.forEach(
                    (partition, from) -> advancePosition(partition, from, toOffsets.getOrDefault(partition, from)));
            return sendBatch(batch);
        }

        private void advancePosition(TopicPartition partition, OffsetAndMetadata from, OffsetAndMetadata to) {
            batch.compareAndSet(
                    StoredOffsets.offsetField(partition), Long.toString(from.offset()), Long.toString(to.offset()));
            if (!from.equals(to)) {
                batch.compareAndSet(
                        StoredOffsets.leaderEpochField(partition),
                        StoredOffsets.formatLeaderEpoch(from),
                        StoredOffsets.formatLeaderEpoch(to));
            }
        }
    }

    /**
     * Redis writes at most 64 KiB to a client in each iteration of its event loop, and a batch publishes up to 1 MiB. If
     * the next batch were always waiting, a subscriber's output buffer would grow until Redis disconnects it. So while
     * there are subscribers, a batch is sent only after the previous reply, and Redis writes to them meanwhile. When the
     * last one leaves, a batch may overtake its predecessor, and then fails the compare-and-set of the offsets.
     */
    private PendingWrite sendBatch(WriteBatch batch) {
        RedisFuture<String> reply = disconnectOnFailure(() -> lastStatus == ApplyStatus.LOCAL_SUBSCRIBERS
                ? context.sendBatchAfter(lastReply, batch)
                : context.sendBatch(batch));
        lastReply = reply;
        return () -> {
            lastStatus = disconnectOnFailure(() -> context.redis().awaitStatus(reply));
            return lastStatus != ApplyStatus.REJECTED;
        };
    }

    /** Applies {@link #translateExceptions} to a worker. */
    private final class TranslatingWorker implements Worker {
        private final Worker delegate;

        TranslatingWorker(Worker delegate) {
            this.delegate = delegate;
        }

        @Override
        public Duration runOnce() {
            return translateExceptions(delegate::runOnce);
        }

        @Override
        public void close() {
            delegate.close();
        }
    }
}
