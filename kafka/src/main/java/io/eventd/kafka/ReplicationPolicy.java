package io.eventd.kafka;

import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * Gives a new topic enough replicas to survive the loss of a broker. Kafka's default replication factor is 1 for any
 * cluster size. Higher cluster defaults are kept.
 */
final class ReplicationPolicy {
    static final int REPLICATION_FACTOR = 3;
    static final int MIN_IN_SYNC_REPLICAS = 2;

    private ReplicationPolicy() {}

    static int countBrokers(Admin admin) {
        return KafkaFutures.await(admin.describeCluster().nodes()).size();
    }

    /** @param liveBrokerCount the result of {@link #countBrokers} */
    static NewTopic applyReplicationPolicy(Admin admin, int liveBrokerCount, NewTopic topic) {
        try {
            int brokerCount = liveBrokerCount;
            // Kafka also assigns replicas to registered brokers that are down, which describeCluster omits.
            while (brokerCount < REPLICATION_FACTOR && acceptsReplicationFactor(admin, topic, brokerCount + 1)) {
                brokerCount++;
            }
            if (brokerCount == 1) {
                return topic;
            }
            CreateTopicsResult dryRun = validateWithoutConfig(admin, topic, Optional.empty());
            // A policy may reject the cluster's own defaults.
            boolean hasDefaults =
                    TopicConfigNegotiator.awaitRejection(dryRun.all()).isEmpty();
            int replicationFactor = Math.max(
                    hasDefaults ? KafkaFutures.await(dryRun.replicationFactor(topic.name())) : 1,
                    Math.min(REPLICATION_FACTOR, brokerCount));
            Map<String, String> config = new HashMap<>(topic.configs());
            if (replicationFactor >= REPLICATION_FACTOR
                    && (!hasDefaults
                            || TopicConfigValidator.configMatches(
                                    KafkaFutures.await(dryRun.config(topic.name())),
                                    MIN_IN_SYNC_REPLICAS_CONFIG,
                                    "1"))) {
                config.put(MIN_IN_SYNC_REPLICAS_CONFIG, Integer.toString(MIN_IN_SYNC_REPLICAS));
            }
            return new NewTopic(topic.name(), topic.numPartitions(), (short) replicationFactor).configs(config);
        } catch (TopicExistsException createdConcurrently) {
            return topic;
        }
    }

    private static boolean acceptsReplicationFactor(Admin admin, NewTopic topic, int replicationFactor) {
        try {
            KafkaFutures.await(validateWithoutConfig(admin, topic, Optional.of((short) replicationFactor))
                    .all());
            return true;
        } catch (InvalidReplicationFactorException tooFewBrokers) {
            return false;
        } catch (PolicyViolationException assignedButForbidden) {
            // The controller assigns the replicas before it applies the cluster's policy.
            return true;
        }
    }

    /** Omits the topic's settings, which the cluster may forbid. */
    private static CreateTopicsResult validateWithoutConfig(
            Admin admin, NewTopic topic, Optional<Short> replicationFactor) {
        return TopicConfigNegotiator.validateCreation(
                admin, new NewTopic(topic.name(), Optional.of(topic.numPartitions()), replicationFactor));
    }
}
