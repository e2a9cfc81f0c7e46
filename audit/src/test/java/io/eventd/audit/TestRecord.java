package io.eventd.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;

/** An input record. {@code key} and {@code json} may be null. */
record TestRecord(TopicPartition partition, long timestamp, String key, String json) {
    /** Returns an event that is {@code second} seconds after {@link ReferenceModelRunner#T0}. Its fields use single quotes. */
    static TestRecord ofEvent(String topic, int partition, long second, String fields) {
        long time = ReferenceModelRunner.T0 + second * 1000;
        String json = ("{'t':" + time + "," + fields + "}").replace('\'', '"');
        return new TestRecord(new TopicPartition(topic, partition), time, null, json);
    }

    ConsumerRecord<byte[], byte[]> toConsumerRecord(long offset) {
        return new ConsumerRecord<>(
                partition.topic(),
                partition.partition(),
                offset,
                timestamp,
                TimestampType.CREATE_TIME,
                0,
                0,
                encodeText(key),
                encodeText(json),
                new RecordHeaders(),
                Optional.empty());
    }

    static byte[] encodeText(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}
