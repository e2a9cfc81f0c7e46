package io.eventd.projector;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TruncationDetector;
import io.eventd.projector.ProjectionBatch.PendingWrite;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/**
 * The consumer loop. It polls this instance's partitions of the result topics and builds the next batch while the
 * target applies the previous ones. An error, a rebalance and a rejected batch are all handled in the same way: it
 * abandons the batches in flight, and seeks to the target's start offsets.
 */
final class ResultConsumer implements Worker, ConsumerRebalanceListener {
    private static final int MAX_IN_FLIGHT_BATCHES = 3;
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(2);

    /** The longest time without a batch. When it has passed, an empty batch is sent. */
    private static final long HEARTBEAT_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private record InFlightBatch(PendingWrite write, Map<TopicPartition, OffsetAndMetadata> toOffsets) {}

    private final ProjectionTarget target;
    private final Set<TopicPartition> assignedPartitions;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final RoundRobinPoller poller;
    private final TruncationDetector truncationDetector;
    private final DeliveredOffsets deliveredOffsets;
    private final Deque<InFlightBatch> inFlightBatches = new ArrayDeque<>();

    /** The target's offsets once it has applied every batch in flight. */
    private Map<TopicPartition, OffsetAndMetadata> sentOffsets = Map.of();

    /** False if the consumer must seek to the target's start offsets before it sends another batch. */
    private boolean offsetsInSync;

    private long lastSendNanos = System.nanoTime();

    /** Keeps {@code assignedPartitions} equal to the consumer's assignment. */
    ResultConsumer(Pipeline pipeline, ProjectionTarget target, Set<TopicPartition> assignedPartitions) {
        this.target = target;
        this.assignedPartitions = assignedPartitions;
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        consumer = clients.createConsumer(createConsumerProperties(clients, target));
        poller = new RoundRobinPoller(consumer, target.maxBatchRecords());
        truncationDetector = new TruncationDetector(consumer);
        deliveredOffsets = new DeliveredOffsets(consumer, target);
        consumer.subscribe(List.of(pipeline.metricsTopic(), pipeline.totalsTopic()), this);
    }

    private static Properties createConsumerProperties(KafkaClientFactory clients, ProjectionTarget target) {
        Properties properties = clients.createResultConsumerProperties(target.maxBatchRecords());
        properties.put("group.id", target.consumerGroupId());
        // Only the classic protocol lets a client set its session timeout. Brokers allow at least 6 s by default.
        properties.put("group.protocol", "classic");
        properties.put("partition.assignment.strategy", CooperativeStickyAssignor.class.getName());

        properties.putIfAbsent("session.timeout.ms", "6000");
        properties.putIfAbsent("heartbeat.interval.ms", "500");
        properties.putIfAbsent("max.poll.interval.ms", "30000");
        properties.putIfAbsent("default.api.timeout.ms", "10000");
        properties.putIfAbsent("metadata.max.age.ms", "5000");
        return properties;
    }

    @Override
    public Duration runOnce() {
        try {
            if (!offsetsInSync) {
                seekToStartOffsets();
            }
            deliveredOffsets.commitAsyncIfDue();
            ConsumerRecords<byte[], byte[]> records =
                    poller.poll(inFlightBatches.isEmpty() ? POLL_TIMEOUT : Duration.ZERO);
            if (offsetsInSync) {
                deliverRecords(truncationDetector.filterValidated(records));
            }
            return Duration.ZERO;
        } catch (OffsetOutOfRangeException outOfRange) {
            // The target decides whether deleted records matter when it resolves its start offsets.
            offsetsInSync = false;
            if (truncationDetector.isTruncation(outOfRange)) {
                throw createTruncationError(outOfRange);
            }
            return POLL_TIMEOUT;
        } catch (RuntimeException e) {
            offsetsInSync = false;
            throw e;
        }
    }

    private void seekToStartOffsets() {
        inFlightBatches.clear();
        Set<TopicPartition> partitions = consumer.assignment();
        consumer.pause(partitions);
        if (partitions.isEmpty()) {
            return;
        }
        target.resolveStartOffsets(deliveredOffsets.loadOffsets(partitions), consumer)
                .ifPresent(startOffsets -> {
                    startOffsets.forEach(truncationDetector::seek);
                    recordDelivered(startOffsets);
                    consumer.resume(partitions);
                    sentOffsets = Map.copyOf(startOffsets);
                    offsetsInSync = true;
                });
    }

