package io.eventd.kafka;

import io.eventd.core.config.Pipeline;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;

/** Writes to a topic that a pipeline has only if it uses it. */
final class OnDemandTopicWriter {
    private OnDemandTopicWriter() {}

    /** Creates the topic if it is missing, and returns the acknowledgement of each record. */
    static List<RecordMetadata> writeRecords(
            Pipeline pipeline, TopicSpec topic, Stream<ProducerRecord<byte[], byte[]>> records) {
        TopicAdmin.createOrUpdateTopics(pipeline, List.of(topic));
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        try (KafkaProducer<byte[], byte[]> producer = clients.createProducer()) {
            List<Future<RecordMetadata>> pending = records.map(producer::send).toList();
            return pending.stream().map(KafkaFutures::await).toList();
        } catch (KafkaException e) {
            throw clients.translateException("write to " + topic.name(), e);
        }
    }
}
