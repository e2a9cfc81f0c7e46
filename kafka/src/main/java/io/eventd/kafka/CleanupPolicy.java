package io.eventd.kafka;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A topic's {@code cleanup.policy}. */
public enum CleanupPolicy {
    DELETE,
    COMPACT,
    COMPACT_AND_DELETE;

    /** Throws a {@link KafkaException} if the topic does not exist, or the client may not read its configuration */
    public static CleanupPolicy fetchPolicy(Admin admin, String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return parsePolicy(
                KafkaFutures.await(admin.describeConfigs(List.of(resource)).all())
                        .getOrDefault(resource, new Config(List.of())));
    }

    /** Omits a topic that does not exist, or whose configuration the client may not read. */
    public static Set<String> findCompactedTopics(KafkaClientFactory clients, Collection<String> topics) {
        Set<String> compactedTopics = new HashSet<>();
        try (Admin admin = clients.createAdmin()) {
            for (String topic : topics) {
                try {
                    if (fetchPolicy(admin, topic).isCompacted()) {
                        compactedTopics.add(topic);
                    }
                } catch (AuthorizationException | UnknownTopicOrPartitionException ignored) {
                    // The start of a job reports both.
                }
            }
        } catch (KafkaException failure) {
            throw clients.translateException("read the settings of the input topics", failure);
        }
        return compactedTopics;
    }

    static CleanupPolicy parsePolicy(Config config) {
        ConfigEntry entry = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
        String value = entry == null ? "" : String.valueOf(entry.value());
        if (!value.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            return DELETE;
        }
        return value.contains(TopicConfig.CLEANUP_POLICY_DELETE) ? COMPACT_AND_DELETE : COMPACT;
    }

    public boolean isCompacted() {
        return this != DELETE;
    }
}
