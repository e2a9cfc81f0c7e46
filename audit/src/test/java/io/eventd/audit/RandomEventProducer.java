package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeader;

/** Sends the records of a {@link RandomEventGenerator} in transactions, some of which it aborts. */
final class RandomEventProducer implements AutoCloseable {
    static final int PARTITION_COUNT = 3;

    private final RandomEventGenerator generator;
    private final KafkaProducer<byte[], byte[]> producer;
    private long committedRecordCount;

    RandomEventProducer(Pipeline pipeline, long unitMillis, SeededRandom random) {
        generator =
                new RandomEventGenerator(pipeline, PARTITION_COUNT, unitMillis, random.nextChance(50) ? 0 : 25, random);
        KafkaClientFactory clientFactory = KafkaClientFactory.of(pipeline);
        Properties properties = clientFactory.createProducerProperties();
        properties.put("transactional.id", "sender-of-" + pipeline.name());
        producer = clientFactory.createProducer(properties);
        producer.initTransactions();
        commitRecords(generator.generateTableSnapshots());
    }

    /** Returns the number of events visible to a {@code read_committed} consumer. */
    long committedCount() {
        return generator.eventCount();
    }

    long committedRecordCount() {
        return committedRecordCount;
    }

    void sendBurst(int recordCount) {
        List<TopicPartition> activePartitions = generator.choosePartitions();
        producer.beginTransaction();
        for (int i = 0; i < 5; i++) {
            send(generator.generateAbortedRecord(activePartitions));
        }
        producer.flush();
        producer.abortTransaction();
        commitRecords(generator.generateRecords(recordCount, activePartitions));
    }

    void sendEventAheadOfWallClock() {
        commitRecords(List.of(generator.generateRecordAheadOfWallClock()));
    }

    private void commitRecords(List<TestRecord> records) {
        producer.beginTransaction();
        records.forEach(this::send);
        producer.commitTransaction();
        committedRecordCount += records.size();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
    private void send(TestRecord record) {
        producer.send(new ProducerRecord<>(
                record.partition().topic(),
                record.partition().partition(),
                record.timestamp(),
                TestRecord.encodeText(record.key()),
                TestRecord.encodeText(record.json()),
                record.key().endsWith("7") ? List.of(new RecordHeader("kind", "a".getBytes(UTF_8))) : List.of()));
    }

    @Override
    public void close() {
        producer.close();
    }
}
