package io.eventd.kafka;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.ServiceProfile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Topics on three brokers whose default replication factor is 1. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTopicsTest {
    private static final List<KafkaBroker> BROKERS = new ArrayList<>();
    private static Admin admin;

    @BeforeAll
    static void startBrokers(@TempDir Path directory) throws IOException {
        String controller = Ports.LOOPBACK + ":" + Ports.allocateFreePort();
        String voters = "1@" + controller;
        String firstListener = "PLAINTEXT://" + Ports.LOOPBACK + ":" + Ports.allocateFreePort();
        BROKERS.add(KafkaBroker.start(
                directory.resolve("1"),
                ServiceProfile.TEMPORARY,
                Map.of(
                        "controller.quorum.voters",
                        voters,
                        "listeners",
                        firstListener + ",CONTROLLER://" + controller,
                        "advertised.listeners",
                        firstListener,
                        "broker.session.timeout.ms",
                        "60000")));
        admin = Admin.create(Map.of("bootstrap.servers", firstListener));
        String cluster = KafkaFutures.await(admin.describeCluster().clusterId());
        for (String node : List.of("2", "3")) {
            Path data = Files.createDirectories(directory.resolve(node).resolve("data"));
            Files.writeString(
                    data.resolve("meta.properties"), "version=1\ncluster.id=" + cluster + "\nnode.id=" + node);
            String listener = "PLAINTEXT://" + Ports.LOOPBACK + ":" + Ports.allocateFreePort();
            BROKERS.add(KafkaBroker.start(
                    directory.resolve(node),
                    ServiceProfile.TEMPORARY,
                    Map.of(
                            "node.id", node,
                            "process.roles", "broker",
                            "controller.quorum.voters", voters,
                            "listeners", listener,
                            "advertised.listeners", listener)));
        }
        waitUntil(() -> ReplicationPolicy.countBrokers(admin) == 3);
    }

    @AfterAll
    static void stopBrokers() {
        admin.close();
        BROKERS.forEach(KafkaBroker::close);
    }

    @Test
    void createsTopicsWithThreeReplicas() {
        assertCreatesThreeReplicas("fresh");
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void createsTopicsWithThreeReplicasWhileBrokerIsDown() {
        BROKERS.getLast().getProcess().close();
        waitUntil(() -> ReplicationPolicy.countBrokers(admin) == 2);
        assertCreatesThreeReplicas("degraded");
    }

    private static void assertCreatesThreeReplicas(String name) {
        Pipeline pipeline = createPipeline(name);
        TopicAdmin.createInputTopics(pipeline, 1);
        TopicAdmin.createOrUpdateTopics(pipeline);
        assertThat(TopicAdmin.describeTopics(admin, List.of(name + "-events", name + "-metrics", name + "-journal"))
                        .values())
                .hasSize(3)
                .allSatisfy(topic -> {
                    assertThat(topic.partitions().get(0).replicas()).hasSize(3);
                    assertThat(TopicConfigValidator.read(admin, topic)
                                    .config()
                                    .get("min.insync.replicas")
                                    .value())
                            .isEqualTo("2");
                });
        assertThat(TopicAdmin.findDurabilityWarnings(pipeline)).isEmpty();
    }

    @Test
    void updatesOrWarnsAboutExistingTopics() {
        createTopic(new NewTopic("old-events", 1, (short) 1).configs(Map.of("cleanup.policy", "compact")));
        createTopic(new NewTopic("old-metrics", 1, (short) 3)
                .configs(Map.of("retention.bytes", "1000000", "unclean.leader.election.enable", "true")));
        TopicAdmin.createOrUpdateTopics(createPipeline("old"));
        waitUntilAsserted(() -> assertThat(TopicConfigValidator.read(
                                admin,
                                TopicAdmin.describeTopics(admin, List.of("old-metrics"))
                                        .get("old-metrics"))
                        .config()
                        .get("unclean.leader.election.enable")
                        .value())
                .isEqualTo("false"));
        assertThat(String.join("\n", TopicAdmin.findDurabilityWarnings(createPipeline("old"))))
                .hasLineCount(4)
                .contains(
                        "old-events has replication factor 1",
                        "old-events is compacted",
                        "old-metrics is limited",
                        "old-metrics can acknowledge");
    }

    @Test
    void warnsOnlyAboutTableTopicWhoseRowsExpire() {
        createTopic(new NewTopic("expiring-events", 1, (short) 3));
        createTopic(new NewTopic("compacted-events", 1, (short) 3).configs(Map.of("cleanup.policy", "compact")));
        TopicAdmin.createInputTopics(createPipeline("created", "key: id"), 1);

        assertThat(TopicAdmin.findDurabilityWarnings(createPipeline("expiring", "key: id")))
                .anyMatch(warning -> warning.contains("holds a table"));
        assertThat(TopicAdmin.findDurabilityWarnings(createPipeline("compacted", "key: id")))
                .noneMatch(warning -> warning.matches(".*(holds a table|is compacted).*"));
        assertThat(TopicAdmin.findDurabilityWarnings(createPipeline("created", "key: id")))
                .noneMatch(warning -> warning.contains("holds a table"));
    }

    @Test
    void rejectsCleanupPolicyChangeOnNonEmptyTopic() throws Exception {
        Pipeline pipeline = createPipeline("used");
        createTopic(new NewTopic("used-totals", 1, (short) 1));
        try (var producer = KafkaClientFactory.of(pipeline).createProducer()) {
            producer.send(new ProducerRecord<>("used-totals", new byte[1])).get();
        }
        assertThatThrownBy(() -> TopicAdmin.createOrUpdateTopics(pipeline))
                .hasMessageContainingAll("used-totals", "could delete its records");
    }

    private static void createTopic(NewTopic topic) {
        KafkaFutures.await(admin.createTopics(List.of(topic)).all());
        waitUntil(() -> !TopicAdmin.describeTopics(admin, List.of(topic.name())).isEmpty());
    }

    private static Pipeline createPipeline(String name) {
        return createPipeline(name, "");
    }

    private static Pipeline createPipeline(String name, String sourceSettings) {
        int port = KafkaFutures.await(admin.describeCluster().nodes())
                .iterator()
                .next()
                .port();
        String yaml = """
                name: %1$s
                kafka: {bootstrap: "127.0.0.1:%2$d"}
                source: {topics: [%1$s-events], %3$s}
                metrics: {m: {values: {n: count(*)}}}
                """.formatted(name, port, sourceSettings);
        return PipelineFile.parse(yaml, "test.yaml", Map.of());
    }
}
