package io.eventd.projector.delivery;

import io.eventd.core.OutageLogger;
import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.projector.ProjectionBatch;
import io.eventd.projector.ProjectionTarget;
import io.eventd.projector.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers results at least once through a {@link ResultSender}, and keeps its offsets and errors in the consumer group. A
 * failure of the server is never thrown. The consumer keeps polling during the backoff, so that it can commit the error.
 */
public final class SendingTarget implements ProjectionTarget {
    private static final Logger LOG = LoggerFactory.getLogger(SendingTarget.class);
    private static final int MAX_BATCH_BYTES = 2 << 20;

    private final TargetConfig config;
    private final String groupId;
    private final ResultSender sender;
    private final OutageLogger outage;
    private final Backoff backoff = new Backoff(System::nanoTime);
    private final Map<TopicPartition, PartitionProgress> progressByPartition = new HashMap<>();

    /** Outlasts a pause that a deferred result has caused, so that other results are sent before it causes the next. */
    private final Backoff deferredBackoff = new Backoff(System::nanoTime);

    /** True if the last call of {@link ResultSender#open} failed. */
    private boolean unavailable;

    /** True from when the consumer must seek until it has. The batches that it has built by then are discarded. */
    private boolean rewinding;

    public SendingTarget(Pipeline pipeline, TargetConfig config, ResultSender sender) {
        this.config = config;
        this.sender = sender;
        groupId = pipeline.targetGroup(config);
        outage = new OutageLogger(LOG::warn, "The target " + config.name() + " works again.", Duration.ofSeconds(2));
    }

    @Override
    public String description() {
        return "the target " + config.name();
    }

    @Override
    public String consumerGroupId() {
        return groupId;
    }

    /** The consumer must join its group even if the server is down. */
    @Override
    public void checkConnection() {}

    @Override
    public Optional<Map<TopicPartition, OffsetAndMetadata>> resolveStartOffsets(
            Map<TopicPartition, Long> deliveredOffsets, Consumer<?, ?> consumer) {
        Set<TopicPartition> partitions = deliveredOffsets.keySet();
        Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(partitions);
        progressByPartition.keySet().retainAll(partitions);
        partitions.forEach(partition -> progressByPartition
                .computeIfAbsent(partition, _ -> new PartitionProgress())
                .mergeCommitted(committed.get(partition)));
        if (backoff.isWaiting()) {
            return Optional.empty();
        }
        return openSender().map(scope -> resolveStarts(scope, consumer.beginningOffsets(partitions)));
    }

