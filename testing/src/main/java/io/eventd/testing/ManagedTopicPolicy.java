package io.eventd.testing;

import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.AlterConfigPolicy;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** A broker plugin that restricts topic settings as managed services do. The topic's name selects the rules. */
public final class ManagedTopicPolicy implements CreateTopicPolicy, AlterConfigPolicy {
    public static final Map<String, String> BROKER_PROPERTIES = Map.of(
            "create.topic.policy.class.name", ManagedTopicPolicy.class.getName(),
            "alter.config.policy.class.name", ManagedTopicPolicy.class.getName(),
            "message.max.bytes", "1048588");

    /** Topics with this prefix get bounds like those of Confluent Cloud. All others get those of MSK Serverless. */
    public static final String CONFLUENT_PREFIX = "confluent";

    private static final String CONFLUENT_FORBIDDEN = "unclean\\..*|min\\.cleanable\\.dirty\\.ratio";
    private static final String MSK_FORBIDDEN = CONFLUENT_FORBIDDEN + "|segment\\..*|min\\.compaction\\.lag\\.ms";
    private static final Map<String, Long> MINIMUMS = Map.of("segment.bytes", 50L << 20, "segment.ms", 4 * 3_600_000L);
    private static final Map<String, Long> MAXIMUMS = Map.of("max.message.bytes", 8L << 20);

    @Override
    public void validate(CreateTopicPolicy.RequestMetadata request) {
        checkConfig(request.topic(), request.configs());
    }

    @Override
    public void validate(AlterConfigPolicy.RequestMetadata request) {
        checkConfig(request.resource().name(), request.configs());
    }

    private static void checkConfig(String topic, Map<String, String> config) {
        // The broker creates its internal topics through the same policy.
        if (topic.startsWith("__")) {
            return;
        }
        String forbiddenPattern = topic.startsWith(CONFLUENT_PREFIX) ? CONFLUENT_FORBIDDEN : MSK_FORBIDDEN;
        config.forEach((name, value) -> {
            if (name.matches(forbiddenPattern)) {
                throw new PolicyViolationException(name + " cannot be set");
            }
            if (MINIMUMS.containsKey(name) && Long.parseLong(value) < Objects.requireNonNull(MINIMUMS.get(name))) {
                throw new PolicyViolationException(name + " must be at least " + MINIMUMS.get(name));
            }
            if (MAXIMUMS.containsKey(name) && Long.parseLong(value) > Objects.requireNonNull(MAXIMUMS.get(name))) {
                throw new PolicyViolationException(name + " must be at most " + MAXIMUMS.get(name));
            }
        });
    }

    @Override
    public void configure(Map<String, ?> properties) {}

    @Override
    public void close() {}
}
