package io.eventd.kafka;

import io.eventd.core.RetriableException;
import io.eventd.core.config.KafkaSettings;
import io.eventd.core.config.Pipeline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Reads the most recent records of every partition of a topic, in bounded memory and with no consumer group. */
public final class TopicSampler implements AutoCloseable {
    private static final int MAX_RECORDS = 10_000;
    private static final long MAX_BYTES = 16 << 20;
    private static final int FIRST_RANGE_LENGTH = 8;
    private static final int RANGE_GROWTH_FACTOR = 8;

    private final KafkaClientFactory clients;
    private final TopicReader reader;

    /** @param timeout applies to each request, in place of the pipeline's timeouts */
    public TopicSampler(Pipeline pipeline, Duration timeout) {
        String bootstrap = pipeline.kafka().bootstrap();
        if (BootstrapPorts.areAllClosed(bootstrap)) {
            throw new RetriableException("Cannot reach Kafka at " + bootstrap + ". Nothing listens there.");
        }
        Map<String, String> properties = new HashMap<>(pipeline.kafka().properties());
        properties.put("default.api.timeout.ms", Long.toString(timeout.toMillis()));
        properties.put("request.timeout.ms", Long.toString(timeout.toMillis()));
        clients = KafkaClientFactory.of(pipeline.withKafka(new KafkaSettings(bootstrap, properties)));
        reader = TopicReader.open(clients);
    }

    /** Returns the records by partition and then offset, or empty if the topic does not exist. */
    public Optional<List<ConsumerRecord<byte[], byte[]>>> readRecentRecords(String topic) {
        List<TopicPartition> partitions = reader.listPartitions(topic);
        if (partitions.isEmpty()) {
            return Optional.empty();
        }
        Map<TopicPartition, Long> startOffsets = reader.fetchStartOffsets(partitions);
        Map<TopicPartition, Long> endOffsets =
                reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (TopicPartition partition : partitions) {
            records.addAll(readPartition(
                    partition,
                    startOffsets.getOrDefault(partition, 0L),
                    endOffsets.getOrDefault(partition, 0L),
                    partitions.size()));
        }
        return Optional.of(records);
    }

    /**
     * Reads ranges of growing length backwards from the end, because the size of the records is unknown, and compaction and
     * aborted transactions leave offsets without records.
     */
    private Collection<ConsumerRecord<byte[], byte[]>> readPartition(
            TopicPartition partition, long startOffset, long endOffset, int partitionCount) {
        PartitionSample sample =
                new PartitionSample(Math.ceilDiv(MAX_RECORDS, partitionCount), MAX_BYTES / partitionCount);
        long toOffset = endOffset;
        for (long length = FIRST_RANGE_LENGTH;
                !sample.isFull() && toOffset > startOffset;
                length *= RANGE_GROWTH_FACTOR) {
            long fromOffset = Math.max(startOffset, toOffset - length);
            reader.read(Map.of(partition, fromOffset), Map.of(partition, toOffset), sample::addRecord);
            toOffset = fromOffset;
        }
        return sample.recordsByOffset.values();
    }

    /** Keeps the records with the greatest offsets that fit the limits, and at least one. */
    private static final class PartitionSample {
        final NavigableMap<Long, ConsumerRecord<byte[], byte[]>> recordsByOffset = new TreeMap<>();
        private final int maxRecords;
        private long remainingBytes;
        private boolean hasEvicted;

        PartitionSample(int maxRecords, long maxBytes) {
            this.maxRecords = maxRecords;
            remainingBytes = maxBytes;
        }

        void addRecord(ConsumerRecord<byte[], byte[]> record) {
            recordsByOffset.put(record.offset(), record);
            remainingBytes -= countBytes(record);
            while (recordsByOffset.size() > (remainingBytes < 0 ? 1 : maxRecords)) {
                ConsumerRecord<byte[], byte[]> oldest =
                        recordsByOffset.pollFirstEntry().getValue();
                remainingBytes += countBytes(oldest);
                hasEvicted = true;
            }
        }

        boolean isFull() {
            return hasEvicted;
        }

        private static int countBytes(ConsumerRecord<?, ?> record) {
            return Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        }
    }

    /** Returns false if the client may not read the topic's configuration. */
    public boolean isCompacted(String topic) {
        return CleanupPolicy.findCompactedTopics(clients, List.of(topic)).contains(topic);
    }

    @Override
    public void close() {
        reader.close();
    }
}
