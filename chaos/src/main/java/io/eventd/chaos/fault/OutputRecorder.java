package io.eventd.chaos.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CommitMarker;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/** Reads the output written since its construction, with and without aborted transactions. */
final class OutputRecorder {
    private final KafkaClientFactory clients;
    private final Map<TopicPartition, Long> startOffsets;

    /** The number of records in aborted transactions, and how many of those were committed never or more than once. */
    record ReplayCounts(long aborted, long missing, long duplicated) {}

    /** Only its checkpoint distinguishes a tombstone from the others of its key. */
    private record RecordContent(String topic, ByteBuffer key, ByteBuffer value) {
        RecordContent(ConsumerRecord<byte[], byte[]> record) {
            this(
                    record.topic(),
                    ByteBuffer.wrap(record.key()),
                    ByteBuffer.wrap(Objects.requireNonNullElseGet(
                            record.value(),
                            () -> record.headers()
                                    .lastHeader(CommitMarker.CHECKPOINT_HEADER)
                                    .value())));
        }
    }

    private record RecordPosition(String topic, int partition, long offset) {
        RecordPosition(ConsumerRecord<byte[], byte[]> record) {
            this(record.topic(), record.partition(), record.offset());
        }
    }

    OutputRecorder(Pipeline pipeline) {
        clients = KafkaClientFactory.of(pipeline);
        try (TopicReader reader = TopicReader.open(clients)) {
            List<TopicPartition> partitions = pipeline.outputTopics().stream()
                    .flatMap(topic -> reader.listPartitions(topic).stream())
                    .toList();
            startOffsets = reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
        }
    }

    ReplayCounts countReplayed(long checkpointId) {
        Map<RecordContent, Integer> commitCounts = new HashMap<>();
        Set<RecordPosition> committed = new HashSet<>();
        Map<TopicPartition, Long> endOffsets;
        try (TopicReader reader = TopicReader.open(clients)) {
            endOffsets = reader.fetchEndOffsets(startOffsets.keySet(), TopicReader.EndOffsetMode.LAST_STABLE_OFFSET);
            reader.read(startOffsets, endOffsets, record -> {
                committed.add(new RecordPosition(record));
                commitCounts.merge(new RecordContent(record), 1, Integer::sum);
            });
        }
        Set<RecordContent> aborted = new HashSet<>();
        readUncommitted(endOffsets, record -> {
            Header header = record.headers().lastHeader(CommitMarker.CHECKPOINT_HEADER);
            boolean coveredByCheckpoint =
                    header != null && Long.parseLong(new String(header.value(), UTF_8)) <= checkpointId;
            if (coveredByCheckpoint && !committed.contains(new RecordPosition(record))) {
                aborted.add(new RecordContent(record));
            }
        });
        return new ReplayCounts(
                aborted.size(),
                aborted.stream()
                        .filter(content -> !commitCounts.containsKey(content))
                        .count(),
                aborted.stream()
                        .filter(content -> commitCounts.getOrDefault(content, 0) > 1)
                        .count());
    }

    private void readUncommitted(
            Map<TopicPartition, Long> endOffsets, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Properties properties = clients.createConsumerProperties();
        properties.put("isolation.level", "read_uncommitted");
        try (KafkaConsumer<byte[], byte[]> consumer = clients.createConsumer(properties)) {
            consumer.assign(startOffsets.keySet());
            startOffsets.forEach(consumer::seek);
            while (endOffsets.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(50))) {
                    if (record.offset()
                            < endOffsets.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
                        action.accept(record);
                    }
                }
            }
        }
    }
}
