package io.eventd.aggregator.source;

import io.eventd.core.FatalException;
import io.eventd.kafka.ConsumerRecordAdapter;
import io.eventd.kafka.TruncationDetector;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls Kafka on the task thread, so that records are decoded while they are still in the CPU cache. The task thread
 * must not block, so after an empty poll a background thread takes over the consumer for one blocking poll.
 */
final class KafkaFetcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaFetcher.class);
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
    private static final Duration FINAL_COMMIT_TIMEOUT = Duration.ofMillis(250);

    private final ExecutorService pollExecutor =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("eventd-fetch"));
    private final Supplier<KafkaConsumer<byte[], ByteBuffer>> consumerFactory;
    private final Map<TopicPartition, OffsetAndMetadata> pendingAssignments = new HashMap<>();
    private final Map<TopicPartition, OffsetAndMetadata> pendingCommits = new HashMap<>();
    private final Map<TopicPartition, Boolean> pendingPauses = new HashMap<>();
    private final Map<TopicPartition, Long> lagByPartition = new ConcurrentHashMap<>();

    /** Null until the first partition is assigned. */
    private @Nullable KafkaConsumer<byte[], ByteBuffer> consumer;

    private @Nullable TruncationDetector truncationDetector;

    /** While this poll is incomplete, the background thread owns the consumer. */
    private @Nullable CompletableFuture<ConsumerRecords<byte[], ByteBuffer>> backgroundPoll = new CompletableFuture<>();

    KafkaFetcher(Supplier<KafkaConsumer<byte[], ByteBuffer>> consumerFactory) {
        this.consumerFactory = consumerFactory;
    }

    void assignPartition(TopicPartition partition, OffsetAndMetadata position) {
        pendingAssignments.put(partition, position);
        if (consumer == null && backgroundPoll != null) {
            backgroundPoll.complete(ConsumerRecords.empty());
        }
    }

    /**
     * Commits the offset at the next poll, for external lag monitors only: the job restores offsets from checkpoints.
     */
    void commitOffset(TopicPartition partition, long offset) {
        pendingCommits.put(partition, new OffsetAndMetadata(offset));
    }

    /** Takes effect with the next poll of the consumer. */
    void setPaused(TopicPartition partition, boolean paused) {
        pendingPauses.put(partition, paused);
    }

    /** Returns a future that completes when {@link #poll} may return something. */
    CompletableFuture<Void> getAvailabilityFuture() {
        return backgroundPoll == null
                ? CompletableFuture.completedFuture(null)
                : backgroundPoll.handle((records, failure) -> null);
    }

    /**
     * Returns the fetched records without blocking. The result may advance offsets without containing records.
     *
     * @throws FatalException if a partition's log no longer continues at its position
     */
    ConsumerRecords<byte[], ByteBuffer> poll() {
        try {
            return pollValidatedRecords();
        } catch (OffsetOutOfRangeException outOfRange) {
            throw createOutOfRangeError(outOfRange);
        }
    }

    private FatalException createOutOfRangeError(OffsetOutOfRangeException outOfRange) {
        String positions = outOfRange.offsetOutOfRangePartitions() + " (partition=offset)";
        if (getTruncationDetector().isTruncation(outOfRange)) {
            return new FatalException("The input log was truncated before " + positions + ", which is the next offset"
                    + " to read: a broker lost records that were already counted, or the topic was deleted and created"
                    + " again. New records reuse those offsets, and would be skipped. "
                    + FatalException.REPROCESS_HINT);
        }
        return new FatalException(
                "Kafka no longer has the input at " + positions + ", which is the next offset to read:"
                        + " it was deleted by retention or with its topic, and results without it would be wrong. "
                        + FatalException.REPROCESS_HINT);
    }

    private ConsumerRecords<byte[], ByteBuffer> pollValidatedRecords() {
        if (backgroundPoll != null && !backgroundPoll.isDone()) {
            return ConsumerRecords.empty();
        }
        ConsumerRecords<byte[], ByteBuffer> records = takeBackgroundPollResult();
        KafkaConsumer<byte[], ByteBuffer> activeConsumer = prepareConsumer();
        if (ConsumerRecordAdapter.isEmptyPoll(records)) {
            records = activeConsumer.poll(Duration.ZERO);
        }
        records = getTruncationDetector().filterValidated(records);
        if (ConsumerRecordAdapter.isEmptyPoll(records)) {
            backgroundPoll = CompletableFuture.supplyAsync(() -> activeConsumer.poll(POLL_TIMEOUT), pollExecutor);
        }
        for (TopicPartition partition : records.partitions()) {
            activeConsumer.currentLag(partition).ifPresent(lag -> lagByPartition.put(partition, lag));
        }
        return records;
    }

    /** Returns the sum of each partition's lag at its last non-empty poll. Thread-safe. */
    long getTotalLag() {
        return lagByPartition.values().stream().mapToLong(Long::longValue).sum();
    }

    private ConsumerRecords<byte[], ByteBuffer> takeBackgroundPollResult() {
        CompletableFuture<ConsumerRecords<byte[], ByteBuffer>> completedPoll = backgroundPoll;
        backgroundPoll = null;
        try {
            return completedPoll == null ? ConsumerRecords.empty() : completedPoll.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException cause ? cause : failure;
        }
    }

    private TruncationDetector getTruncationDetector() {
        return Objects.requireNonNull(truncationDetector, "It is created with the consumer.");
    }

    private KafkaConsumer<byte[], ByteBuffer> prepareConsumer() {
        if (consumer == null) {
            consumer = consumerFactory.get();
            truncationDetector = new TruncationDetector(consumer);
        }
        if (!pendingAssignments.isEmpty()) {
            Set<TopicPartition> assignment = new HashSet<>(consumer.assignment());
            assignment.addAll(pendingAssignments.keySet());
            consumer.assign(assignment);
            pendingAssignments.forEach(getTruncationDetector()::seek);
            pendingAssignments.clear();
        }
        for (Map.Entry<TopicPartition, Boolean> pause : pendingPauses.entrySet()) {
            if (pause.getValue()) {
                consumer.pause(List.of(pause.getKey()));
            } else {
                consumer.resume(List.of(pause.getKey()));
            }
        }
        pendingPauses.clear();
        if (!pendingCommits.isEmpty()) {
            consumer.commitAsync(Map.copyOf(pendingCommits), (offsets, failure) -> {
                if (failure != null) {
                    LOG.debug(
                            "Failed to commit the consumer group's offsets; the next checkpoint commits them again",
                            failure);
                }
            });
            pendingCommits.clear();
        }
        return consumer;
    }

    @Override
    public void close() {
        pollExecutor.shutdown();
        if (consumer != null) {
            consumer.wakeup();
            getAvailabilityFuture().join();
            Duration timeout = pendingCommits.isEmpty() ? Duration.ZERO : FINAL_COMMIT_TIMEOUT;
            prepareConsumer().close(CloseOptions.timeout(timeout));
        }
    }
}
