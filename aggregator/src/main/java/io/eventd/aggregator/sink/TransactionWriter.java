package io.eventd.aggregator.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.CheckpointInterval;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.JobSpec;
import io.eventd.engine.outbox.SinkElement;
import io.eventd.engine.output.OutputHeaders;
import io.eventd.engine.output.OutputRecord;
import io.eventd.engine.output.OutputRecordType;
import io.eventd.engine.output.OutputTopic;
import java.io.IOException;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.TwoPhaseCommittingStatefulSink.PrecommittingStatefulSinkWriter;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the outbox's batches with Flink's Kafka writer. It sets no timestamp, so each record gets the time at which it
 * is sent.
 */
final class TransactionWriter implements CommittingSinkWriter<SinkElement, PendingCommittable> {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionWriter.class);

    private final PrecommittingStatefulSinkWriter<ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
            delegate;
    private final Map<OutputTopic, String> topicNames = new EnumMap<>(OutputTopic.class);
    private final OutputHeaders<Header> outputHeaders;
    private final CheckpointInterval checkpointInterval;
    private SinkElement.@Nullable TransactionEnd transactionEnd;

    TransactionWriter(
            JobSpec job,
            CheckpointInterval checkpointInterval,
            PrecommittingStatefulSinkWriter<ProducerRecord<byte[], byte[]>, KafkaWriterState, KafkaCommittable>
                    delegate) {
        this.checkpointInterval = checkpointInterval;
        this.delegate = delegate;
        outputHeaders = new OutputHeaders<>(job.definitions(), RecordHeader::new);
        for (OutputTopic topic : OutputTopic.values()) {
            topicNames.put(topic, topic.getTopicName(job.pipeline()));
        }
    }

    @Override
    public void write(SinkElement element, Context context) throws IOException, InterruptedException {
        switch (element) {
            case SinkElement.RecordBatch batch -> {
                for (OutputRecord record : batch.decodeRecords()) {
                    List<Header> headers = outputHeaders.getHeaders(record, batch.checkpointId());
                    delegate.write(
                            createProducerRecord(record.topic(), record.key(), record.value(), headers), context);
                    if (record.type() == OutputRecordType.TRAILING_WITHDRAWAL) {
                        delegate.write(createProducerRecord(record.topic(), record.key(), null, headers), context);
                    }
                }
            }
            case SinkElement.TransactionEnd end -> {
                transactionEnd = end;
                byte[] key = end.marker().key().getBytes(UTF_8);
                byte[] value = JournalCodec.encode(end.marker().withCheckpointInterval(checkpointInterval));
                delegate.write(createProducerRecord(OutputTopic.JOURNAL, key, value, List.of()), context);
            }
        }
    }

    private ProducerRecord<byte[], byte[]> createProducerRecord(
            OutputTopic topic, byte[] key, byte @Nullable [] value, List<Header> headers) {
        return new ProducerRecord<>(topicNames.get(topic), topic.getPartition(), key, value, headers);
    }

    @Override
    public void flush(boolean endOfInput) throws IOException, InterruptedException {
        delegate.flush(endOfInput);
    }

    /**
     * Without a commit marker this call comes from the end of input and not from a barrier, so nothing may be
     * committed.
     */
    @Override
    public Collection<PendingCommittable> prepareCommit() throws IOException, InterruptedException {
        SinkElement.TransactionEnd end = transactionEnd;
        if (end == null) {
            return List.of();
        }
        transactionEnd = null;
        List<PendingCommittable> prepared = delegate.prepareCommit().stream()
                .map(committable -> new PendingCommittable(committable, end.onCommitted()))
                .toList();
        // Begins the next transaction. The returned state is only needed to resume transactions, so it is dropped.
        delegate.snapshotState(end.marker().checkpointId());
        return prepared;
    }

    /**
     * Closing aborts the open transaction, which fails if it has timed out or the broker is unreachable. Flink would
     * then terminate the TaskManager, although the next attempt aborts the transaction anyway.
     */
    @Override
    public void close() {
        try {
            delegate.close();
        } catch (Exception failure) {
            LOG.debug("Failed to abort the open transaction; the next attempt aborts it", failure);
        }
    }
}
