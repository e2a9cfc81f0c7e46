package io.eventd.redis;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.StoredOffsets;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Fetches the metadata of the metrics and totals topics, and fails if a topic's ID changes. Thread-safe. */
final class ResultTopics implements AutoCloseable {
    private static final String TIMEOUT_MILLIS = "5000";

    private final Pipeline pipeline;
    private final Map<String, Uuid> topicIds = new ConcurrentHashMap<>();
    private @Nullable Admin admin;

    ResultTopics(Pipeline pipeline) {
        this.pipeline = pipeline;
    }

    Collection<TopicDescription> describeTopics() {
        List<String> names = List.of(pipeline.metricsTopic(), pipeline.totalsTopic());
        Map<String, TopicDescription> topics = TopicAdmin.describeTopics(getAdmin(), names);
        for (String name : names) {
            TopicDescription topic = topics.get(name);
            if (topic == null) {
                throw new UnknownTopicOrPartitionException("the topic " + name + " is missing");
            }
            if (!topicIds.computeIfAbsent(name, _ -> topic.topicId()).equals(topic.topicId())) {
                throw StoredOffsets.createTopicRecreatedError(RedisKeys.of(pipeline), name);
            }
        }
        return topics.values();
    }

    Map<TopicPartition, Long> fetchHighWatermarks(Collection<TopicPartition> partitions) {
        return TopicAdmin.fetchHighWatermarks(getAdmin(), partitions);
    }

    Map<TopicPartition, OffsetAndMetadata> fetchLogEnds(Collection<TopicPartition> partitions) {
        return TopicAdmin.fetchLogEnds(getAdmin(), partitions, new ListOffsetsOptions());
    }

    /** Created on first use, because creation fails while the broker's host name does not resolve. */
    private synchronized Admin getAdmin() {
        if (admin == null) {
            Properties properties = KafkaClientFactory.of(pipeline).createAdminProperties();
            properties.put("request.timeout.ms", TIMEOUT_MILLIS);
            properties.put("default.api.timeout.ms", TIMEOUT_MILLIS);
            admin = Admin.create(properties);
        }
        return admin;
    }

    @Override
    public synchronized void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
