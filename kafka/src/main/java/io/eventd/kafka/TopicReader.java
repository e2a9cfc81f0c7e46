package io.eventd.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.RetriableException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads bounded offset ranges with {@code read_committed} isolation and no consumer group. Not thread-safe. Throws
 * {@link RetriableException} if Kafka does not respond.
 */
public final class TopicReader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TopicReader.class);
    private static final Duration POLL_TIMEOUT = Duration.ofMillis(20);
    private static final Duration STALL_TIMEOUT = Duration.ofSeconds(15);

    /** Selects the end offset of a read, which is fetched when the read starts. */
    public enum EndOffsetMode {
        /** The offset of the first open transaction, so the read never waits. */
        LAST_STABLE_OFFSET,
        /** The end of the log, so the read waits until the open transactions have committed or aborted. */
        HIGH_WATERMARK
    }

    /** Records were deleted during a read. */
    public static final class RecordsDeletedException extends RetriableException {
        private static final long serialVersionUID = 1;

        private RecordsDeletedException(OffsetOutOfRangeException cause) {
            super(
                    "Kafka no longer holds " + cause.offsetOutOfRangePartitions()
                            + ": retention deleted the records, or the topic was recreated. Try again.",
                    cause);
        }
    }

    private final KafkaClientFactory clients;
    private final KafkaConsumer<byte[], byte[]> consumer;
    private @Nullable Admin admin;

    private TopicReader(KafkaClientFactory clients) {
        this.clients = clients;
        var properties = clients.createConsumerProperties();
        // A fetch that waits at the end of a partition blocks the next request on the same connection.
        properties.put("fetch.max.wait.ms", "10");
        this.consumer = clients.createConsumer(properties);
    }

    public static TopicReader open(KafkaClientFactory clients) {
        return new TopicReader(clients);
    }

    /** Returns the partitions of a topic in order, or an empty list if the topic does not exist. */
    public List<TopicPartition> listPartitions(String topic) {
        return translateExceptions(() -> consumer.partitionsFor(topic).stream()
                .map(info -> info.partition())
                .sorted()
                .map(partition -> new TopicPartition(topic, partition))
                .toList());
    }

    public Map<TopicPartition, Long> fetchStartOffsets(Collection<TopicPartition> partitions) {
        return translateExceptions(() -> consumer.beginningOffsets(partitions));
    }

    public Map<TopicPartition, Long> fetchEndOffsets(
            Collection<TopicPartition> partitions, EndOffsetMode endOffsetMode) {
        return translateExceptions(() -> endOffsetMode == EndOffsetMode.LAST_STABLE_OFFSET
                ? consumer.endOffsets(partitions)
                : TopicAdmin.fetchHighWatermarks(getAdmin(), partitions));
    }

    /** Reads the partitions from their start offsets, and returns the end offsets. */
    public Map<TopicPartition, Long> read(
            Collection<TopicPartition> partitions,
            EndOffsetMode endOffsetMode,
            Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Map<TopicPartition, Long> ends = fetchEndOffsets(partitions, endOffsetMode);
        read(fetchStartOffsets(partitions), ends, action);
        return ends;
    }

    /** Reads each partition from its offset in {@code from}, inclusive, to its offset in {@code to}, exclusive. */
    public void read(
            Map<TopicPartition, Long> from,
            Map<TopicPartition, Long> to,
            Consumer<ConsumerRecord<byte[], byte[]>> action) {
        readWhile(from, to, record -> {
            action.accept(record);
            return true;
        });
    }

    /**
     * Like {@link #read(Map, Map, Consumer)}, but stops when {@code action} returns false. Returns true if it reached
     * the end.
     */
    public boolean readWhile(
            Map<TopicPartition, Long> from,
            Map<TopicPartition, Long> to,
            Predicate<ConsumerRecord<byte[], byte[]>> action) {
        Map<TopicPartition, Long> pendingEndOffsets = new HashMap<>(to);
        pendingEndOffsets.entrySet().removeIf(end -> from.getOrDefault(end.getKey(), Long.MAX_VALUE) >= end.getValue());
        if (pendingEndOffsets.isEmpty()) {
            return true;
        }
        return translateExceptions(() -> {
            consumer.assign(List.copyOf(pendingEndOffsets.keySet()));
            consumer.resume(pendingEndOffsets.keySet());
            pendingEndOffsets.keySet().forEach(partition -> consumer.seek(partition, from.getOrDefault(partition, 0L)));
            return pollToEndOffsets(pendingEndOffsets, action);
        });
    }

    /** Returns true if the partition exists, and the key of its first record matches {@code keyPattern}. */
    boolean matchesFirstKey(TopicPartition partition, Pattern keyPattern) {
        List<TopicPartition> partitions = listPartitions(partition.topic()).stream()
                .filter(partition::equals)
                .toList();
        AtomicBoolean matches = new AtomicBoolean();
        readWhile(
                fetchStartOffsets(partitions),
                fetchEndOffsets(partitions, EndOffsetMode.LAST_STABLE_OFFSET),
                record -> {
                    matches.set(record.key() != null
                            && keyPattern
                                    .matcher(new String(record.key(), UTF_8))
                                    .matches());
                    return false;
                });
        return matches.get();
    }

    private boolean pollToEndOffsets(
            Map<TopicPartition, Long> pendingEndOffsets, Predicate<ConsumerRecord<byte[], byte[]>> action) {
        long lastRecordNanos = System.nanoTime();
        while (!pendingEndOffsets.isEmpty()) {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL_TIMEOUT);
            for (TopicPartition partition : records.partitions()) {
                long end = pendingEndOffsets.getOrDefault(partition, 0L);
                for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                    if (record.offset() < end && !action.test(record)) {
                        return false;
                    }
                }
                lastRecordNanos = System.nanoTime();
            }
            pendingEndOffsets.entrySet().removeIf(end -> pauseIfFinished(end.getKey(), end.getValue()));
            if (System.nanoTime() - lastRecordNanos > STALL_TIMEOUT.toNanos()) {
                diagnoseStall(pendingEndOffsets);
                lastRecordNanos = System.nanoTime();
            }
        }
        return true;
    }

    private boolean pauseIfFinished(TopicPartition partition, long end) {
        boolean finished = consumer.position(partition) >= end;
        if (finished) {
            consumer.pause(List.of(partition));
        }
        return finished;
    }

    /** An end offset request throws if Kafka is unreachable or the topic was deleted; a poll never does. */
    private void diagnoseStall(Map<TopicPartition, Long> pendingEndOffsets) {
        consumer.endOffsets(pendingEndOffsets.keySet(), STALL_TIMEOUT);
        LOG.warn("Waiting for an open transaction on {} to commit or time out.", pendingEndOffsets.keySet());
    }

    private Admin getAdmin() {
        if (admin == null) {
            admin = clients.createAdmin();
        }
        return admin;
    }

    private <T> T translateExceptions(Supplier<T> operation) {
        try {
            return operation.get();
        } catch (OffsetOutOfRangeException e) {
            throw new RecordsDeletedException(e);
        } catch (KafkaException e) {
            throw clients.translateException("read a topic", e);
        }
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
        consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
}
