package io.eventd.kafka;

import static org.apache.kafka.common.config.TopicConfig.MAX_MESSAGE_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_BYTES_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.SEGMENT_MS_CONFIG;
import static org.apache.kafka.common.config.TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG;

import io.eventd.core.FatalException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the part of a new topic's configuration that a cluster permits. Managed services forbid or bound settings, and
 * the text of a rejection has no standard form, so each setting is tried in a validate-only request. An instance is used
 * once.
 */
final class TopicConfigNegotiator {
    private static final Logger LOG = LoggerFactory.getLogger(TopicConfigNegotiator.class);

    // Kafka's defaults, at which the search for a permitted value ends.
    private static final long DEFAULT_MESSAGE_BYTES = 1 << 20;
    private static final long DEFAULT_SEGMENT_BYTES = 1 << 30;
    private static final long DEFAULT_SEGMENT_MILLIS = Duration.ofDays(7).toMillis();

    private final Admin admin;
    private final TopicSpec spec;
    private final NewTopic topic;
    private final Map<String, String> permittedConfig = new TreeMap<>();
    private final Map<String, String> rejectionsBySetting = new TreeMap<>();

    /** @param topic the request for {@code spec} that the cluster has rejected */
    TopicConfigNegotiator(Admin admin, TopicSpec spec, NewTopic topic) {
        this.admin = admin;
        this.spec = spec;
        this.topic = topic;
    }

    /** Waits for a request, and returns the broker's message if it has rejected the request's settings. */
    static Optional<String> awaitRejection(KafkaFuture<?> result) {
        try {
            KafkaFutures.await(result);
            return Optional.empty();
        } catch (PolicyViolationException | InvalidConfigurationException | InvalidRequestException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** A validate-only request returns the cluster's defaults, and needs no cluster-level ACL. */
    static CreateTopicsResult validateCreation(Admin admin, NewTopic topic) {
        return admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
    }

    /** Fails if the cluster rejects a required setting and its default does not satisfy the requirement. */
    NewTopic negotiateTopic() {
        // A policy may reject every topic that lacks min.insync.replicas.
        topic.configs().keySet().stream()
                .sorted(Comparator.comparing(setting -> !setting.equals(MIN_IN_SYNC_REPLICAS_CONFIG)))
                .forEach(this::negotiateSetting);
        NewTopic permittedTopic = createTopic(permittedConfig);
        checkRequiredConfig(
                KafkaFutures.await(validateCreation(admin, permittedTopic).config(topic.name())));
        LOG.info(
                "Kafka restricts {} for the topic {}, which is created with {}.",
                rejectionsBySetting.keySet(),
                topic.name(),
                permittedConfig);
        return permittedTopic;
    }

    private void negotiateSetting(String setting) {
        for (String value : listCandidateValues(setting)) {
            permittedConfig.put(setting, value);
            Optional<String> rejection = awaitRejection(
                    validateCreation(admin, createTopic(permittedConfig)).all());
            if (rejection.isEmpty()) {
                return;
            }
            rejectionsBySetting.putIfAbsent(setting, rejection.get());
            permittedConfig.remove(setting);
        }
    }

    /** Returns the values to try, in descending order of preference. */
    private List<String> listCandidateValues(String setting) {
        String value = Objects.requireNonNull(topic.configs().get(setting));
        if (spec.requiredConfig().containsKey(setting)) {
            return List.of(value);
        }
        return switch (setting) {
            case MAX_MESSAGE_BYTES_CONFIG ->
                formatValues(LongStream.iterate(
                        Long.parseLong(value), bytes -> bytes > DEFAULT_MESSAGE_BYTES, bytes -> bytes / 2));
            case SEGMENT_BYTES_CONFIG -> listDoubledValues(value, DEFAULT_SEGMENT_BYTES);
            case SEGMENT_MS_CONFIG -> listDoubledValues(value, DEFAULT_SEGMENT_MILLIS);
            default -> List.of(value);
        };
    }

    private static List<String> listDoubledValues(String firstValue, long limit) {
        return formatValues(LongStream.iterate(Long.parseLong(firstValue), value -> value < limit, value -> 2 * value));
    }

    private static List<String> formatValues(LongStream values) {
        return values.mapToObj(Long::toString).toList();
    }

    /** A service that neither accepts nor reports unclean leader elections manages them itself. */
    private void checkRequiredConfig(Config effectiveConfig) {
        Map<String, String> missingConfig = spec.findMissingConfig(effectiveConfig);
        spec.requiredConfig().forEach((setting, value) -> {
            if (rejectionsBySetting.containsKey(setting)
                    && !TopicConfigValidator.configMatches(effectiveConfig, setting, ".*")
                    && !setting.equals(UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG)) {
                missingConfig.put(setting, value);
            }
        });
        if (!missingConfig.isEmpty()) {
            rejectionsBySetting.keySet().retainAll(missingConfig.keySet());
            throw new FatalException(
                    spec.describeRejection(missingConfig, String.join("; ", rejectionsBySetting.values())));
        }
    }

    private NewTopic createTopic(Map<String, String> config) {
        Optional<Short> replicationFactor =
                Optional.of(topic.replicationFactor()).filter(factor -> factor > 0);
        return new NewTopic(topic.name(), Optional.of(topic.numPartitions()), replicationFactor)
                .configs(Map.copyOf(config));
    }
}