    private void deliverRecords(ConsumerRecords<byte[], byte[]> records) {
        // These offsets are past transaction markers and aborted records.
        Map<TopicPartition, OffsetAndMetadata> nextOffsets = records.nextOffsets();

        Map<TopicPartition, OffsetAndMetadata> toOffsets = new HashMap<>(sentOffsets);
        boolean batchIsReplay = false;
        ProjectionBatch batch = target.createBatch(batchIsReplay);
        for (TopicPartition partition : records.partitions()) {
            long deliveredOffset = deliveredOffsets.findReplayEndOffset(partition, records.records(partition));
            for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                boolean replay = record.offset() < deliveredOffset;
                if (batch.isFull() || batchIsReplay != replay) {
                    toOffsets.put(partition, getPositionAt(record));
                    sendBatch(batch, toOffsets);
                    batchIsReplay = replay;
                    batch = target.createBatch(replay);
                }
                if (!batch.add(record)) {
                    // The preceding records are applied first, so that the remedy skips only this one.
                    toOffsets.put(partition, getPositionAt(record));
                    sendBatch(batch, toOffsets);
                    awaitInFlightBatches(0);
                    if (offsetsInSync) {
                        throw createUnparsableRecordError(partition, record.offset());
                    }
                    return;
                }
            }
            toOffsets.put(partition, Objects.requireNonNull(nextOffsets.get(partition)));
        }
        toOffsets.putAll(nextOffsets);

        if (!toOffsets.equals(sentOffsets) || System.nanoTime() - lastSendNanos > HEARTBEAT_INTERVAL_NANOS) {
            sendBatch(batch, toOffsets);
        } else {
            awaitInFlightBatches(0);
        }
    }

    private static OffsetAndMetadata getPositionAt(ConsumerRecord<?, ?> record) {
        return new OffsetAndMetadata(record.offset(), record.leaderEpoch(), "");
    }

    private void recordDelivered(Map<TopicPartition, OffsetAndMetadata> offsets) {
        offsets.forEach(deliveredOffsets::advancePosition);
    }

    private FatalException createTruncationError(OffsetOutOfRangeException outOfRange) {
        return new FatalException(
                "Kafka has lost results that " + target.description() + " holds: the log was truncated"
                        + " before " + outOfRange.offsetOutOfRangePartitions()
                        + " (partition=offset), or the topic was recreated. "
                        + target.describeRebuildRemedy()
                        + " To restore the lost results too, start the pipeline with --reprocess.");
    }

    private FatalException createUnparsableRecordError(TopicPartition partition, long offset) {
        return new FatalException("The record at offset " + offset + " of " + partition.topic() + ", partition "
                + partition.partition() + ", is not a result that this eventd can read. Stop any other producer to"
                + " that topic. To skip the record, " + target.describeSeekRemedy(partition, offset + 1));
    }

    private void sendBatch(ProjectionBatch batch, Map<TopicPartition, OffsetAndMetadata> toOffsets) {
        if (!offsetsInSync) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> fromOffsets = sentOffsets;
        sentOffsets = Map.copyOf(toOffsets);
        inFlightBatches.add(new InFlightBatch(batch.send(fromOffsets, sentOffsets), sentOffsets));
        lastSendNanos = System.nanoTime();
        awaitInFlightBatches(MAX_IN_FLIGHT_BATCHES - 1);
    }

    private void awaitInFlightBatches(int maxRemaining) {
        while (inFlightBatches.size() > maxRemaining) {
            InFlightBatch oldest = inFlightBatches.remove();
            if (oldest.write().awaitApplied()) {
                recordDelivered(oldest.toOffsets());
            } else {
                offsetsInSync = false;
            }
        }
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
        // With auto.offset.reset=none, poll() requires a position even for a paused partition.
        partitions.forEach(partition -> consumer.seek(partition, 0));
        consumer.pause(partitions);
        assignedPartitions.addAll(partitions);
        offsetsInSync &= partitions.isEmpty();
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
        assignedPartitions.removeAll(partitions);
        offsetsInSync = false;
    }

    @Override
    public void close() {
        try {
            if (offsetsInSync) {
                awaitInFlightBatches(0);
            }
            deliveredOffsets.commitSync(CLOSE_TIMEOUT);
        } finally {
            consumer.close(CloseOptions.timeout(CLOSE_TIMEOUT));
        }
    }
}
