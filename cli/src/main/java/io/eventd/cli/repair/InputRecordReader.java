package io.eventd.cli.repair;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** Fetches input records by position. It reads ahead, so a run of nearby offsets costs one request. */
public final class InputRecordReader implements InputRecords, AutoCloseable {
    private static final int READ_AHEAD_OFFSETS = 500;
    private static final int READ_AHEAD_BYTES = 1 << 20;

    private final TopicReader reader;
    private final Map<TopicPartition, Map<Long, ConsumerRecord<byte[], byte[]>>> buffers = new HashMap<>();
    private long bufferedBytes;

    public InputRecordReader(Pipeline pipeline) {
        reader = TopicReader.open(KafkaClientFactory.of(pipeline));
    }

    @Override
    public Optional<ConsumerRecord<byte[], byte[]>> findRecord(EventPosition position) {
        TopicPartition partition = new TopicPartition(position.topic(), position.partition());
        var buffer = buffers.computeIfAbsent(partition, _ -> new HashMap<>());
        if (!buffer.containsKey(position.offset())) {
            fillBuffer(partition, position.offset(), buffer);
        }
        return Optional.ofNullable(buffer.get(position.offset()));
    }

    private void fillBuffer(TopicPartition partition, long offset, Map<Long, ConsumerRecord<byte[], byte[]>> buffer) {
        List<TopicPartition> partitions = List.of(partition);
        if (!reader.listPartitions(partition.topic()).contains(partition)
                || offset < reader.fetchStartOffsets(partitions).getOrDefault(partition, 0L)) {
            return;
        }
        long logEndOffset = reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET)
                .getOrDefault(partition, 0L);
        buffer.clear();
        bufferedBytes = 0;
        reader.readWhile(
                Map.of(partition, offset),
                Map.of(partition, Math.min(logEndOffset, offset + READ_AHEAD_OFFSETS)),
                record -> {
                    buffer.put(record.offset(), record);
                    bufferedBytes += record.serializedValueSize();
                    return bufferedBytes < READ_AHEAD_BYTES;
                });
    }

    @Override
    public void close() {
        reader.close();
    }
}