    private Optional<String> openSender() {
        try {
            String scope = sender.open();
            unavailable = false;
            return Optional.of(scope);
        } catch (RetriableException failure) {
            String error = recordFailure(failure);
            unavailable = true;
            progressByPartition.values().forEach(progress -> progress.recordError(error));
            return Optional.empty();
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> resolveStarts(String scope, Map<TopicPartition, Long> logStarts) {
        Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        progressByPartition.forEach((partition, progress) -> {
            long logStart = logStarts.getOrDefault(partition, 0L);
            progress.enterScope(scope, logStart);
            long offset = progress.getReadPosition().offset();
            if (offset < logStart) {
                progress.skipTo(logStart);
                String error = "Kafka deleted the offsets " + offset + " to " + (logStart - 1) + " of " + partition
                        + " before they were delivered";
                LOG.warn("The target {} may lack results: {}.", config.name(), error);
                progress.recordError(error);
            }
            starts.put(partition, progress.getReadPosition());
        });
        rewinding = false;
        return starts;
    }

    /** Starts the backoff, and returns the error to report. A request that a shutdown has interrupted is no error. */
    private String recordFailure(RetriableException failure) {
        if (Thread.currentThread().isInterrupted()) {
            throw failure;
        }
        backoff.recordFailure(ErrorResponseException.getRetryAfter(failure));
        String error = String.valueOf(failure.getMessage());
        outage.recordFailure("The projector cannot use " + description() + ": " + error
                + ". It keeps trying, and no result is lost.");
        return error;
    }

    /** Sends the deferred versions that are due. Their failures delay no other result, unless the server asks for a delay. */
    private void retryDeferredResults() {
        List<Delivery> due = progressByPartition.values().stream()
                .flatMap(PartitionProgress::streamRetries)
                .filter(retry -> !retry.backoff().isWaiting())
                .sorted(Comparator.comparingLong(retry -> retry.backoff().getNextAttemptNanos()))
                .map(DeferredResults.Retry::delivery)
                .toList();
        if (due.isEmpty() || deferredBackoff.isWaiting()) {
            return;
        }
        try {
            sender.prepareBatch(due).run();
            outage.recordSuccess();
        } catch (RetriableException failure) {
            if (ErrorResponseException.getRetryAfter(failure).isPositive()) {
                recordFailure(failure);
                deferredBackoff.recordFailureAfter(backoff);
                rewinding = true;
            }
        } finally {
            progressByPartition.values().forEach(PartitionProgress::recordRetries);
        }
        logRejections(due.stream());
        if (!due.stream().allMatch(Delivery::isPending)) {
            deferredBackoff.recordProgress();
            // The later versions of a delivered result have been skipped.
            rewinding = true;
        }
    }

    private void logRejections(Stream<Delivery> deliveries) {
        List<String> rejections =
                deliveries.map(Delivery::getRejection).filter(Objects::nonNull).toList();
        if (!rejections.isEmpty()) {
            LOG.warn(
                    "The target {} skips {} of a batch's records: {}.",
                    config.name(),
                    rejections.size(),
                    rejections.getFirst());
        }
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> selectOffsetsToCommit(
            Map<TopicPartition, OffsetAndMetadata> deliveredPositions) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
        progressByPartition.forEach(
                (partition, progress) -> offsets.put(partition, progress.toCommittedOffset(unavailable)));
        return offsets;
    }

    @Override
    public ProjectionBatch createBatch(boolean replay) {
        return new Batch();
    }

    @Override
    public String describeSeekRemedy(TopicPartition partition, long offset) {
        return "set the offset of the consumer group " + groupId + " in " + partition + " to " + offset + ".";
    }

    @Override
    public String describeRebuildRemedy() {
        return sender.describeResetRemedy();
    }

    @Override
    public Map<String, Supplier<Worker>> createWorkers(Set<TopicPartition> assignedPartitions) {
        return sender.createWorkers();
    }

    @Override
    public void close() {
        sender.close();
    }

    private final class Batch implements ProjectionBatch {
        private final Map<TopicPartition, List<Delivery>> deliveriesByPartition = new HashMap<>();
        private final List<Delivery> toSend = new ArrayList<>();
        private int sizeBytes;

        @Override
        public boolean add(ConsumerRecord<byte[], byte[]> record) {
            TopicPartition partition = new TopicPartition(record.topic(), record.partition());
            if (!getProgress(partition).isSendable(record)) {
                return true;
            }
            Delivery delivery = new Delivery(record);
            if (delivery.isPending()) {
                if (!config.includesMetric(delivery.getResult().metric())) {
                    return true;
                }
                toSend.add(delivery);
                sizeBytes += record.serializedValueSize();
            }
            deliveriesByPartition
                    .computeIfAbsent(partition, _ -> new ArrayList<>())
                    .add(delivery);
            return true;
        }

        @Override
        public boolean isFull() {
            return sizeBytes >= MAX_BATCH_BYTES;
        }

        @Override
        public PendingWrite send(
                Map<TopicPartition, OffsetAndMetadata> fromOffsets, Map<TopicPartition, OffsetAndMetadata> toOffsets) {
            Runnable task = sender.prepareBatch(toSend);
            return () -> {
                if (!rewinding) {
                    retryDeferredResults();
                }
                return !rewinding && runTask(task, toOffsets);
            };
        }

        private boolean runTask(Runnable task, Map<TopicPartition, OffsetAndMetadata> toOffsets) {
            String error = null;
            try {
                task.run();
            } catch (RetriableException failure) {
                error = recordFailure(failure);
            } finally {
                // Also at a shutdown, so that the next start repeats only the requests that were in flight.
                recordOutcomes(toOffsets, error);
            }
            if (toSend.stream().anyMatch(delivery -> !delivery.isPending())) {
                backoff.recordProgress();
            }
            rewinding = error != null || toSend.stream().anyMatch(Delivery::isPending) || !continuesAt(toOffsets);
            if (error == null && !toSend.isEmpty()) {
                outage.recordSuccess();
            }
            return !rewinding;
        }

        /** Returns false once the deferred results have been read again, and the consumer can skip to the position. */
        private boolean continuesAt(Map<TopicPartition, OffsetAndMetadata> toOffsets) {
            return toOffsets.entrySet().stream()
                    .allMatch(end -> getProgress(end.getKey()).getReadPosition().offset()
                            == end.getValue().offset());
        }

        private void recordOutcomes(Map<TopicPartition, OffsetAndMetadata> toOffsets, @Nullable String error) {
            toOffsets.forEach((partition, end) -> getProgress(partition)
                    .recordOutcomes(deliveriesByPartition.getOrDefault(partition, List.of()), end, error));
            logRejections(deliveriesByPartition.values().stream().flatMap(List::stream));
        }

        private PartitionProgress getProgress(TopicPartition partition) {
            return Objects.requireNonNull(progressByPartition.get(partition));
        }
    }
}
