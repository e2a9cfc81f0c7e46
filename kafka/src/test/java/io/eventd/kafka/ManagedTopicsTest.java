package io.eventd.kafka;

import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.ServiceProfile;
import io.eventd.testing.ManagedTopicPolicy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics on a broker with a {@link ManagedTopicPolicy}. */
@Tag("slow")
class ManagedTopicsTest {
    private static final String TOTAL = "values: {n: count(*)}";
    private static final String EIGHT_MIB = "8388608";

    private static KafkaBroker broker;
    private static Admin admin;

    @BeforeAll
    static void startBroker(@TempDir Path directory) {
        broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY, ManagedTopicPolicy.BROKER_PROPERTIES);
        admin = Admin.create(Map.of("bootstrap.servers", broker.getBootstrapServers()));
    }

    @AfterAll
    static void stopBroker() {
        admin.close();
        broker.close();
    }

    @Test
    void movesBoundedSettingsToPermittedValues() {
        Pipeline pipeline = createPipeline(broker, ManagedTopicPolicy.CONFLUENT_PREFIX, TOTAL);
        TopicAdmin.createInputTopics(pipeline, 1);
        TopicAdmin.createOrUpdateTopics(pipeline);

        assertThat(readOverrides("confluent-events")).isEqualTo(Map.of("max.message.bytes", EIGHT_MIB));
        assertThat(readOverrides("confluent-journal"))
                .isEqualTo(Map.of(
                        "cleanup.policy", "compact",
                        "max.message.bytes", EIGHT_MIB,
                        "min.compaction.lag.ms", "600000",
                        "segment.bytes", "67108864",
                        "segment.ms", "19200000"));
    }

    @Test
    void omitsForbiddenSettingsAndAllowsLaterUpgrades() {
        TopicAdmin.createOrUpdateTopics(createPipeline(broker, "msk", TOTAL));
        assertThat(readOverrides("msk-journal"))
                .isEqualTo(Map.of("cleanup.policy", "compact", "max.message.bytes", EIGHT_MIB));
        assertThat(readOverrides("msk-totals")).containsEntry("delete.retention.ms", "604800000");

        TopicAdmin.createOrUpdateTopics(createPipeline(broker, "msk", "window: 1m, ttl: never, " + TOTAL));

        waitUntilAsserted(() -> assertThat(readOverrides("msk-metrics")).containsEntry("retention.ms", "-1"));
    }

    @Test
    void storesModelInOnDemandTopic() {
        Pipeline pipeline = createPipeline(broker, "scored", TOTAL);
        ModelTopic.writeFile(pipeline, "0123456789ab", new byte[] {1});

        assertThat(readOverrides("scored-models"))
                .isEqualTo(Map.of("cleanup.policy", "compact", "max.message.bytes", EIGHT_MIB));
    }

    @Test
    void rejectsPipelineWhoseResultsCouldExceedMessageLimit() {
        Pipeline pipeline = createPipeline(broker, "wide", "by: [k], window: 1m, top: {n: 1000, by: n}, " + TOTAL);
        String[] expectedParts = {"wide-metrics needs the settings {max.message.bytes=", "at most " + EIGHT_MIB, "top.n"
        };

        assertThatThrownBy(() -> TopicAdmin.createOrUpdateTopics(pipeline))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll(expectedParts);
        assertThat(TopicAdmin.describeTopics(admin, List.of("wide-metrics"))).isEmpty();

        TopicAdmin.createOrUpdateTopics(
                createPipeline(broker, "wide", "by: [k], window: 1m, top: {n: 300, by: n}, " + TOTAL));
        assertThatThrownBy(() -> TopicAdmin.createOrUpdateTopics(pipeline)).hasMessageContainingAll(expectedParts);
    }

    @Test
    void rejectsClusterThatEnforcesUncleanElections(@TempDir Path directory) {
        Map<String, String> properties = new HashMap<>(ManagedTopicPolicy.BROKER_PROPERTIES);
        properties.put("unclean.leader.election.enable", "true");
        try (KafkaBroker uncleanBroker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY, properties)) {
            assertThatThrownBy(() -> TopicAdmin.createOrUpdateTopics(createPipeline(uncleanBroker, "shop", TOTAL)))
                    .hasMessageContainingAll("{unclean.leader.election.enable=false}", "cannot be set");
        }
    }

    private static Map<String, String> readOverrides(String topic) {
        return TopicConfigValidator.read(
                        admin, TopicAdmin.describeTopics(admin, List.of(topic)).get(topic))
                .config()
                .entries()
                .stream()
                .filter(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    private static Pipeline createPipeline(KafkaBroker kafka, String name, String metricSettings) {
        String yaml = """
                name: %1$s
                kafka: {bootstrap: "%2$s"}
                source: {topics: [%1$s-events]}
                metrics: {m: {%3$s}}
                """.formatted(name, kafka.getBootstrapServers(), metricSettings);
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }
}
