package io.eventd.aggregator.source;

import io.eventd.core.OutageLogger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Emits fetched records and advances their partitions' offsets. Where a record waits for its schema, it pauses that
 * partition alone and keeps the rest of the batch, so that the task goes on reading and checkpointing.
 */
final class BatchEmitter {
    private static final Logger LOG = LoggerFactory.getLogger(BatchEmitter.class);

    private final KafkaFetcher fetcher;
    private final Function<TopicPartition, ReadPosition> positions;
    private final Map<TopicPartition, SuspendedBatch> suspendedBatches = new HashMap<>();
    private final OutageLogger outageLogger = new OutageLogger(LOG::warn, "The schema registry responds again.");

    /** @param nextPosition the fetch position after {@code records} */
    private record SuspendedBatch(
            List<ConsumerRecord<byte[], ByteBuffer>> records,
            @Nullable OffsetAndMetadata nextPosition,
            CompletableFuture<?> retrySignal) {}

    BatchEmitter(KafkaFetcher fetcher, Function<TopicPartition, ReadPosition> positions) {
        this.fetcher = fetcher;
        this.positions = positions;
    }

    void emitFetched(ConsumerRecords<byte[], ByteBuffer> fetched, ReaderOutput<SourceElement> downstream) {
        Set<TopicPartition> fetchedPartitions = new HashSet<>(fetched.partitions());
        fetchedPartitions.addAll(fetched.nextOffsets().keySet());
        for (TopicPartition partition : fetchedPartitions) {
            emitBatch(
                    partition, fetched.records(partition), fetched.nextOffsets().get(partition), downstream);
        }
    }

    /** Emits again the suspended batches whose schema lookup has ended. */
    void retrySuspended(ReaderOutput<SourceElement> downstream) {
        if (suspendedBatches.isEmpty()) {
            return;
        }
        Map.copyOf(suspendedBatches).forEach((partition, batch) -> {
            if (batch.retrySignal().isDone()) {
                suspendedBatches.remove(partition);
                fetcher.setPaused(partition, false);
                emitBatch(partition, batch.records(), batch.nextPosition(), downstream);
            }
        });
        if (suspendedBatches.isEmpty()) {
            outageLogger.recordSuccess();
        }
    }

    /** Returns a future that completes when there may be something to emit. */
    CompletableFuture<Void> getAvailabilityFuture() {
        if (suspendedBatches.isEmpty()) {
            return fetcher.getAvailabilityFuture();
        }
        return CompletableFuture.anyOf(Stream.concat(
                                Stream.of(fetcher.getAvailabilityFuture()),
                                suspendedBatches.values().stream().map(SuspendedBatch::retrySignal))
                        .toArray(CompletableFuture<?>[]::new))
                .thenApply(result -> null);
    }

    private void emitBatch(
            TopicPartition partition,
            List<ConsumerRecord<byte[], ByteBuffer>> records,
            @Nullable OffsetAndMetadata nextPosition,
            ReaderOutput<SourceElement> downstream) {
        ReadPosition state = positions.apply(partition);
        if (!records.isEmpty()) {
            downstream.collect(state.consumeRecords(records, (remaining, cause) -> {
                state.rewindTo(remaining.getFirst(), cause.lookupFailed() ? cause.getMessage() : null);
                suspendedBatches.put(partition, new SuspendedBatch(remaining, nextPosition, cause.retrySignal()));
                fetcher.setPaused(partition, true);
                if (cause.lookupFailed()) {
                    outageLogger.recordFailure("Partition " + partition + " waits for " + cause.getMessage() + ".");
                }
            }));
        }
        if (nextPosition != null && !suspendedBatches.containsKey(partition)) {
            state.skipTo(nextPosition);
        }
    }
}
