package io.eventd.redis.store;

import io.eventd.core.FatalException;
import io.eventd.core.config.RedisSettings;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterURIUtil;
import io.lettuce.core.cluster.SlotHash;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Finds the master of a pipeline's hash slot in a Redis Cluster. Lettuce's cluster client does not fit: it redirects
 * each command separately, which reorders pipelined batches, and it sends INFO and SCAN to other nodes.
 */
final class SlotMasterResolver {
    /** The nodes of the last reply. They outlive a client, whose successor may find every node of the URI gone. */
    private static final Map<RedisSettings, List<NodeAddress>> DISCOVERED_NODES = new ConcurrentHashMap<>();

    private record NodeAddress(String host, int port) {}

    /** An entry of CLUSTER SLOTS. The first of {@code nodes} is the master. */
    private record SlotRange(long firstSlot, long lastSlot, List<NodeAddress> nodes) {}

    private final RedisSettings settings;
    private final RedisClient client;
    private final int slot;

    SlotMasterResolver(RedisSettings settings, RedisClient client, RedisKeys keys) {
        this.settings = settings;
        this.client = client;
        slot = SlotHash.getSlot(keys.offsetsKey());
    }

    /** Queries the nodes in random order, so that a retry gets past a node with an outdated view of the cluster. */
    RedisURI resolveMaster() {
        List<NodeAddress> nodes = new ArrayList<>(listKnownNodes());
        Collections.shuffle(nodes);
        RedisException lastFailure = null;
        for (NodeAddress node : nodes) {
            try {
                return createUri(queryMaster(node));
            } catch (RedisException e) {
                lastFailure = e;
            }
        }
        throw Objects.requireNonNull(lastFailure);
    }

    private List<NodeAddress> listKnownNodes() {
        Stream<NodeAddress> configuredNodes = RedisClusterURIUtil.toRedisURIs(URI.create(settings.uri())).stream()
                .map(uri -> new NodeAddress(uri.getHost(), uri.getPort()));
        return Stream.concat(configuredNodes, DISCOVERED_NODES.getOrDefault(settings, List.of()).stream())
                .distinct()
                .toList();
    }

    private NodeAddress queryMaster(NodeAddress node) {
        List<SlotRange> ranges = querySlotRanges(node);
        NodeAddress master = ranges.stream()
                .filter(range -> range.firstSlot() <= slot && slot <= range.lastSlot())
                .map(range -> range.nodes().getFirst())
                .findFirst()
                .orElseThrow(() -> new RedisConnectionException("no node of the cluster serves hash slot " + slot));
        DISCOVERED_NODES.put(
                settings,
                ranges.stream()
                        .flatMap(range -> range.nodes().stream())
                        .distinct()
                        .toList());
        return master;
    }

    @SuppressWarnings("deprecation") // CLUSTER SHARDS, which replaces CLUSTER SLOTS, requires Redis 7.
    private List<SlotRange> querySlotRanges(NodeAddress node) {
        RedisURI uri = createUri(node);
        uri.setTimeout(RedisClientFactory.CONNECT_TIMEOUT);
        try (StatefulRedisConnection<String, String> connection = client.connect(uri)) {
            return connection.sync().clusterSlots().stream()
                    .map(entry -> parseSlotRange((List<?>) entry, node))
                    .toList();
        } catch (RedisCommandExecutionException e) {
            if (String.valueOf(e.getMessage()).contains("cluster support disabled")) {
                throw new FatalException("Redis at " + settings + " is not a Redis Cluster. Remove redis.cluster from"
                        + " the pipeline file, or correct redis.uri.");
            }
            throw e;
        }
    }

    private static SlotRange parseSlotRange(List<?> entry, NodeAddress queriedNode) {
        List<NodeAddress> nodes = entry.stream()
                .skip(2)
                .map(node -> parseNodeAddress((List<?>) node, queriedNode))
                .toList();
        return new SlotRange((Long) entry.get(0), (Long) entry.get(1), nodes);
    }

    /** A null or empty host stands for that of the queried node. */
    private static NodeAddress parseNodeAddress(List<?> node, NodeAddress queriedNode) {
        String host = Objects.toString(node.get(0), "");
        return new NodeAddress(host.isEmpty() ? queriedNode.host() : host, Math.toIntExact((Long) node.get(1)));
    }

    private RedisURI createUri(NodeAddress node) {
        RedisURI uri = RedisClientFactory.createUri(settings);
        uri.setHost(node.host());
        uri.setPort(node.port());
        return uri;
    }
}
