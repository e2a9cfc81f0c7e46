package io.eventd.cli;

import static io.eventd.cli.HttpEndpoint.createServerWait;
import static io.eventd.testing.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.cli.RedisCluster.Node;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.ServiceProfile;
import io.eventd.testing.ManagedTopicPolicy;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** A pipeline under load, on a Redis Cluster and on a broker that restricts topic settings. */
@Tag("slow")
class RedisClusterTest extends ProcessTest {
    private static final int SLOT = SlotHash.getSlot("shop");
    private static final String TOTAL_KEY = "{shop}:metrics:all:total:global";
    private static final int EVENTS_PER_SECOND = 1000;

    private final HttpEndpoint dashboard = HttpEndpoint.onFreePort();

    @AutoClose
    private KafkaBroker kafka;

    @AutoClose
    private RedisCluster cluster;

    @BeforeEach
    void startServers(@TempDir Path directory) {
        cluster = new RedisCluster(directory);
        kafka = KafkaBroker.start(
                directory.resolve("kafka"), ServiceProfile.TEMPORARY, ManagedTopicPolicy.BROKER_PROPERTIES);
    }

    @Test
    void followsSlotThroughMigrationAndFailover() throws Exception {
        Node source = cluster.findMaster(SLOT);
        List<Node> otherMasters = cluster.listMasters().stream()
                .filter(node -> !node.equals(source))
                .toList();
        Node target = otherMasters.getFirst();
        Queue<String> messages = subscribeToResults(otherMasters.getLast());
        // The only node in the file is the one that will be killed.
        writePipelineFile(List.of(target), true);
        var generator = eventd.start("generate", "p.yaml", "--rate", "" + EVENTS_PER_SECOND, "--partitions", "1");
        var up = eventd.start("up", "p.yaml", "--port", dashboard.toString()).awaitStderr("Running", "keys {shop}:");
        awaitMoreEvents(source, 0);

        cluster.beginMigration(SLOT, source, target);
        String totalAtMigration = source.commands().get(TOTAL_KEY);
        up.awaitStderr("hash slot is being migrated");
        assertThat(source.commands().get(TOTAL_KEY)).isEqualTo(totalAtMigration);
        RedisCluster.migrateKeys(SLOT, source, target, 500);
        assertThat(eventd.start("get", "p.yaml").awaitExitCode(1).readStderr()).contains("is being migrated");
        cluster.completeMigration(SLOT, source, target);
        awaitMoreEvents(target, readTotal(target));
        assertThat(up.readStderr()).doesNotContain("Rebuilding", "non local key");
        assertThat(List.copyOf(messages)).hasSizeGreaterThan(1000).doesNotHaveDuplicates();

        Node replica = cluster.findReplica(target);
        cluster.stopReplication(target);
        awaitMoreEvents(target, readTotal(target));
        long totalAtFailover = readTotal(target);
        cluster.killNode(target);
        up.awaitStderr("has lost results. Rebuilding it");
        awaitMoreEvents(replica, totalAtFailover);
        createServerWait().until(() -> dashboard.get("/healthz").startsWith("ok"));
        createServerWait()
                .untilAsserted(() -> assertThat(dashboard.get("/api/prometheus"))
                        .contains("eventd_result_all_n{", "eventd_result_users_n{", "eventd_result_recent_n{"));
        assertThat(dashboard.getJson("/api/metrics/users").path("results")).isNotEmpty();

        generator.process().destroy();
        writePipelineFile(List.of(target, source), true);
        assertThat(eventd.runSuccessfully("audit", "p.yaml")).containsPattern("[1-9][\\d,]{3,} Redis keys");
        assertThat(eventd.runSuccessfully("get", "p.yaml", "all", "--json")).contains("\"n\":" + readTotal(replica));
        assertThat(JsonMapper.shared()
                        .readTree(eventd.runSuccessfully("status", "p.yaml", "--json"))
                        .at("/redis/closedThrough")
                        .asLong(0))
                .isPositive();
        assertThat(replica.commands().keys("*")).allMatch(key -> key.startsWith("{shop}:"));

        up.process().destroy();
        up.awaitExitCode(0);
        assertThat(eventd.runSuccessfully("destroy", "p.yaml", "--yes")).contains("keys   {shop}:metrics:*");
        assertThat(cluster.listMasters()).allMatch(node -> node.commands().dbsize() == 0);
        writePipelineFile(List.of(source), false);
        assertThat(eventd.start("get", "p.yaml").awaitExitCode(1).readStderr()).contains("Set redis.cluster to true");
    }

    private Queue<String> subscribeToResults(Node node) {
        Queue<String> messages = new ConcurrentLinkedQueue<>();
        var connection = cluster.connectPubSub(node);
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(String channel, String message) {
                messages.add(message);
            }
        });
        connection.sync().subscribe("shop:metrics");
        return messages;
    }

    private void writePipelineFile(List<Node> nodes, boolean isCluster) throws IOException {
        String addresses = nodes.stream()
                .map(node -> Ports.LOOPBACK + ":" + node.server().getPort())
                .collect(Collectors.joining(","));
        eventd.writeFile("p.yaml", """
            name: shop
            kafka: {bootstrap: "%s"}
            redis: {uri: "redis://%s", cluster: %s}
            flink: {parallelism.default: 1}
            source: {topics: [orders], time: {field: eventTime, out-of-order: 2s}}
            metrics:
              all: {values: {n: count(*)}}
              users: {by: [userId], window: 5s, keep: [windows, latest], values: {n: count(*)}}
              recent: {by: [userId], window: {last: 10s}, values: {n: count(*)}}
              best: {by: [userId], window: 5s, top: {n: 3, by: n}, values: {n: count(*)}}
            """.formatted(kafka.getBootstrapServers(), addresses, isCluster));
    }

    private static void awaitMoreEvents(Node master, long previousTotal) {
        waitUntil(() -> readTotal(master) > previousTotal + 2 * EVENTS_PER_SECOND);
    }

    private static long readTotal(Node master) {
        String payload = master.commands().get(TOTAL_KEY);
        return payload == null
                ? 0
                : JsonMapper.shared().readTree(payload).path("n").asLong();
    }
}
