package io.eventd.kafka;

import io.eventd.core.event.Event;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Adapts Kafka's consumer records to types that do not depend on Kafka. */
public final class ConsumerRecordAdapter {
    private ConsumerRecordAdapter() {}

    public static void loadEvent(ConsumerRecord<byte[], byte[]> record, Event event) {
        loadMetadata(record, event);
        event.headers.clear();
        record.headers().forEach(header -> event.headers.set(header.key(), header.value()));
        event.setValue(record.value());
    }

    /** For a record from {@link KafkaClientFactory#createInputConsumer}. It loads only the named headers. */
    public static void loadEvent(ConsumerRecord<byte[], ByteBuffer> record, String[] headerNames, Event event) {
        loadMetadata(record, event);
        for (String name : headerNames) {
            event.headers.set(name, findHeader(record, name));
        }
        event.beginRecord(record.value());
    }

    private static void loadMetadata(ConsumerRecord<byte[], ?> record, Event event) {
        event.topic = record.topic();
        event.partition = record.partition();
        event.offset = record.offset();
        event.timestamp = record.timestamp();
        event.key = record.key();
    }

    /** Returns the value of the last header with this name, or null if there is none. */
    public static byte @Nullable [] findHeader(ConsumerRecord<?, ?> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null ? null : header.value();
    }

    /** Returns true if the poll made no progress. A poll without records may still advance past transaction markers. */
    public static boolean isEmptyPoll(ConsumerRecords<?, ?> records) {
        return records.isEmpty() && records.nextOffsets().isEmpty();
    }
}
