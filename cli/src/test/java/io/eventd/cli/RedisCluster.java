package io.eventd.cli;

import static io.eventd.testing.Waits.waitUntil;

import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.lettuce.core.KillArgs;
import io.lettuce.core.MigrateArgs;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.Partitions;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A Redis Cluster on loopback, with three masters that have one replica each. */
final class RedisCluster implements AutoCloseable {
    private static final int MASTER_COUNT = 3;

    record Node(RedisServer server, RedisCommands<String, String> commands, String id) {}

    private final RedisClient client = RedisClient.create();
    private final List<Node> nodes = new ArrayList<>();

    RedisCluster(Path directory) {
        for (int index = 0; index < 2 * MASTER_COUNT; index++) {
            Node node = startNode(directory.resolve("node-" + index));
            node.commands().clusterSetConfigEpoch(index + 1);
            nodes.forEach(peer ->
                    peer.commands().clusterMeet(Ports.LOOPBACK, node.server().getPort()));
            nodes.add(node);
        }
        for (int index = 0; index < MASTER_COUNT; index++) {
            Node master = nodes.get(index);
            master.commands()
                    .clusterAddSlots(IntStream.range(
                                    index * SlotHash.SLOT_COUNT / MASTER_COUNT,
                                    (index + 1) * SlotHash.SLOT_COUNT / MASTER_COUNT)
                            .toArray());
            Node replica = nodes.get(MASTER_COUNT + index);
            waitUntil(() -> replica.commands().clusterNodes().contains(master.id()));
            replica.commands().clusterReplicate(master.id());
        }
        waitUntil(() -> nodes.stream().allMatch(RedisCluster::isReady));
    }

    private Node startNode(Path directory) {
        RedisServer server = RedisServer.start(
                directory,
                ServiceProfile.TEMPORARY,
                "--cluster-enabled yes --cluster-node-timeout 5000 --cluster-replica-validity-factor 0 --repl-diskless-sync-delay 0"
                        .split(" "));
        RedisCommands<String, String> commands =
                client.connect(RedisURI.create(server.getUri())).sync();
        return new Node(server, commands, commands.clusterMyId());
    }

    private static boolean isReady(Node node) {
        return node.commands().clusterInfo().contains("cluster_state:ok")
                && node.commands()
                                .clusterNodes()
                                .lines()
                                .filter(line -> line.contains("slave"))
                                .count()
                        == MASTER_COUNT
                && !node.commands().info("replication").contains("master_link_status:down");
    }

    Node findMaster(int slot) {
        return findNode(readPartitions().getMasterBySlot(slot).getNodeId());
    }

    Node findReplica(Node master) {
        return findNode(readPartitions().stream()
                .filter(node -> master.id().equals(node.getSlaveOf()))
                .findFirst()
                .orElseThrow()
                .getNodeId());
    }

    /** Returns the masters that are running. */
    List<Node> listMasters() {
        return nodes.stream()
                .filter(node -> node.commands().info("replication").contains("role:master"))
                .toList();
    }

    StatefulRedisPubSubConnection<String, String> connectPubSub(Node node) {
        return client.connectPubSub(RedisURI.create(node.server().getUri()));
    }

    /** Disconnects the master's replica, and keeps it from authenticating again. */
    void stopReplication(Node master) {
        Node replica = findReplica(master);
        replica.commands().configSet("masteruser", "unknown");
        replica.commands().configSet("masterauth", "unknown");
        master.commands().clientKill(KillArgs.Builder.typeSlave());
    }

    void killNode(Node node) {
        nodes.remove(node);
        node.server().close();
    }

    void beginMigration(int slot, Node source, Node target) {
        target.commands().clusterSetSlotImporting(slot, source.id());
        source.commands().clusterSetSlotMigrating(slot, target.id());
    }

    /** Moves at most {@code maxKeyCount} keys, and returns false if none was left. */
    static boolean migrateKeys(int slot, Node source, Node target, int maxKeyCount) {
        List<String> keys = source.commands().clusterGetKeysInSlot(slot, maxKeyCount);
        if (!keys.isEmpty()) {
            source.commands()
                    .migrate(Ports.LOOPBACK, target.server().getPort(), 0, 10_000, MigrateArgs.Builder.keys(keys));
        }
        return !keys.isEmpty();
    }

    void completeMigration(int slot, Node source, Node target) {
        waitUntil(() -> !migrateKeys(slot, source, target, 100));
        target.commands().clusterSetSlotNode(slot, target.id());
        source.commands().clusterSetSlotNode(slot, target.id());
        waitUntil(() -> nodes.stream()
                .allMatch(node ->
                        readPartitions(node).getMasterBySlot(slot).getNodeId().equals(target.id())));
    }

    private Partitions readPartitions() {
        return readPartitions(nodes.getFirst());
    }

    private static Partitions readPartitions(Node node) {
        return ClusterPartitionParser.parse(node.commands().clusterNodes());
    }

    private Node findNode(String id) {
        return nodes.stream().filter(node -> node.id().equals(id)).findFirst().orElseThrow();
    }

    @Override
    public void close() {
        client.shutdown();
        nodes.forEach(node -> node.server().close());
    }
}
