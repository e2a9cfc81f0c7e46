package io.eventd.projector.delivery;

import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicAdmin;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TopicDescription;

/** Identifies a pipeline's results topics. Their offsets mean nothing once they have been recreated. */
public final class ResultTopicIds {
    private ResultTopicIds() {}

    /** Returns the ids of both topics as one text. */
    public static String fetchTopicIds(Pipeline pipeline) {
        List<String> names = List.of(pipeline.metricsTopic(), pipeline.totalsTopic());
        try (Admin admin = KafkaClientFactory.of(pipeline).createAdmin()) {
            Map<String, TopicDescription> topics = TopicAdmin.describeTopics(admin, names);
            if (topics.size() < names.size()) {
                throw new RetriableException("a results topic is missing");
            }
            return topics.values().stream()
                    .map(topic -> topic.topicId().toString())
                    .sorted()
                    .collect(Collectors.joining(","));
        }
    }
}
