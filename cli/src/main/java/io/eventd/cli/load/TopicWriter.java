package io.eventd.cli.load;

import io.eventd.core.config.Pipeline;
import io.eventd.core.event.RecordHeaders;
import io.eventd.kafka.KafkaClientFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * Writes events to Kafka, and fails on the first send error other than a record that is too large. Only one thread may
 * write.
 */
public final class TopicWriter implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);
    private static final long PARTITION_COUNT_REFRESH_MASK = 0xFFF;

    private final KafkaClientFactory clientFactory;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Map<String, RoundRobinState> roundRobinStates = new HashMap<>();
    private final LongAdder acknowledgedCount = new LongAdder();
    private volatile @Nullable Exception failure;

    private static final class RoundRobinState {
        private long recordCount;
        private int partitionCount;
    }

    public TopicWriter(Pipeline pipeline) {
        clientFactory = KafkaClientFactory.of(pipeline);
        producer = clientFactory.createEventProducer();
    }

    /**
     * Selects partitions round-robin. The producer's sticky partitioner fills a whole batch for one partition, and the
     * stream times of the other partitions would meanwhile hold back the watermark.
     */
    public int selectNextPartition(String topic) {
        RoundRobinState state = roundRobinStates.computeIfAbsent(topic, _ -> new RoundRobinState());
        if ((state.recordCount & PARTITION_COUNT_REFRESH_MASK) == 0) {
            try {
                state.partitionCount = producer.partitionsFor(topic).size();
            } catch (KafkaException e) {
                throw translateError(e);
            }
        }
        return (int) (state.recordCount++ % state.partitionCount);
    }

    /** If {@code timestamp} is null, the producer assigns the current time. */
    public void writeGeneratedEvent(String topic, @Nullable Long timestamp, byte[] value) {
        sendRecord(new ProducerRecord<>(topic, selectNextPartition(topic), timestamp, null, value), null);
    }

    /** A null {@code value} is a tombstone. */
    public void writeGeneratedTableRecord(
            String topic, int partition, long timestamp, byte[] key, byte @Nullable [] value) {
        sendRecord(new ProducerRecord<>(topic, partition, timestamp, key, value), null);
    }

    /** {@code onTooLarge} may run on another thread. If it is null, a record that is too large is a send failure. */
    public void writeFileRecord(
            String topic, int partition, byte[] value, byte @Nullable [] layoutHeader, @Nullable Runnable onTooLarge) {
        sendWithLayout(new ProducerRecord<>(topic, partition, null, value), layoutHeader, onTooLarge);
    }

    /** Lets the producer select the partition from the key. */
    void writeKeyedRecord(String topic, byte[] key, byte[] value, byte @Nullable [] layoutHeader, Runnable onTooLarge) {
        sendWithLayout(new ProducerRecord<>(topic, key, value), layoutHeader, onTooLarge);
    }

    private void sendWithLayout(
            ProducerRecord<byte[], byte[]> record, byte @Nullable [] layoutHeader, @Nullable Runnable onTooLarge) {
        if (layoutHeader != null) {
            record.headers().add(RecordHeaders.LAYOUT, layoutHeader);
        }
        sendRecord(record, onTooLarge);
    }

    private void sendRecord(ProducerRecord<byte[], byte[]> record, @Nullable Runnable onTooLarge) {
        throwIfSendFailed();
        // The callback receives the result.
        var _ = producer.send(record, (_, error) -> {
            if (error == null) {
                acknowledgedCount.increment();
            } else if (error instanceof RecordTooLargeException && onTooLarge != null) {
                onTooLarge.run();
            } else {
                failure = error;
            }
        });
    }

    /** Waits until Kafka has acknowledged or rejected every event. */
    public void flush() {
        producer.flush();
        throwIfSendFailed();
    }

    public long getAcknowledgedCount() {
        return acknowledgedCount.sum();
    }

    private void throwIfSendFailed() {
        Exception error = failure;
        if (error != null) {
            throw translateError(error instanceof KafkaException kafkaError ? kafkaError : new KafkaException(error));
        }
    }

    private RuntimeException translateError(KafkaException error) {
        return clientFactory.translateException("write more than " + getAcknowledgedCount() + " events", error);
    }

    @Override
    public void close() {
        producer.close(CLOSE_TIMEOUT);
    }
}
