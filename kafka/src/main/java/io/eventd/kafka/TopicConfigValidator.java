package io.eventd.kafka;

import static org.apache.kafka.common.config.TopicConfig.CLEANUP_POLICY_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.RETENTION_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG;

import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares an existing topic's configuration with what the guarantees require. */
record TopicConfigValidator(TopicDescription description, Config config) {
    private static final Logger LOG = LoggerFactory.getLogger(TopicConfigValidator.class);

    static TopicConfigValidator read(Admin admin, TopicDescription description) {
        ConfigResource resource = toConfigResource(description);
        return new TopicConfigValidator(
                description,
                KafkaFutures.await(admin.describeConfigs(List.of(resource)).all())
                        .getOrDefault(resource, new Config(List.of())));
    }

    /** Sets the required configuration on one of the pipeline's own topics, or fails if that could delete records. */
    void applyRequiredConfig(Admin admin, TopicSpec spec) {
        Map<String, String> missingConfig = spec.findMissingConfig(config);
        if (missingConfig.isEmpty()) {
            return;
        }
        if (missingConfig.containsKey(CLEANUP_POLICY_CONFIG) && hasRecords(admin)) {
            throw new FatalException(spec.describeRequirement(missingConfig)
                    + ", and another cleanup.policy could delete its records. If the topic is"
                    + " this pipeline's, set them yourself. If it is not, give the pipeline another name.");
        }
        List<AlterConfigOp> changes = missingConfig.entrySet().stream()
                .map(entry ->
                        new AlterConfigOp(new ConfigEntry(entry.getKey(), entry.getValue()), AlterConfigOp.OpType.SET))
                .toList();
        Optional<String> rejection;
        try {
            rejection = TopicConfigNegotiator.awaitRejection(
                    admin.incrementalAlterConfigs(Map.of(toConfigResource(description), changes))
                            .all());
        } catch (AuthorizationException e) {
            rejection = Optional.of(String.valueOf(e.getMessage()));
        }
        if (rejection.isPresent()) {
            throw new FatalException(spec.describeRejection(missingConfig, rejection.get()));
        }
        LOG.info("Updated the configuration of topic {}: {}.", spec.name(), missingConfig);
    }

    /**
     * Returns a warning for each setting that can lose records but is left to the cluster's administrator.
     *
     * @param source the source that reads the topic, or null for an output topic
     */
    List<String> findDurabilityWarnings(int brokerCount, @Nullable SourceConfig source) {
        boolean isInputTopic = source != null;
        boolean isTable = source != null && source.table() != null;
        CleanupPolicy policy = CleanupPolicy.parsePolicy(config);
        List<String> warnings = new ArrayList<>();
        int replicationFactor = description.partitions().get(0).replicas().size();
        if (replicationFactor == 1 && brokerCount > 1) {
            warnings.add(
                    "has replication factor 1, so it is lost with one broker's disk. Raise its replication factor");
        }
        if (replicationFactor >= ReplicationPolicy.REPLICATION_FACTOR
                && configMatches(config, MIN_IN_SYNC_REPLICAS_CONFIG, "1")) {
            warnings.add("can acknowledge a record that only one broker holds. Set min.insync.replicas to "
                    + ReplicationPolicy.MIN_IN_SYNC_REPLICAS);
        }
        if (isInputTopic && configMatches(config, UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "true")) {
            warnings.add("can lose events that were already counted. Set unclean.leader.election.enable to false");
        }
        if (isTable
                && policy != CleanupPolicy.COMPACT
                && (configMatches(config, RETENTION_MS_CONFIG, "\\d+")
                        || configMatches(config, RETENTION_BYTES_CONFIG, "\\d+"))) {
            warnings.add(
                    "holds a table, and a row whose last record retention has deleted is missing after a first start or"
                            + " a reprocessing. Set cleanup.policy to compact");
        }
        if (isInputTopic && !isTable && policy.isCompacted()) {
            warnings.add("is compacted, and an event that compaction removes before it is read is not counted. Keep"
                    + " min.compaction.lag.ms above the longest outage");
        }
        if (!isInputTopic && !policy.isCompacted() && configMatches(config, RETENTION_BYTES_CONFIG, "\\d+")) {
            warnings.add(
                    "is limited in size, so records may be deleted before retention.ms. Set retention.bytes to -1");
        }
        return warnings.stream()
                .map(warning -> "The topic " + description.name() + " " + warning + ".")
                .toList();
    }

    static boolean configMatches(Config config, String name, String pattern) {
        ConfigEntry entry = config.get(name);
        return entry != null && entry.value() != null && entry.value().matches(pattern);
    }

    private boolean hasRecords(Admin admin) {
        return TopicAdmin.fetchHighWatermarks(admin, TopicAdmin.listPartitions(List.of(description))).values().stream()
                .anyMatch(end -> end > 0);
    }

    private static ConfigResource toConfigResource(TopicDescription topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }
}
