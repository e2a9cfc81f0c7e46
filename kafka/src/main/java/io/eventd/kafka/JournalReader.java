package io.eventd.kafka;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.JournalEntry;
import io.eventd.core.stored.JournalCodec;
import io.eventd.kafka.TopicReader.EndOffsetMode;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import tools.jackson.core.JacksonException;

/** Reads a pipeline's journal, once or incrementally. A missing topic is an empty journal. Not thread-safe. */
public final class JournalReader implements AutoCloseable {
    private final TopicReader reader;
    private final TopicPartition partition;
    private JournalState state = new JournalState();
    private long nextOffset;

    private JournalReader(KafkaClientFactory clients, Pipeline pipeline) {
        this.reader = TopicReader.open(clients);
        this.partition = new TopicPartition(pipeline.journalTopic(), JournalEntry.STATE_PARTITION);
    }

    /** Reads up to the last stable offset, without waiting for open transactions. */
    public static JournalState read(KafkaClientFactory clients, Pipeline pipeline) {
        try (JournalReader journal = open(clients, pipeline)) {
            return journal.poll();
        }
    }

    /** Waits until the transactions that are open now have committed or aborted. */
    public static JournalState readToHighWatermark(KafkaClientFactory clients, Pipeline pipeline) {
        try (JournalReader journal = open(clients, pipeline)) {
            journal.readRecords(EndOffsetMode.HIGH_WATERMARK, journal::applyRecord);
            return journal.state;
        }
    }

    /**
     * Like {@link #readToHighWatermark}, but parses only the last entry of each key, and not those of every checkpoint
     * since the last compaction. The state may therefore lack {@link JournalState#getCommittedProgress}.
     */
    public static JournalState readCompactedToHighWatermark(KafkaClientFactory clients, Pipeline pipeline) {
        // In access order, because the markers of different parallelisms have different keys and overlap.
        Map<ByteBuffer, ConsumerRecord<byte[], byte[]>> lastRecordByKey = new LinkedHashMap<>(16, 0.75f, true);
        try (JournalReader journal = open(clients, pipeline)) {
            journal.readRecords(
                    EndOffsetMode.HIGH_WATERMARK, record -> lastRecordByKey.put(ByteBuffer.wrap(record.key()), record));
            lastRecordByKey.values().forEach(journal::applyRecord);
            return journal.state;
        }
    }

    /** Opens a reader for incremental calls of {@link #poll}. */
    public static JournalReader open(KafkaClientFactory clients, Pipeline pipeline) {
        return new JournalReader(clients, pipeline);
    }

    /** Reads the entries committed since the last call. The next call may mutate the returned state. */
    public JournalState poll() {
        readRecords(EndOffsetMode.LAST_STABLE_OFFSET, this::applyRecord);
        return state;
    }

    private void readRecords(EndOffsetMode endOffsetMode, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        if (!reader.listPartitions(partition.topic()).contains(partition)) {
            reset();
            return;
        }
        List<TopicPartition> partitions = List.of(partition);
        long end = reader.fetchEndOffsets(partitions, endOffsetMode).getOrDefault(partition, 0L);
        if (end < nextOffset) {
            reset();
        }
        long start = nextOffset > 0
                ? nextOffset
                : reader.fetchStartOffsets(partitions).getOrDefault(partition, 0L);
        reader.read(Map.of(partition, start), Map.of(partition, end), record -> {
            if (record.value() != null) {
                action.accept(record);
            }
            nextOffset = record.offset() + 1;
        });
        nextOffset = end;
    }

    private void applyRecord(ConsumerRecord<byte[], byte[]> record) {
        state.apply(parseEntry(record));
    }

    private void reset() {
        state = new JournalState();
        nextOffset = 0;
    }

    private static JournalEntry parseEntry(ConsumerRecord<byte[], byte[]> record) {
        try {
            return JournalCodec.decode(record.value());
        } catch (JacksonException e) {
            throw new FatalException(
                    "The record at offset " + record.offset() + " of " + record.topic() + " is not a journal entry."
                            + " Only eventd may write to that topic; if it belongs to something else, give the pipeline"
                            + " another name.",
                    e);
        }
    }

    @Override
    public void close() {
        reader.close();
    }
}
