package io.eventd.kafka;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.DELETE_RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.WindowSpec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * The partition count and configuration of a topic that eventd creates.
 *
 * @param requiredConfig what the guarantees need. It is also enforced on an existing topic; a numeric value is a minimum
 * @param initialConfig applied only when the topic is created, and only as far as the cluster permits
 */
record TopicSpec(
        String name, int partitionCount, Map<String, String> requiredConfig, Map<String, String> initialConfig) {
    static final int JOURNAL_PARTITIONS = 2;

    private static final int RESULT_PARTITIONS = 4;
    private static final Duration MIN_RETENTION = Duration.ofDays(7);
    private static final String UNLIMITED = "-1";

    private static TopicSpec forOwnTopic(
            String name, int partitionCount, Map<String, String> requiredConfig, Map<String, String> initialConfig) {
        Map<String, String> config = new HashMap<>(requiredConfig);
        // An out-of-sync replica that became leader would truncate committed output.
        config.put(UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
        return new TopicSpec(name, partitionCount, config, initialConfig);
    }

    static List<TopicSpec> listOutputTopics(Pipeline pipeline) {
        String maxMessageBytes = Integer.toString(TopicAdmin.computeMaxRecordBytes(pipeline));
        String tenMinutes = Long.toString(Duration.ofMinutes(10).toMillis());
        return List.of(
                forOwnTopic(
                        pipeline.metricsTopic(),
                        RESULT_PARTITIONS,
                        Map.of(
                                CLEANUP_POLICY_CONFIG,
                                "delete",
                                MAX_MESSAGE_BYTES_CONFIG,
                                maxMessageBytes,
                                RETENTION_MS_CONFIG,
                                computeRetentionMillis(pipeline)),
                        Map.of(RETENTION_BYTES_CONFIG, UNLIMITED)),
                forOwnTopic(
                        pipeline.totalsTopic(),
                        RESULT_PARTITIONS,
                        createTotalsConfig(pipeline, maxMessageBytes),
                        // An audit needs the versions around its checkpoint; a rebuild of Redis is faster with few old
                        // versions. MSK Serverless cannot raise delete.retention.ms when a trailing metric is added.
                        Map.of(
                                DELETE_RETENTION_MS_CONFIG,
                                Long.toString(TopicAdmin.TOMBSTONE_RETENTION.toMillis()),
                                MIN_COMPACTION_LAG_MS_CONFIG,
                                Long.toString(TopicAdmin.TOTALS_COMPACTION_LAG.toMillis()),
                                SEGMENT_MS_CONFIG,
                                Long.toString(Duration.ofHours(1).toMillis()))),
                forOwnTopic(
                        pipeline.deadLettersTopic(),
                        1,
                        Map.of(CLEANUP_POLICY_CONFIG, "delete", MAX_MESSAGE_BYTES_CONFIG, maxMessageBytes),
                        Map.of(RETENTION_MS_CONFIG, Long.toString(MIN_RETENTION.toMillis()))),
                forOwnTopic(
                        pipeline.journalTopic(),
                        JOURNAL_PARTITIONS,
                        Map.of(CLEANUP_POLICY_CONFIG, "compact"),
                        // Every restart reads the journal, and the active segment is never compacted. A restart needs
                        // only
                        // the last entry of each key, but an audit verifies more with the recent ones.
                        Map.of(
                                MIN_COMPACTION_LAG_MS_CONFIG,
                                tenMinutes,
                                MAX_MESSAGE_BYTES_CONFIG,
                                Integer.toString(8 << 20),
                                SEGMENT_BYTES_CONFIG,
                                Integer.toString(16 << 20),
                                SEGMENT_MS_CONFIG,
                                tenMinutes,
                                MIN_CLEANABLE_DIRTY_RATIO_CONFIG,
                                "0.1")));
    }

    static TopicSpec forOnDemandTopic(String name, int partitionCount) {
        return forOwnTopic(
                name,
                partitionCount,
                Map.of(CLEANUP_POLICY_CONFIG, "compact"),
                Map.of(MAX_MESSAGE_BYTES_CONFIG, Integer.toString(8 << 20)));
    }

    private static Map<String, String> createTotalsConfig(Pipeline pipeline, String maxMessageBytes) {
        Map<String, String> config =
                new HashMap<>(Map.of(CLEANUP_POLICY_CONFIG, "compact", MAX_MESSAGE_BYTES_CONFIG, maxMessageBytes));
        if (pipeline.metrics().stream().anyMatch(metric -> metric.window() instanceof WindowSpec.Trailing)) {
            config.put(DELETE_RETENTION_MS_CONFIG, Long.toString(TopicAdmin.TOMBSTONE_RETENTION.toMillis()));
        }
        return config;
    }

    private static String computeRetentionMillis(Pipeline pipeline) {
        long maxTtlMillis = MIN_RETENTION.toMillis();
        for (Metric metric : pipeline.metrics()) {
            if (metric.window().hasBounds()) {
                if (metric.ttl() == null) {
                    return UNLIMITED;
                }
                maxTtlMillis = Math.max(maxTtlMillis, metric.ttl().toMillis());
            }
        }
        return Long.toString(maxTtlMillis);
    }

    NewTopic toNewTopic() {
        Map<String, String> config = new HashMap<>(initialConfig);
        config.putAll(requiredConfig);
        return new NewTopic(name, Optional.of(partitionCount), Optional.empty()).configs(config);
    }

    /** Returns the entries of {@code requiredConfig} that {@code actual} does not satisfy. */
    Map<String, String> findMissingConfig(Config actual) {
        Map<String, String> missingConfig = new TreeMap<>(requiredConfig);
        missingConfig.entrySet().removeIf(requirement -> {
            ConfigEntry entry = actual.get(requirement.getKey());
            return entry == null || entry.value() == null || satisfies(entry.value(), requirement.getValue());
        });
        return missingConfig;
    }

    String describeRequirement(Map<String, String> missingConfig) {
        return "The topic " + name + " needs the settings " + missingConfig;
    }

    /** @param reason the broker's message */
    String describeRejection(Map<String, String> missingConfig, String reason) {
        return describeRequirement(missingConfig) + ", and Kafka rejected them: " + reason
                + "\nAsk its administrator to set them."
                + (missingConfig.containsKey(MAX_MESSAGE_BYTES_CONFIG)
                        ? " The size is that of the largest possible result, which a smaller top.n or fewer values reduce."
                        : "");
    }

    private static boolean satisfies(String actual, String required) {
        return actual.equals(required)
                || actual.equals(UNLIMITED)
                || (required.matches("\\d+") && Long.parseLong(actual) >= Long.parseLong(required));
    }
}
